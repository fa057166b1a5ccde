// The tuned multiply for a batch of matrices that are too small to fill a tile. M, N and K are constants, so
// the loops unroll. Each work-item computes ROWS rows of the stacked results, or COLUMNS elements of one:
// a CPU takes many whole rows, to use its vectors, and a GPU one element, so that neighbours read neighbours.
//
//        on a CPU     on a GPU
//      +---------+   +---------+
//      | 0 0 0 0 |   | 0 1 2 3 |   first matrix        The digits are the items.
//      | 0 0 0 0 |   | 4 5 6 7 |
//      +---------+   +---------+
//      | 0 0 0 0 |   | 8 9 … … |   second matrix

#define PIECES (N / COLUMNS)

kernel void gemm_small(long rows, global const real* restrict a, global const real* restrict b,
                       global real* restrict c) {
  const size_t column = get_global_id(0) % PIECES * COLUMNS;
  const size_t first = get_global_id(0) / PIECES * ROWS;
  for (size_t row = first; row < first + ROWS && row < rows; ++row) {
    global const real* matrix = b + row / M * K * N + column;
    real sums[COLUMNS];
    UNROLLED
    for (int j = 0; j < COLUMNS; ++j) sums[j] = 0;
    for (size_t d = 0; d < K; ++d) {
      const real factor = a[row * K + d];
      UNROLLED
      for (int j = 0; j < COLUMNS; ++j) sums[j] += factor * matrix[d * N + j];
    }
    UNROLLED
    for (int j = 0; j < COLUMNS; ++j) c[row * N + column + j] = sums[j];
  }
}
