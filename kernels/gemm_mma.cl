// The f64 multiply for NVIDIA's tensor cores, in inline PTX, so no other driver builds it. It rounds as plain
// double precision does. One `mma` has the 32 items of a warp add the product of 8 × 4 of A and 4 × 16 of B
// to 8 × 16 sums. The items form 8 quads of 4 members:
//
//                       quad 0  1  2  … 7
//                           +------------+
//            B, 4 of k      |##          | member 0     An item holds one element of A, two of B, and four
//                           |            | member 1…3   sums. Those marked # are the first item's.
//     A, 4 of k             +------------+
//      +-------+            +------------+              A slice of 8 values of k takes two steps, one for the
//      |#      | quad 0     |##          | member 0     even and one for the odd. With that, and with B as
//      |       | quad 1     |##          |              the instruction's first factor, an item reads both
//      |       | quad 2…7   |            | member 1…3   matrices and stores its sums as vectors.
//      +-------+            +------------+
//
// Local memory holds three slices. Two are on their way from global memory while the third is multiplied.

#define STAGES 3
#define WARP_ROWS (ROWS * 4)
#define WARP_COLUMNS (COLUMNS * 8)
#define WARPS_ACROSS (TILE_COLUMNS / WARP_COLUMNS)
#define B_PITCH (TILE_COLUMNS + 2)  // The spare vector spreads B's lines over the banks.
#define SLICE (DEPTH * (TILE_ROWS + B_PITCH))
#define A_WIDTH (1 + A_IS_ALIGNED)  // The elements in one copy.
#define B_WIDTH (1 + B_IS_ALIGNED)

// These copies bypass the registers, and write zeros for what doesn't exist. They go through the first-level
// cache, since the second can't feed the tensor cores alone.
#define START_COPY(to, from, width, exists)                                                              \
  __asm__ volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"((uint)(size_t)(to)), "l"(from), \
                   "n"(8 * width), "r"((exists) ? 8 * width : 0)                                         \
                   : "memory")
#define END_SLICE() __asm__ volatile("cp.async.commit_group;" ::: "memory")
#define WAIT_FOR_ALL_BUT(slices) __asm__ volatile("cp.async.wait_group %0;" ::"n"(slices) : "memory")

// `rest` points at the item's first elements of the slice, and is moved on to the next.
void start_slice(local real* slice, Task* rest, uint item, int n, int k) {
  const int a_row = item * A_WIDTH / DEPTH;
  const int a_depth = item * A_WIDTH % DEPTH;
  UNROLLED for (int i = 0; i < TILE_ROWS; i += ITEMS * A_WIDTH / DEPTH) {
    START_COPY(slice + (a_row + i) * DEPTH + a_depth, rest->a + (size_t)i * k, A_WIDTH,
               a_row + i < rest->tile.rows && a_depth < rest->depth);
  }
  UNROLLED for (int e = 0; e < DEPTH * TILE_COLUMNS; e += ITEMS * B_WIDTH) {
    const int d = item * B_WIDTH / TILE_COLUMNS + e / TILE_COLUMNS;
    const int column = item * B_WIDTH % TILE_COLUMNS + e % TILE_COLUMNS;
    START_COPY(slice + TILE_ROWS * DEPTH + d * B_PITCH + column,
               rest->b + (size_t)(e / TILE_COLUMNS) * n + e % TILE_COLUMNS, B_WIDTH,
               d < rest->depth && column < rest->tile.columns);
  }
  END_SLICE();
  rest->a += DEPTH;
  rest->b += (size_t)DEPTH * n;
  rest->depth -= DEPTH;
}

void read_a(double2 a[ROWS / 2], local const real* from) {
  UNROLLED for (int i = 0; i < ROWS / 2; ++i) a[i] = *(local const double2*)(from + i * 8 * DEPTH);
}

void read_b(double2 b[COLUMNS / 2], local const real* from) {
  UNROLLED for (int j = 0; j < COLUMNS / 2; ++j) b[j] = *(local const double2*)(from + j * 16);
}

