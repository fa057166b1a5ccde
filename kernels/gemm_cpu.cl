// The tuned multiply for CPUs. It uses no local memory, and groups of one item, which is the only shape
// that every CPU driver compiles well.
//
// pack_b copies B into panels two vectors wide, so that the inner loop reads it in a straight line.
// Each item of gemm_cpu then computes TILE_ROWS × TILE_COLUMNS of C:
//
//                        panel
//                       +--+--+--+--+       For each DEPTH elements of k, the item's rows of A stay in
//              DEPTH    |##|  |  |  |       the second-level cache and one panel in the first, while
//                       +--+--+--+--+       STRIP rows × two vectors of C stay in registers.
//           +-------+   +--+--+--+--+
//    STRIP  |#######|   |##|  |  |  |
//           +-------+   +--+--+--+--+
//           |       |   |  |  |  |  |
//           +-------+   +--+--+--+--+

#define PANEL (2 * LANES)
#define DEPTH 256

typedef WITH_WIDTH(REAL, LANES) vector;

// Memory as vectors that are aligned only like their elements. Some drivers call a library function for
// vload and vstore, and spill the registers around it.
typedef struct __attribute__((packed, aligned(sizeof(real)))) {
  vector value;
} loose_vector;

// In vectors.
size_t packed_size(int n, int k) {
  return (size_t)((n + PANEL - 1) / PANEL) * k * 2;
}

// Each item copies PACK_ROWS rows of B.
kernel void pack_b(int n, int k, global const real* restrict b, global vector* restrict panels) {
  b += MATRIX * k * n;
  panels += MATRIX * packed_size(n, k);
  const int first = get_global_id(0) * PACK_ROWS;
  const int last = min(first + PACK_ROWS, k);
  for (int column = 0; column < n; column += PANEL) {
    for (int depth = first; depth < last; ++depth) {
      global const real* from = b + (size_t)depth * n + column;
      global vector* to = panels + ((size_t)(column / PANEL) * k + depth) * 2;
      if (column + PANEL <= n) {
        to[0] = ((global const loose_vector*)from)[0].value;
        to[1] = ((global const loose_vector*)from)[1].value;
      } else {
        for (int i = 0; i < PANEL; ++i) ((global real*)to)[i] = column + i < n ? from[i] : 0;
      }
    }
  }
}

// Sets, or adds to, the first `count` elements of a panel's row of C.
void store_part(global real* place, int count, bool add, vector left, vector right) {
  real values[PANEL];
  ((loose_vector*)values)[0].value = left;
  ((loose_vector*)values)[1].value = right;
  for (int i = 0; i < count; ++i) place[i] = add ? place[i] + values[i] : values[i];
}

kernel void gemm_cpu(int m, int n, int k, global const real* restrict a, global const vector* restrict panels,
                     global real* restrict c, int first_row, int first_column) {
  a += MATRIX * m * k;
  panels += MATRIX * packed_size(n, k);
  c += MATRIX * m * n;
  const int tile_column = first_column + get_global_id(0) * TILE_COLUMNS;
  const int tile_row = first_row + get_global_id(1) * TILE_ROWS;
  const int end_column = min(tile_column + TILE_COLUMNS, n);
  const int end_row = min(tile_row + TILE_ROWS, m);
  real strips[TILE_ROWS * DEPTH];

  for (int depth = 0; depth < k; depth += DEPTH) {
    const int count = min(DEPTH, k - depth);
    // Rows of A that lie a power of two apart would evict each other from the cache, so they are copied
    // side by side. Past the edge the last row is repeated, and its products are never stored.
    for (int row = tile_row; row < end_row; row += STRIP) {
      for (int i = 0; i < STRIP; ++i) {
        global const real* from = a + (size_t)min(row + i, m - 1) * k + depth;
        real* to = strips + (row - tile_row + i) * DEPTH;
        for (int d = 0; d < count; ++d) to[d] = from[d];
      }
    }

    for (int column = tile_column; column < end_column; column += PANEL) {
      global const vector* panel = panels + ((size_t)(column / PANEL) * k + depth) * 2;
      for (int row = tile_row; row < end_row; row += STRIP) {
        const real* strip = strips + (row - tile_row) * DEPTH;
        vector left[STRIP];
        vector right[STRIP];
#pragma unroll
        for (int i = 0; i < STRIP; ++i) left[i] = right[i] = 0;

        for (int d = 0; d < count; ++d) {
          const vector b_left = panel[2 * d];
          const vector b_right = panel[2 * d + 1];
#pragma unroll
          for (int i = 0; i < STRIP; ++i) {
            left[i] += strip[i * DEPTH + d] * b_left;
            right[i] += strip[i * DEPTH + d] * b_right;
          }
        }

#pragma unroll
        for (int i = 0; i < STRIP; ++i) {
          if (row + i >= m) continue;
          global real* place = c + (size_t)(row + i) * n + column;
          if (column + PANEL <= n) {
            global loose_vector* pair = (global loose_vector*)place;
            pair[0].value = depth > 0 ? pair[0].value + left[i] : left[i];
            pair[1].value = depth > 0 ? pair[1].value + right[i] : right[i];
          } else {
            store_part(place, n - column, depth > 0, left[i], right[i]);
          }
        }
      }
    }
  }
}
