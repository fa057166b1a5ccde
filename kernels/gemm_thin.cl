// The GPU's multiply where one side is only a few elements long, so that the time goes on reading the large
// matrix once. Items load their factors straight from global memory, and DEPTH of them share each sum:
//
//       few columns: A streams past            few rows: B streams past
//
//       +-----------------+   +-+              +---------+   +-----------------+    The digits are the items
//       |0123 0123 0123 … |   |0|              |04 04 04…|   |0 1 2 3 0 1 2 3  |    that read an element.
//       |0123 0123 0123 … |   |1|              +---------+   |4 5 6 7 4 5 6 7  |    Neighbours read along the
//       |4567 4567 4567 … |   |2|                            |0 1 2 3 0 1 2 3  |    large matrix's rows.
//       +-----------------+   |…|                            |…                |
//
// At the end the items that share a sum add it up through local memory, in a fixed order.

#define ACROSS (TILE_COLUMNS / COLUMNS)
#define STEPS 4  // The loads that an item has under way, for each row and column.

void add_products(real sums[ROWS][COLUMNS], global const real* a[ROWS], int d, global const real* b,
                  int columns_left) {
  real factors[COLUMNS];
  UNROLLED for (int j = 0; j < COLUMNS; ++j) factors[j] = j * ACROSS < columns_left ? b[j * ACROSS] : 0;
  UNROLLED for (int i = 0; i < ROWS; ++i) {
    const real factor = a[i][d];
    UNROLLED for (int j = 0; j < COLUMNS; ++j) sums[i][j] += factor * factors[j];
  }
}

void store(real sum, const Task* task, int row, int column) {
  if (row < task->tile.rows && column < task->tile.columns)
    task->c[(size_t)row * task->c_pitch + column] = sum;
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm_thin(MULTIPLY_PARAMETERS) {
  const Task task = THIS_TASK;
  const int item = get_local_id(0) % ITEMS;  // Tells the compiler its range.
  const int x = item % ACROSS;
  const int z = item / ACROSS % DEPTH;
  const int first_row = item / ACROSS / DEPTH * ROWS;

  real sums[ROWS][COLUMNS];
  global const real* rows[ROWS];
  UNROLLED for (int i = 0; i < ROWS; ++i) {
    rows[i] = task.a + (size_t)min(first_row + i, task.tile.rows - 1) * k + z;
    UNROLLED for (int j = 0; j < COLUMNS; ++j) sums[i][j] = 0;
  }
  global const real* line = task.b + (size_t)z * n + x;
  int left = task.depth - z;
  for (; left > (STEPS - 1) * DEPTH; left -= STEPS * DEPTH) {
    UNROLLED for (int step = 0; step < STEPS; ++step, line += (size_t)DEPTH * n)
        add_products(sums, rows, step * DEPTH, line, task.tile.columns - x);
    UNROLLED for (int i = 0; i < ROWS; ++i) rows[i] += STEPS * DEPTH;
  }
  UNROLLED for (int step = 0; step < STEPS - 1; ++step, line += (size_t)DEPTH * n) {
    if (step * DEPTH < left) add_products(sums, rows, step * DEPTH, line, task.tile.columns - x);
  }

#if DEPTH == 1
  UNROLLED for (int i = 0; i < ROWS; ++i) {
    UNROLLED for (int j = 0; j < COLUMNS; ++j) store(sums[i][j], &task, first_row + i, x + j * ACROSS);
  }
#else
  local real shared[DEPTH][TILE_AREA + 1];
  UNROLLED for (int i = 0; i < ROWS; ++i) {
    UNROLLED for (int j = 0; j < COLUMNS; ++j) shared[z][(first_row + i) * TILE_COLUMNS + x + j * ACROSS] =
        sums[i][j];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int element = item; element < TILE_AREA; element += ITEMS) {
    real sum = 0;
    _Pragma("unroll 16") for (int d = 0; d < DEPTH; ++d) sum += shared[d][element];
    store(sum, &task, element / TILE_COLUMNS, element % TILE_COLUMNS);
  }
#endif
}
