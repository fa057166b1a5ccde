// One work-item for each element of C. A group of SIDE × SIDE items walks along k, and shares one square
// tile of A and one of B through local memory, so each element is fetched once a group, not once an item.
//
//            A                B               C
//      +---+---+---+      +---+---+       +---+---+      The digits are the group's steps.
//      | 1 | 2 | 3 |  ×   | 1 |   |   =   | # |   |
//      +---+---+---+      | 2 |   |       +---+---+
//                         | 3 |   |
//                         +---+---+

kernel void gemm_tiled(int m, int n, int k, global const real* a, global const real* b, global real* c,
                       int first_row, int first_column) {
  local real a_tile[SIDE][SIDE];
  local real b_tile[SIDE][SIDE];
  a += MATRIX * m * k;
  b += MATRIX * k * n;
  c += MATRIX * m * n;
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const size_t column = first_column + get_global_id(0);
  const size_t row = first_row + get_global_id(1);

  real sum = 0;
  for (int depth = 0; depth < k; depth += SIDE) {
    a_tile[y][x] = row < m && depth + x < k ? a[row * k + depth + x] : 0;
    b_tile[y][x] = column < n && depth + y < k ? b[(size_t)(depth + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < SIDE; ++i) sum += a_tile[y][i] * b_tile[i][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
