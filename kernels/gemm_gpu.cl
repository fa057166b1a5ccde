// The tuned multiply for GPUs. A group computes one tile of C. Each item keeps ROWS × COLUMNS of that in
// registers, as squares of LANES × LANES that are spread over the tile:
//
//                    +-------+-------+
//        B, DEPTH    | #     | #     |     Neighbouring items read neighbouring vectors of local memory,
//                    +-------+-------+     so the reads don't collide in its banks.
//     A, DEPTH
//      +-----+       +-------+-------+     Every level is read one step ahead. While one line of a slice
//      |#####|       | #     | #     |     is multiplied, the next is on its way from local memory, and the
//      +-----+       +-------+-------+     next slice from global memory. Local memory holds two slices,
//      |#####|       | #     | #     |     so one barrier a slice is enough.
//      +-----+       +-------+-------+

#define GROUP_ROWS (TILE_ROWS / ROWS)
#define GROUP_COLUMNS (TILE_COLUMNS / COLUMNS)
#define PAIR (2 - GROUP_ROWS % 2)

// An item's factors for one value of k.
typedef struct {
  real a[ROWS];
  real b[COLUMNS];
} Line;

void read_line(Line* line, Places from, int d) {
  UNROLLED for (int j = 0; j < COLUMNS; j += LANES) {
    spread(*(local vector*)(from.b + d * TILE_COLUMNS + j * GROUP_COLUMNS), line->b + j);
  }
  UNROLLED for (int i = 0; i < ROWS; i += LANES) {
    spread(*(local vector*)(from.a + d * A_PITCH + i * GROUP_ROWS), line->a + i);
  }
}

// Back and forth, so that each multiply-add shares a factor with the one before it. On NVIDIA's GPUs this
// order, and that of the reads and the fetch, moves the speed by up to 5%, so measure any change to them.
void multiply(const Line* line, real sums[ROWS][COLUMNS]) {
  UNROLLED for (int step = 0; step < ROWS * COLUMNS; ++step) {
    const int length = BY_COLUMNS ? COLUMNS : ROWS;
    const int outer = (ROWS * COLUMNS - 1 - step) / length;
    const int inner = outer % 2 == 0 ? step % length : length - 1 - step % length;
    const int i = BY_COLUMNS ? outer : inner;
    const int j = BY_COLUMNS ? inner : outer;
    sums[i][j] += line->a[i] * line->b[j];
  }
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm_gpu(MULTIPLY_PARAMETERS) {
  local vector slices[2 * SLICE / LANES];
  const Task task = THIS_TASK;
  const int item = get_local_id(0) % ITEMS;  // Tells the compiler its range.
  // Each item shares its rows with one neighbour and its columns with another, which halves the reads.
  const int x = item / PAIR % GROUP_COLUMNS;
  const int y = item / PAIR / GROUP_COLUMNS * PAIR + item % PAIR;
  Places writes = places_to_write(slices, item);
  Places reads = places_in(slices, y * LANES, x * LANES);

  real sums[ROWS][COLUMNS];
  UNROLLED for (int i = 0; i < ROWS; ++i) {
    UNROLLED for (int j = 0; j < COLUMNS; ++j) sums[i][j] = 0;
  }
  const int first_depth = (task.depth - 1) % DEPTH + 1;
  Fetched next;
  Line lines[2];
  fetch_first(&next, item, first_depth, &task, n, k);
  share(&next, item, writes);
  barrier(CLK_LOCAL_MEM_FENCE);
  read_line(&lines[0], reads, 0);
  if (task.depth > first_depth) fetch(&next, item, first_depth, &task, n, k);

  for (int left = task.depth - first_depth, flip = SLICE; left >= 0; left -= DEPTH, flip = -flip) {
    UNROLLED for (int d = 0; d + 1 < DEPTH; ++d) {
      read_line(&lines[(d + 1) % 2], reads, d + 1);
      multiply(&lines[d % 2], sums);
    }
    move(&writes, flip);
    move(&reads, flip);
    share(&next, item, writes);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (left > DEPTH) fetch(&next, item, DEPTH, &task, n, k);
    read_line(&lines[0], reads, 0);
    multiply(&lines[1], sums);
  }

  UNROLLED for (int i = 0; i < ROWS; ++i) {
    const int row = (i / LANES * GROUP_ROWS + y) * LANES + i % LANES;
    UNROLLED for (int j = 0; j < COLUMNS; j += LANES)
        store(sums[i] + j, &task, row, j / LANES * GROUP_COLUMNS + x);
  }
}
