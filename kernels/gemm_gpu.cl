// The tuned multiply for GPUs. A group computes TILE_ROWS × TILE_COLUMNS of C. Each item keeps ROWS × COLUMNS
// of that in registers, as squares of LANES × LANES that are spread over the tile:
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
//
// A_LANES and B_LANES are LANES where that divides the matrix's row, and otherwise 1.

#define GROUP_ROWS (TILE_ROWS / ROWS)
#define GROUP_COLUMNS (TILE_COLUMNS / COLUMNS)
#define ITEMS (GROUP_ROWS * GROUP_COLUMNS)
#define A_FETCHES (TILE_ROWS * DEPTH / A_LANES / ITEMS)
#define B_FETCHES (TILE_COLUMNS * DEPTH / B_LANES / ITEMS)
// A is stored transposed, and the spare vector spreads those stores over the banks.
#define A_PITCH (TILE_ROWS + LANES)
#define SLICE (DEPTH * (A_PITCH + TILE_COLUMNS))

// Where the n-th piece that a group fetches lies in its slice.
#define A_ROW(n) ((n) / (DEPTH / A_LANES))
#define A_DEPTH(n) ((n) % (DEPTH / A_LANES) * A_LANES)
#define B_DEPTH(n) ((n) / (TILE_COLUMNS / B_LANES))
#define B_COLUMN(n) ((n) % (TILE_COLUMNS / B_LANES) * B_LANES)

typedef WITH_WIDTH(REAL, LANES) vector;
#if A_LANES > 1
typedef vector a_piece;
#else
typedef real a_piece;
#endif
#if B_LANES > 1
typedef vector b_piece;
#else
typedef real b_piece;
#endif

// An item's pieces of one slice, and where in A and B they came from.
typedef struct {
  a_piece a[A_FETCHES];
  b_piece b[B_FETCHES];
  global const real* in_a[A_FETCHES];
  global const real* in_b[B_FETCHES];
} Fetched;

// An item's factors for one value of k.
typedef struct {
  real a[ROWS];
  real b[COLUMNS];
} Line;

// An item's places in a slice. As pointers with constant offsets, they cost the inner loop no arithmetic.
typedef struct {
  local real* a;
  local real* b;
} Places;

void spread(vector from, real* to) {
  to[0] = from.x;
  to[1] = from.y;
#if LANES == 4
  to[2] = from.z;
  to[3] = from.w;
#endif
}

// Only the first slice may be short, so only this needs guards. Past the edges of C it repeats the last row
// or columns, whose products are never stored.
void fetch_first(Fetched* next, int item, int depth, int rows_left, int columns_left, global const real* a,
                 int k, global const real* b, int n) {
  UNROLLED for (int f = 0; f < A_FETCHES; ++f) {
    const int d = A_DEPTH(item) + A_DEPTH(f * ITEMS);
    next->in_a[f] = a + (size_t)min(A_ROW(item) + A_ROW(f * ITEMS), rows_left - 1) * k + d;
    next->a[f] = 0;
    if (d < depth) next->a[f] = *(global const a_piece*)next->in_a[f];
  }
  UNROLLED for (int f = 0; f < B_FETCHES; ++f) {
    const int d = B_DEPTH(item + f * ITEMS);
    next->in_b[f] = b + (size_t)d * n + min(B_COLUMN(item + f * ITEMS), columns_left - B_LANES);
    next->b[f] = 0;
    if (d < depth) next->b[f] = *(global const b_piece*)next->in_b[f];
  }
}

void fetch(Fetched* next, int advance, int n) {
  UNROLLED for (int f = 0; f < A_FETCHES; ++f) {
    next->in_a[f] += advance;
    next->a[f] = *(global const a_piece*)next->in_a[f];
  }
  UNROLLED for (int f = 0; f < B_FETCHES; ++f) {
    next->in_b[f] += (long)advance * n;
    next->b[f] = *(global const b_piece*)next->in_b[f];
  }
}

void share(const Fetched* next, Places to) {
  UNROLLED for (int f = 0; f < A_FETCHES; ++f) {
    real parts[A_LANES];
#if A_LANES > 1
    spread(next->a[f], parts);
#else
    parts[0] = next->a[f];
#endif
    UNROLLED for (int i = 0; i < A_LANES; ++i) {
      to.a[(A_DEPTH(f * ITEMS) + i) * A_PITCH + A_ROW(f * ITEMS)] = parts[i];
    }
  }
  UNROLLED for (int f = 0; f < B_FETCHES; ++f)((local b_piece*)to.b)[f * ITEMS] = next->b[f];
}

