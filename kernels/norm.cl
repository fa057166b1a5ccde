// Sums of absolute values, one for each group's `span` elements, which is a multiple of LANES. The items take
// vectors in turn, and then add up their sums as a tree:
//
//     s0  s1  s2  s3        A second launch, with one group, adds up the groups' sums in the same way.
//     s0+s2   s1+s3
//     s0+s2+s1+s3

typedef WITH_WIDTH(REAL, LANES) vector;

kernel void norm(long length, long span, global const real* restrict values, global real* restrict sums) {
  local real tree[GROUP];
  const size_t item = get_local_id(0);
  const size_t first = get_group_id(0) * span;
  const size_t count = min((size_t)span, (size_t)length - first);
  global const vector* vectors = (global const vector*)(values + first);

  // Four loads at a time, since one would leave the memory waiting.
  vector s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  size_t i = item;
  for (; i + 3 * GROUP < count / LANES; i += 4 * GROUP) {
    s0 += fabs(vectors[i]);
    s1 += fabs(vectors[i + GROUP]);
    s2 += fabs(vectors[i + 2 * GROUP]);
    s3 += fabs(vectors[i + 3 * GROUP]);
  }
  for (; i < count / LANES; i += GROUP) s0 += fabs(vectors[i]);

  const union {
    vector whole;
    real lanes[LANES];
  } total = {(s0 + s1) + (s2 + s3)};
  real sum = 0;
  for (i = count / LANES * LANES + item; i < count; i += GROUP) sum += fabs(values[first + i]);
  for (int lane = 0; lane < LANES; ++lane) sum += total.lanes[lane];

  tree[item] = sum;
  for (size_t distance = GROUP / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < distance) tree[item] += tree[item + distance];
  }
  if (item == 0) sums[get_group_id(0)] = tree[0];
}
