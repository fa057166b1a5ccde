// Goes before each tuned multiply, and tells a work-group what to compute. C is cut into tiles of
// TILE_ROWS × TILE_COLUMNS, which are numbered along its shorter side, so that neighbours find the larger
// input in the cache. A batch's tiles are numbered on from one matrix to the next.
//
//      +---+---+---+-----+       Each of the first `whole_tiles` is one group's work. Where the rest would
//      | 0 | 2 | 4 | 6 8 |       leave compute units idle, K is cut into parts of `part_depth`, and each
//      +---+---+---+-----+       such tile gets a group for each part. Those write to `partial_sums`, and
//      | 1 | 3 | 5 | 7 9 |       add_parts adds them up in a fixed order, so every run gives the same bits.
//      +---+---+---+-----+

#define TILE_AREA (TILE_ROWS * TILE_COLUMNS)

#define MULTIPLY_PARAMETERS                                                                          \
  int m, int n, int k, global const real *restrict a, global const real *restrict b, global real *c, \
      global real *partial_sums, int whole_tiles, int split_tiles, int part_depth, int first_group
#define THIS_TASK \
  task_of(first_group + get_group_id(0), m, n, k, a, b, c, partial_sums, whole_tiles, split_tiles, part_depth)

typedef struct {
  size_t matrix;
  int row;  // Where it begins in its matrix.
  int column;
  int rows;  // Fewer than a tile's at the edges.
  int columns;
} Tile;

typedef struct {
  Tile tile;
  int first_depth;
  int depth;
  global const real* a;  // Each points at the task's first element.
  global const real* b;
  global real* c;
  int c_pitch;
} Task;

Tile tile_of(uint number, int m, int n) {
  const uint down = (m - 1) / TILE_ROWS + 1;
  const uint across = (n - 1) / TILE_COLUMNS + 1;
  Tile tile;
  tile.matrix = number / (down * across);
  number %= down * across;
  const uint shorter = m < n ? down : across;
  tile.row = (m < n ? number % shorter : number / shorter) * TILE_ROWS;
  tile.column = (m < n ? number / shorter : number % shorter) * TILE_COLUMNS;
  tile.rows = min(TILE_ROWS, m - tile.row);
  tile.columns = min(TILE_COLUMNS, n - tile.column);
  return tile;
}

global real* corner_of(Tile tile, global real* c, int m, int n) {
  return c + (tile.matrix * m + tile.row) * n + tile.column;
}

Task task_of(uint group, int m, int n, int k, global const real* a, global const real* b, global real* c,
             global real* partial_sums, uint whole_tiles, uint split_tiles, int part_depth) {
  const bool is_whole = group < whole_tiles;
  const uint slot = group - whole_tiles;
  const uint part = is_whole ? 0 : slot / split_tiles;
  Task task;
  task.tile = tile_of(group - part * split_tiles, m, n);
  task.first_depth = part * part_depth;
  task.depth = is_whole ? k : min(part_depth, k - task.first_depth);
  task.a = a + (task.tile.matrix * m + task.tile.row) * k + task.first_depth;
  task.b = b + (task.tile.matrix * k + task.first_depth) * n + task.tile.column;
  task.c = is_whole ? corner_of(task.tile, c, m, n) : partial_sums + (size_t)slot * TILE_AREA;
  task.c_pitch = is_whole ? n : TILE_COLUMNS;
  return task;
}

// An item adds up SUMS elements. Where there are few elements and many parts, `ways` items share the parts.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void add_parts(
    int m, int n, global real* restrict c, global const real* restrict partial_sums, int whole_tiles,
    int split_tiles, int parts, int ways) {
  const int item = get_local_id(0);
  const int width = ITEMS / ways;
  const int first = get_group_id(0) * width * SUMS + item % width;
  const Tile tile = tile_of(whole_tiles + get_group_id(1), m, n);
  partial_sums += get_group_id(1) * TILE_AREA;
  real sums[SUMS];
  UNROLLED for (int i = 0; i < SUMS; ++i) sums[i] = 0;
  _Pragma("unroll 4") for (int part = item / width; part < parts; part += ways) {
    UNROLLED for (int i = 0; i < SUMS; ++i) {
      const int element = first + i * width;
      if (TILE_AREA % (ITEMS * SUMS) == 0 || element < TILE_AREA)
        sums[i] += partial_sums[(size_t)part * split_tiles * TILE_AREA + element];
    }
  }
#if ITEMS > 1
  local real shared[SUMS][ITEMS];
  UNROLLED for (int i = 0; i < SUMS; ++i) shared[i][item] = sums[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item >= width) return;
  for (int way = 1; way < ways; ++way) {
    UNROLLED for (int i = 0; i < SUMS; ++i) sums[i] += shared[i][item + way * width];
  }
#endif
  UNROLLED for (int i = 0; i < SUMS; ++i) {
    const int row = (first + i * width) / TILE_COLUMNS;
    const int column = (first + i * width) % TILE_COLUMNS;
    if (row < tile.rows && column < tile.columns)
      corner_of(tile, c, m, n)[(size_t)row * n + column] = sums[i];
  }
}
