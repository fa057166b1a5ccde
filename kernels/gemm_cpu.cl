// The tuned multiply for CPUs. It uses no local memory, and groups of one item, which is the only shape
// that every CPU driver compiles well.
//
// pack_b copies B into panels that are COLUMNS wide, so that the inner loop reads it in a straight line.
// Each item of gemm_cpu then computes a tile of C:
//
//                        panel
//                       +--+--+--+--+       For each DEPTH elements of k, the item's rows of A and its sums
//              DEPTH    |##|  |  |  |       stay in the second-level cache, while ROWS × COLUMNS of C stay
//                       +--+--+--+--+       in registers.
//           +-------+   +--+--+--+--+
//     ROWS  |#######|   |##|  |  |  |       Rows that lie a power of two apart would evict each other from
//           +-------+   +--+--+--+--+       the caches, so the item works on copies of both A and C.
//           |       |   |  |  |  |  |
//           +-------+   +--+--+--+--+
//
// A thin matrix uses each element of the other too seldom to repay a pass over it. So with IS_THIN nothing
// is packed beforehand: an item reads A where it lies, and copies each panel as it comes to it.

#define VECTORS (COLUMNS / LANES)
#define A_PITCH (DEPTH + LANES)
#define STRIDE 8
#define CACHE_LINE 64

// Into the second-level cache. OpenCL's own prefetch does nothing on PoCL.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch((void*)(address), 0, 2)
#else
#define PREFETCH(address)
#endif

typedef WITH_WIDTH(REAL, LANES) vector;

// Memory as vectors that are aligned only like their elements. Some drivers call a library function for
// vload and vstore, and spill the registers around it.
typedef struct __attribute__((packed, aligned(sizeof(real)))) {
  vector value;
} loose_vector;

// In vectors.
size_t packed_size(int n, int k) {
  return (size_t)((n + COLUMNS - 1) / COLUMNS) * k * VECTORS;
}

// Copies one row of a panel. Past B's last column it goes on into the next row, whose products are never
// stored, so only the end of B needs care.
#define COPY_PANEL_ROW(to, from, end)                                                                  \
  if ((end) - (from) >= COLUMNS) {                                                                     \
    UNROLLED for (int v = 0; v < VECTORS; ++v)(to)[v] = ((global const loose_vector*)(from))[v].value; \
  } else {                                                                                             \
    real rest[COLUMNS] __attribute__((aligned(sizeof(vector))));                                       \
    for (int i = 0; i < COLUMNS; ++i) rest[i] = i < (end) - (from) ? (from)[i] : 0;                    \
    UNROLLED for (int v = 0; v < VECTORS; ++v)(to)[v] = ((vector*)rest)[v];                            \
  }

#if !IS_THIN
// Each item copies PACK_ROWS rows of B.
kernel void pack_b(int n, int k, global const real* restrict b, global vector* restrict panels) {
  b += get_global_id(1) * k * n;
  panels += get_global_id(1) * packed_size(n, k);
  const int first = get_global_id(0) * PACK_ROWS;
  const int last = min(first + PACK_ROWS, k);
  for (int column = 0; column < n; column += COLUMNS) {
    for (int depth = first; depth < last; ++depth) {
      global const real* from = b + (size_t)depth * n + column;
      global vector* to = panels + ((size_t)(column / COLUMNS) * k + depth) * VECTORS;
      COPY_PANEL_ROW(to, from, b + (size_t)k * n);
    }
  }
}
#endif

#define ADD_PRODUCTS(d)                                        \
  UNROLLED for (int i = 0; i < ROWS * VECTORS; ++i) sums[i] += \
      strip[i / VECTORS][d] * panel[(d) * VECTORS + i % VECTORS]

