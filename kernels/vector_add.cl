// c = a + b. Each group takes SPAN consecutive vectors, and its items take them in turn. A GPU's neighbours
// so read neighbours, and a CPU, whose groups have one item, reads in a straight line.

typedef WITH_WIDTH(REAL, LANES) vector;

#define SPAN (GROUP == 1 ? 1024 : GROUP)

kernel void vector_add(long length, global const real* restrict a, global const real* restrict b,
                       global real* restrict c) {
  const size_t vectors = length / LANES;
  const size_t first = get_group_id(0) * SPAN;
  const size_t end = min(first + SPAN, vectors);
  for (size_t i = first + get_local_id(0); i < end; i += GROUP) {
    ((global vector*)c)[i] = ((global const vector*)a)[i] + ((global const vector*)b)[i];
  }
  if (get_global_id(0) != 0) return;
  for (size_t i = vectors * LANES; i < length; ++i) c[i] = a[i] + b[i];
}
