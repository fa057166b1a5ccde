// One work-item for each element of C, straight from the definition:
//
//          A             B             C
//      +-------+     +-------+     +-------+      Each item reads a whole row and a whole column from global
//      |#######|  ×  |  #    |  =  |  #    |      memory.
//      |       |     |  #    |     |       |
//      +-------+     +-------+     +-------+

kernel void gemm_naive(int m, int n, int k, global const real* a, global const real* b, global real* c,
                       int first_row, int first_column) {
  a += MATRIX * m * k;
  b += MATRIX * k * n;
  c += MATRIX * m * n;
  const size_t column = first_column + get_global_id(0);
  const size_t row = first_row + get_global_id(1);
  if (row >= m || column >= n) return;

  real sum = 0;
  for (size_t i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}
