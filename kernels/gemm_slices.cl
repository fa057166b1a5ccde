// Goes before gemm_gpu, and brings it A and B through local memory, a slice of DEPTH at a time. Each item
// fetches a few pieces of LANES elements:
//
//       A, aligned    A, otherwise    B, aligned      B, otherwise
//       +---------+   +---------+     +-----------+   +-----------+   Where rows begin at whole vectors, a
//       |####     |   |#        |     |####       |   |#  #  #  # |   piece is one load. Elsewhere it is
//       |         |   |#        |     |           |   |           |   spread out, so that neighbouring items
//       |         |   |#        |     +-----------+   +-----------+   still read neighbouring elements.
//       |         |   |#        |
//       +---------+   +---------+
//
// A is stored transposed, and a spare vector in each of its lines spreads those stores over the banks.

#define A_PIECES (TILE_ROWS * DEPTH / LANES)
#define B_PIECES (TILE_COLUMNS * DEPTH / LANES)
#define A_FETCHES ((A_PIECES + ITEMS - 1) / ITEMS)
#define B_FETCHES ((B_PIECES + ITEMS - 1) / ITEMS)
#define A_PITCH (TILE_ROWS + LANES)
#define SLICE (DEPTH * (A_PITCH + TILE_COLUMNS))
#define ROW_VECTORS (TILE_COLUMNS / LANES)
#define HAS_PIECE(pieces, f) ((f + 1) * ITEMS <= pieces || item + f * ITEMS < pieces)

// Where the n-th piece that a group fetches lies in its slice.
#if A_IS_ALIGNED
#define A_ROW(n) ((n) / (DEPTH / LANES))
#define A_DEPTH(n) ((n) % (DEPTH / LANES) * LANES)
#else
#define A_ROW(n) ((n) / DEPTH * LANES)
#define A_DEPTH(n) ((n) % DEPTH)
#endif
#define B_DEPTH(n) ((n) / ROW_VECTORS)
#define B_VECTOR(n) ((n) % ROW_VECTORS)

typedef WITH_WIDTH(REAL, LANES) vector;

// An item's pieces of one slice, and where in A and B they came from.
typedef struct {
  real a[A_FETCHES][LANES];
  real b[B_FETCHES][LANES];
  global const real* in_a[A_FETCHES];
  global const real* in_b[B_FETCHES];
} Fetched;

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

vector gather(const real* from) {
#if LANES == 4
  return (vector)(from[0], from[1], from[2], from[3]);
#else
  return (vector)(from[0], from[1]);
#endif
}

void load_a(Fetched* next, int f, int item, int rows, int k) {
#if A_IS_ALIGNED
  spread(*(global const vector*)next->in_a[f], next->a[f]);
#else
  // A pointer for each row would take too many registers.
  UNROLLED for (int i = 0; i < LANES; ++i) {
    const int row = A_ROW(f * ITEMS) + i;
    if (row < rows - A_ROW(item)) next->a[f][i] = next->in_a[0][(long)row * k + A_DEPTH(f * ITEMS)];
  }
#endif
}

void load_b(Fetched* next, int f, int item, int columns) {
#if B_IS_ALIGNED
  spread(*(global const vector*)next->in_b[f], next->b[f]);
#else
  UNROLLED for (int i = 0; i < LANES; ++i) {
    if (B_VECTOR(item) + B_VECTOR(f * ITEMS) + i * ROW_VECTORS < columns)
      next->b[f][i] = next->in_b[f][i * ROW_VECTORS];
  }
#endif
}

// Only the first slice may be short, so only this needs guards along K. Past the edges of C it repeats the
// last row or columns, or leaves zeros. Those products are never stored.
void fetch_first(Fetched* next, int item, int depth, const Task* task, int n, int k) {
  UNROLLED for (int f = 0; f < A_FETCHES; ++f) {
    const int d = A_DEPTH(item) + A_DEPTH(f * ITEMS);
    next->in_a[f] = task->a + (size_t)min(A_ROW(item) + A_ROW(f * ITEMS), task->tile.rows - 1) * k + d;
    spread(0, next->a[f]);
    if (d < depth) load_a(next, f, item, task->tile.rows, k);
  }
  UNROLLED for (int f = 0; f < B_FETCHES; ++f) {
    const int d = B_DEPTH(item) + B_DEPTH(f * ITEMS);
    const int number = B_VECTOR(item) + B_VECTOR(f * ITEMS);
    next->in_b[f] =
        task->b + (size_t)d * n + (B_IS_ALIGNED ? min(number * LANES, task->tile.columns - LANES) : number);
    spread(0, next->b[f]);
    if (d < depth) load_b(next, f, item, task->tile.columns);
  }
}

void fetch(Fetched* next, int item, int advance, const Task* task, int n, int k) {
  UNROLLED for (int f = 0; f < A_FETCHES; ++f) {
    next->in_a[f] += advance;
    load_a(next, f, item, task->tile.rows, k);
  }
  UNROLLED for (int f = 0; f < B_FETCHES; ++f) {
    next->in_b[f] += (long)advance * n;
    if (HAS_PIECE(B_PIECES, f)) load_b(next, f, item, task->tile.columns);
  }
}

void share(const Fetched* next, int item, Places to) {
  UNROLLED for (int f = 0; f < A_FETCHES; ++f) {
    if (!HAS_PIECE(A_PIECES, f)) continue;
    local real* place = to.a + A_DEPTH(f * ITEMS) * A_PITCH + A_ROW(f * ITEMS);
#if A_IS_ALIGNED
    UNROLLED for (int i = 0; i < LANES; ++i) place[i * A_PITCH] = next->a[f][i];
#else
    *(local vector*)place = gather(next->a[f]);
#endif
  }
  UNROLLED for (int f = 0; f < B_FETCHES; ++f) {
    if (HAS_PIECE(B_PIECES, f))
      ((local vector*)(to.b + B_DEPTH(f * ITEMS) * TILE_COLUMNS))[B_VECTOR(f * ITEMS)] = gather(next->b[f]);
  }
}

Places places_in(local vector* slices, int a, int b) {
  const Places places = {(local real*)slices + a, (local real*)slices + DEPTH * A_PITCH + b};
  return places;
}

Places places_to_write(local vector* slices, int item) {
  return places_in(slices, A_DEPTH(item) * A_PITCH + A_ROW(item),
                   B_DEPTH(item) * TILE_COLUMNS + B_VECTOR(item) * LANES);
}

void move(Places* places, int by) {
  places->a += by;
  places->b += by;
}

// Stores the sums that belong to one vector of a slice's row of B.
void store(const real* sums, const Task* task, int row, int number) {
  global real* line = task->c + (size_t)row * task->c_pitch;
  const int columns = row < task->tile.rows ? task->tile.columns : 0;
#if B_IS_ALIGNED
  // Adding 0 makes a copy. Otherwise the sums must be in adjacent registers throughout, whose banks collide.
  if (number * LANES < columns) ((global vector*)line)[number] = gather(sums) + 0;
#else
  UNROLLED for (int i = 0; i < LANES; ++i) {
    if (number + i * ROW_VECTORS < columns) line[number + i * ROW_VECTORS] = sums[i];
  }
#endif
}