void multiply(const double2 a[ROWS / 2], const double2 b[COLUMNS / 2], int step, real sums[ROWS][COLUMNS]) {
  UNROLLED for (int j = 0; j < COLUMNS; j += 2) {
    UNROLLED for (int i = 0; i < ROWS; i += 2) {
      const real factor = step == 0 ? a[i / 2].x : a[i / 2].y;
#if CAPABILITY >= 90
      __asm__ volatile(
          "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
          : "+d"(sums[i][j]), "+d"(sums[i + 1][j]), "+d"(sums[i][j + 1]), "+d"(sums[i + 1][j + 1])
          : "d"(b[j / 2].x), "d"(b[j / 2].y), "d"(factor));
#else
      // The A100 takes 8 columns at a time.
      UNROLLED for (int column = j; column < j + 2; ++column) {
        __asm__ volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                         : "+d"(sums[i][column]), "+d"(sums[i + 1][column])
                         : "d"(column == j ? b[j / 2].x : b[j / 2].y), "d"(factor));
      }
#endif
    }
  }
}

void store(real left, real right, const Task* task, int row, int column) {
  global real* place = task->c + (size_t)row * task->c_pitch + column;
  if (row >= task->tile.rows || column >= task->tile.columns) return;
#if B_IS_ALIGNED
  *(global double2*)place = (double2)(left, right);
#else
  place[0] = left;
  if (column + 1 < task->tile.columns) place[1] = right;
#endif
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void gemm_mma(MULTIPLY_PARAMETERS) {
  local double2 stages[STAGES * SLICE / 2];
  local real* const slices = (local real*)stages;
  const Task task = THIS_TASK;
  const uint item = get_local_id(0) % ITEMS;  // Tells the compiler its range.
  const int quad = item % 32 / 4;
  const int member = item % 4;
  const int warp_row = item / 32 / WARPS_ACROSS * WARP_ROWS;
  const int warp_column = item / 32 % WARPS_ACROSS * WARP_COLUMNS;
  local const real* const in_a = slices + (warp_row + quad) * DEPTH + 2 * member;
  local const real* const in_b = slices + TILE_ROWS * DEPTH + 2 * member * B_PITCH + warp_column + 2 * quad;

  Task rest = task;
  rest.a += (size_t)(item * A_WIDTH / DEPTH) * k + item * A_WIDTH % DEPTH;
  rest.b += (size_t)(item * B_WIDTH / TILE_COLUMNS) * n + item * B_WIDTH % TILE_COLUMNS;
  UNROLLED for (int i = 0; i < STAGES; ++i) start_slice(slices + i * SLICE, &rest, item, n, k);
  real sums[ROWS][COLUMNS];
  UNROLLED for (int i = 0; i < ROWS; ++i) {
    UNROLLED for (int j = 0; j < COLUMNS; ++j) sums[i][j] = 0;
  }
  double2 this_a[ROWS / 2], next_a[ROWS / 2], even_b[COLUMNS / 2], odd_b[COLUMNS / 2];
  WAIT_FOR_ALL_BUT(STAGES - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  read_a(next_a, in_a);
  read_b(even_b, in_b);

  for (int left = task.depth, place = 0; left > 0; left -= DEPTH) {
    UNROLLED for (int i = 0; i < ROWS / 2; ++i) this_a[i] = next_a[i];
    read_b(odd_b, in_b + place + B_PITCH);
    multiply(this_a, even_b, 0, sums);
    WAIT_FOR_ALL_BUT(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    start_slice(slices + place, &rest, item, n, k);
    place = place == (STAGES - 1) * SLICE ? 0 : place + SLICE;
    read_a(next_a, in_a + place);
    read_b(even_b, in_b + place);
    multiply(this_a, odd_b, 1, sums);
  }
  WAIT_FOR_ALL_BUT(0);

  UNROLLED for (int i = 0; i < ROWS; ++i) {
    const int row = warp_row + i / 2 * 8 + 2 * member + i % 2;
    UNROLLED for (int j = 0; j < COLUMNS; j += 2)
        store(sums[i][j], sums[i][j + 1], &task, row, warp_column + j * 8 + 2 * quad);
  }
}
