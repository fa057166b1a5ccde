// The tuned multiply for CPUs. It uses no local memory, and groups of one item, which is the only shape
// that every CPU driver compiles well.
//
// pack_b copies B into panels that are COLUMNS wide, so that the inner loop reads it in a straight line.
// Each item of gemm_cpu then computes TILE_ROWS × TILE_COLUMNS of C:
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

// Each item copies PACK_ROWS rows of B.
kernel void pack_b(int n, int k, global const real* restrict b, global vector* restrict panels) {
  b += MATRIX * k * n;
  panels += MATRIX * packed_size(n, k);
  const int first = get_global_id(0) * PACK_ROWS;
  const int last = min(first + PACK_ROWS, k);
  for (int column = 0; column < n; column += COLUMNS) {
    for (int depth = first; depth < last; ++depth) {
      global const real* from = b + (size_t)depth * n + column;
      global vector* to = panels + ((size_t)(column / COLUMNS) * k + depth) * VECTORS;
      if (column + COLUMNS <= n) {
        UNROLLED for (int v = 0; v < VECTORS; ++v) to[v] = ((global const loose_vector*)from)[v].value;
      } else {
        for (int i = 0; i < COLUMNS; ++i) ((global real*)to)[i] = column + i < n ? from[i] : 0;
      }
    }
  }
}

#define ADD_PRODUCTS(d)                                        \
  UNROLLED for (int i = 0; i < ROWS * VECTORS; ++i) sums[i] += \
      strip[i / VECTORS * A_PITCH + (d)] * b[(d) * VECTORS + i % VECTORS]

kernel void gemm_cpu(int m, int n, int k, global const real* restrict a, global const vector* restrict panels,
                     global real* restrict c, int first_row, int first_column) {
  // Down the columns, so that the cores share the panels that they are reading.
  const size_t tile = get_global_id(1) * get_global_size(0) + get_global_id(0);
  const int tile_row = first_row + tile % get_global_size(1) * TILE_ROWS;
  const int tile_column = first_column + tile / get_global_size(1) * TILE_COLUMNS;
  const int rows = min(TILE_ROWS, m - tile_row);
  const int columns = min(TILE_COLUMNS, n - tile_column);
  a += (MATRIX * m + tile_row) * k;
  panels += MATRIX * packed_size(n, k) + packed_size(tile_column, k);
  c += (MATRIX * m + tile_row) * n + tile_column;
  vector own_a[TILE_ROWS][A_PITCH / LANES];
  vector own_c[TILE_COLUMNS / COLUMNS][TILE_ROWS][VECTORS];

  for (int depth = 0; depth < k; depth += DEPTH) {
    const int count = min(DEPTH, k - depth);
    // Past the edge the last row is repeated, and its products are never stored.
    for (int row = 0; row < (rows + ROWS - 1) / ROWS * ROWS; ++row) {
      global const real* from = a + (size_t)min(row, rows - 1) * k + depth;
      for (int v = 0; v < count / LANES; ++v) own_a[row][v] = ((global const loose_vector*)from)[v].value;
      for (int d = count / LANES * LANES; d < count; ++d) ((real*)own_a[row])[d] = from[d];
    }

    for (int panel = 0; panel * COLUMNS < columns; ++panel) {
      global const vector* b = panels + ((size_t)panel * k + depth) * VECTORS;
      const bool is_last = (panel + 1) * COLUMNS >= columns;
      const size_t next_b =
          (size_t)(is_last ? panels + (size_t)(depth + count) * VECTORS : b + (size_t)k * VECTORS);
      for (int row = 0; row < rows; row += ROWS) {
        const real* strip = (const real*)own_a[row];
        vector sums[ROWS * VECTORS];
        UNROLLED for (int i = 0; i < ROWS * VECTORS; ++i) sums[i] = 0;
        int d = 0;
        for (; d + STRIDE <= count; d += STRIDE) {
          PREFETCH(next_b +
                   min((row / ROWS * DEPTH + d) / STRIDE * CACHE_LINE, DEPTH * COLUMNS * (int)sizeof(real)));
          UNROLLED for (int step = 0; step < STRIDE; ++step) ADD_PRODUCTS(d + step);
        }
        for (; d < count; ++d) ADD_PRODUCTS(d);
        vector* kept = own_c[panel][row];
        UNROLLED for (int i = 0; i < ROWS * VECTORS; ++i) kept[i] = depth > 0 ? kept[i] + sums[i] : sums[i];
      }
    }
  }

  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; column += COLUMNS) {
      const vector* from = own_c[column / COLUMNS][row];
      global real* to = c + (size_t)row * n + column;
      if (column + COLUMNS <= columns) {
        UNROLLED for (int v = 0; v < VECTORS; ++v)((global loose_vector*)to)[v].value = from[v];
      } else {
        for (int i = 0; i < columns - column; ++i) to[i] = ((const real*)from)[i];
      }
    }
  }
}
