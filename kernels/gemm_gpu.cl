// The tuned multiply for GPUs. A group of SIDE × SIDE items computes a TILE × TILE block of C, and each
// item keeps 8 × 8 of it in registers, as four 4 × 4 quarters half a tile apart:
//
//                    +-------+-------+
//        B, DEPTH    | #     | #     |     Neighbouring items read neighbouring vectors of local memory,
//                    +-------+-------+     so the reads don't collide in its banks.
//     A, DEPTH
//      +-----+       +-------+-------+     The slices of A and B are double-buffered: the next is fetched
//      |#####|       | #     | #     |     into registers while this one is multiplied, so one barrier a
//      +-----+       +-------+-------+     slice is enough.
//      |#####|       | #     | #     |
//      +-----+       +-------+-------+
//
// With ALIGNED, n is a multiple of 4 and k of DEPTH, and global memory is read in whole vectors.

#define TILE (SIDE * 8)
#define ITEMS (SIDE * SIDE)
#define FETCHES (TILE * DEPTH / 4 / ITEMS)
// In vectors. The spare one spreads A's transposing stores over the banks.
#define A_PITCH (TILE / 4 + 1)
#define B_PITCH (TILE / 4)

// Four elements from `index` on in a line of `length`, with zeros past its end.
real4 guarded_load(global const real* line, int index, int length) {
  return (real4)(index < length ? line[index] : 0, index + 1 < length ? line[index + 1] : 0,
                 index + 2 < length ? line[index + 2] : 0, index + 3 < length ? line[index + 3] : 0);
}

// Past the edges these two repeat the last row or columns, whose products are never stored.
real4 load_a(global const real* a, int m, int k, int row, int depth) {
  global const real* line = a + (size_t)min(row, m - 1) * k;
#ifdef ALIGNED
  return *(global const real4*)(line + depth);
#else
  return guarded_load(line, depth, k);
#endif
}

real4 load_b(global const real* b, int n, int k, int depth, int column) {
#ifdef ALIGNED
  return *(global const real4*)(b + (size_t)depth * n + min(column, n - 4));
#else
  return depth < k ? guarded_load(b + (size_t)depth * n, column, n) : (real4)(0);
#endif
}

void store_c(global real* c, int m, int n, int row, int column, real4 value) {
  if (row >= m || column >= n) return;
  global real* place = c + (size_t)row * n + column;
#ifdef ALIGNED
  *(global real4*)place = value;
#else
  place[0] = value.x;
  if (column + 1 < n) place[1] = value.y;
  if (column + 2 < n) place[2] = value.z;
  if (column + 3 < n) place[3] = value.w;
#endif
}

kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1))) void gemm_gpu(int m, int n, int k,
                                                                          global const real* restrict a,
                                                                          global const real* restrict b,
                                                                          global real* restrict c,
                                                                          int first_row, int first_column) {
  local real4 a_slices[2][DEPTH * A_PITCH];
  local real4 b_slices[2][DEPTH * B_PITCH];
  a += MATRIX * m * k;
  b += MATRIX * k * n;
  c += MATRIX * m * n;
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int item = y * SIDE + x;
  const int tile_row = first_row + get_group_id(1) * TILE;
  const int tile_column = first_column + get_group_id(0) * TILE;

  real4 sums[8][2];
#pragma unroll
  for (int i = 0; i < 8; ++i) sums[i][0] = sums[i][1] = 0;

  real4 a_next[FETCHES];
  real4 b_next[FETCHES];
#pragma unroll
  for (int f = 0; f < FETCHES; ++f) {
    const int slot = item + f * ITEMS;
    a_next[f] = load_a(a, m, k, tile_row + slot / (DEPTH / 4), slot % (DEPTH / 4) * 4);
    b_next[f] = load_b(b, n, k, slot / B_PITCH, tile_column + slot % B_PITCH * 4);
  }

  for (int depth = 0, side = 0; depth < k; depth += DEPTH, side ^= 1) {
    local real4* a_slice = a_slices[side];
    local real4* b_slice = b_slices[side];
#pragma unroll
    for (int f = 0; f < FETCHES; ++f) {
      const int slot = item + f * ITEMS;
      local real* a_place = (local real*)(a_slice + slot % (DEPTH / 4) * 4 * A_PITCH) + slot / (DEPTH / 4);
      a_place[0] = a_next[f].x;
      a_place[4 * A_PITCH] = a_next[f].y;
      a_place[8 * A_PITCH] = a_next[f].z;
      a_place[12 * A_PITCH] = a_next[f].w;
      b_slice[slot] = b_next[f];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // The last slice fetches itself again, which costs less than a branch.
    const int next = depth + DEPTH < k ? depth + DEPTH : depth;
#pragma unroll
    for (int f = 0; f < FETCHES; ++f) {
      const int slot = item + f * ITEMS;
      a_next[f] = load_a(a, m, k, tile_row + slot / (DEPTH / 4), next + slot % (DEPTH / 4) * 4);
      b_next[f] = load_b(b, n, k, next + slot / B_PITCH, tile_column + slot % B_PITCH * 4);
    }

#pragma unroll
    for (int d = 0; d < DEPTH; ++d) {
      const real4 top = a_slice[d * A_PITCH + y];
      const real4 bottom = a_slice[d * A_PITCH + SIDE + y];
      const real4 left = b_slice[d * B_PITCH + x];
      const real4 right = b_slice[d * B_PITCH + SIDE + x];
      const real rows[8] = {top.x, top.y, top.z, top.w, bottom.x, bottom.y, bottom.z, bottom.w};
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        sums[i][0] += rows[i] * left;
        sums[i][1] += rows[i] * right;
      }
    }
  }

#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int row = tile_row + i / 4 * (TILE / 2) + y * 4 + i % 4;
    store_c(c, m, n, row, tile_column + x * 4, sums[i][0]);
    store_c(c, m, n, row, tile_column + TILE / 2 + x * 4, sums[i][1]);
  }
}