kernel void gemm_cpu(MULTIPLY_PARAMETERS) {
  const Task task = THIS_TASK;
  const int rows = task.tile.rows;
  const int columns = task.tile.columns;
  vector own_c[TILE_COLUMNS / COLUMNS][TILE_ROWS][VECTORS];

  for (int depth = 0; depth < task.depth; depth += DEPTH) {
    const int count = min(DEPTH, task.depth - depth);
#if !IS_THIN
    global const vector* panels = (global const vector*)b + task.tile.matrix * packed_size(n, k) +
                                  packed_size(task.tile.column, k) +
                                  (size_t)(task.first_depth + depth) * VECTORS;
    vector own_a[TILE_ROWS][A_PITCH / LANES];
    // Past the edge the last row is repeated, and its products are never stored.
    for (int row = 0; row < (rows + ROWS - 1) / ROWS * ROWS; ++row) {
      global const real* from = task.a + (size_t)min(row, rows - 1) * k + depth;
      for (int v = 0; v < count / LANES; ++v) own_a[row][v] = ((global const loose_vector*)from)[v].value;
      for (int d = count / LANES * LANES; d < count; ++d) ((real*)own_a[row])[d] = from[d];
    }
#endif

    for (int column = 0; column < columns; column += COLUMNS) {
#if IS_THIN
      global const real* in_b = task.b + (size_t)depth * n + column;
      const size_t ahead =
          column + 2 * COLUMNS < columns ? 2 * COLUMNS : (size_t)count * n + 2 * COLUMNS - columns;
      vector panel[DEPTH * VECTORS];
      for (int d = 0; d < count; ++d, in_b += n) {
        COPY_PANEL_ROW(panel + d * VECTORS, in_b, b + (task.tile.matrix + 1) * k * n);
        UNROLLED for (int v = 0; v < VECTORS; ++v)
            PREFETCH((size_t)in_b + (ahead + v * LANES) * sizeof(real));
      }
#else
      global const vector* panel = panels + packed_size(column, k);
      const bool is_last = column + COLUMNS >= columns;
      const size_t next_b = (size_t)(is_last ? panels + count * VECTORS : panel + (size_t)k * VECTORS);
#endif
      for (int row = 0; row < rows; row += ROWS) {
#if IS_THIN
        global const real* strip[ROWS];
        UNROLLED for (int i = 0; i < ROWS; ++i) strip[i] =
            task.a + (size_t)min(row + i, rows - 1) * k + depth;
#else
        const real* strip[ROWS];
        UNROLLED for (int i = 0; i < ROWS; ++i) strip[i] = (const real*)own_a[row + i];
        // Each panel's pass fetches two more of the strip's rows for the next DEPTH.
        const size_t next_a = (size_t)(task.a + depth) +
                              ((size_t)(row + column / COLUMNS * 2 % ROWS) * k + DEPTH) * sizeof(real);
#endif
        vector sums[ROWS * VECTORS];
        UNROLLED for (int i = 0; i < ROWS * VECTORS; ++i) sums[i] = 0;
        int d = 0;
        for (; d + STRIDE <= count; d += STRIDE) {
#if !IS_THIN
          PREFETCH(next_b +
                   min((row / ROWS * DEPTH + d) / STRIDE * CACHE_LINE, DEPTH * COLUMNS * (int)sizeof(real)));
          UNROLLED for (int i = 0; i < 2; ++i) PREFETCH(next_a + ((size_t)i * k + d) * sizeof(real));
#elif TILE_COLUMNS == COLUMNS
          UNROLLED for (int i = 0; i < ROWS; ++i)
              PREFETCH((size_t)(strip[i] + d) + (size_t)ROWS * k * sizeof(real));
#endif
          UNROLLED for (int step = 0; step < STRIDE; ++step) ADD_PRODUCTS(d + step);
        }
        for (; d < count; ++d) ADD_PRODUCTS(d);
        vector* kept = own_c[column / COLUMNS][row];
        UNROLLED for (int i = 0; i < ROWS * VECTORS; ++i) kept[i] = depth > 0 ? kept[i] + sums[i] : sums[i];
      }
    }
  }

  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; column += COLUMNS) {
      const vector* from = own_c[column / COLUMNS][row];
      global real* to = task.c + (size_t)row * task.c_pitch + column;
      UNROLLED for (int v = 0; v < VECTORS; ++v)
          PREFETCH((size_t)(to + v * LANES) + task.c_pitch * sizeof(real));
      if (column + COLUMNS <= columns) {
        UNROLLED for (int v = 0; v < VECTORS; ++v)((global loose_vector*)to)[v].value = from[v];
      } else {
        for (int i = 0; i < columns - column; ++i) to[i] = ((const real*)from)[i];
      }
    }
  }
}