void read_line(Line* line, Places from, int d) {
  UNROLLED for (int i = 0; i < ROWS; i += LANES) {
    spread(*(local vector*)(from.a + d * A_PITCH + i * GROUP_ROWS), line->a + i);
  }
  UNROLLED for (int j = 0; j < COLUMNS; j += LANES) {
    spread(*(local vector*)(from.b + d * TILE_COLUMNS + j * GROUP_COLUMNS), line->b + j);
  }
}

// Back and forth, so that each multiply-add shares a factor with the one before it.
void multiply(const Line* line, real sums[ROWS][COLUMNS]) {
  UNROLLED for (int step = 0; step < ROWS * COLUMNS; ++step) {
    const int length = BY_COLUMNS ? ROWS : COLUMNS;
    const int outer = step / length;
    const int inner = outer % 2 == 0 ? step % length : length - 1 - step % length;
    const int i = BY_COLUMNS ? inner : outer;
    const int j = BY_COLUMNS ? outer : inner;
    sums[i][j] += line->a[i] * line->b[j];
  }
}

void store(const real* sums, global real* place, int columns_left) {
#if B_LANES == 1
  UNROLLED for (int j = 0; j < LANES; ++j) {
    if (j < columns_left) place[j] = sums[j];
  }
#else
  vector value;
  value.x = sums[0];
  value.y = sums[1];
#if LANES == 4
  value.z = sums[2];
  value.w = sums[3];
#endif
  // Adding 0 makes a copy. Otherwise the sums must be in adjacent registers throughout, whose banks collide.
  if (columns_left > 0) *(global vector*)place = value + 0;
#endif
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm_gpu(int m, int n, int k,
                                                                        global const real* restrict a,
                                                                        global const real* restrict b,
                                                                        global real* restrict c,
                                                                        int first_row, int first_column) {
  local vector slices[2 * SLICE / LANES];
  const int tile_row = first_row + get_group_id(1) * TILE_ROWS;
  const int tile_column = first_column + get_group_id(0) * TILE_COLUMNS;
  a += (MATRIX * m + tile_row) * k;
  b += MATRIX * k * n + tile_column;
  c += MATRIX * m * n;
  const int item = get_local_id(0) % ITEMS;  // Tells the compiler its range.
  // Each item shares its rows with one neighbour and its columns with another, which halves the reads.
  const int x = item / 2 % GROUP_COLUMNS;
  const int y = item / 2 / GROUP_COLUMNS * 2 + item % 2;
  local real* const a_slice = (local real*)slices;
  local real* const b_slice = a_slice + DEPTH * A_PITCH;
  Places writes = {a_slice + A_DEPTH(item) * A_PITCH + A_ROW(item), b_slice + item * B_LANES};
  Places reads = {a_slice + y * LANES, b_slice + x * LANES};

  real sums[ROWS][COLUMNS];
  UNROLLED for (int i = 0; i < ROWS; ++i) {
    UNROLLED for (int j = 0; j < COLUMNS; ++j) sums[i][j] = 0;
  }
  const int first_depth = (k - 1) % DEPTH + 1;
  Fetched next;
  Line lines[2];
  fetch_first(&next, item, first_depth, m - tile_row, n - tile_column, a, k, b, n);
  share(&next, writes);
  barrier(CLK_LOCAL_MEM_FENCE);
  read_line(&lines[0], reads, 0);
  if (k > first_depth) fetch(&next, first_depth, n);

  for (int left = k - first_depth, flip = SLICE; left >= 0; left -= DEPTH, flip = -flip) {
    UNROLLED for (int d = 0; d + 1 < DEPTH; ++d) {
      read_line(&lines[(d + 1) % 2], reads, d + 1);
      multiply(&lines[d % 2], sums);
    }
    writes.a += flip;
    writes.b += flip;
    reads.a += flip;
    reads.b += flip;
    share(&next, writes);
    if (left > DEPTH) fetch(&next, DEPTH, n);
    barrier(CLK_LOCAL_MEM_FENCE);
    read_line(&lines[0], reads, 0);
    multiply(&lines[1], sums);
  }

  UNROLLED for (int i = 0; i < ROWS; ++i) {
    const int row = tile_row + (i / LANES * GROUP_ROWS + y) * LANES + i % LANES;
    UNROLLED for (int j = 0; j < COLUMNS; j += LANES) {
      const int column = tile_column + j * GROUP_COLUMNS + x * LANES;
      store(sums[i] + j, c + (size_t)row * n + column, row < m ? n - column : 0);
    }
  }
}
