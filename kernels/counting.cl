// Goes in front of a kernel that is rewritten to count what it does. Each counted work-item has a row of the
// log to itself, so none needs an atomic. The others have a null row.
//
//   row:     | counter | counter | ... | access | access | ...
//   access:  | turns | bytes | lowest | highest | the first CLTARE_TURNS addresses |

// The groups are cut into stretches of CLTARE_SPAN, and one of each is counted. The first and the last are
// among them, since they have the ends of its arrays.
global ulong* cltare_own_row(global ulong* rows) {
  const ulong sides[] = {CLTARE_SIDES}, groups[] = {CLTARE_GROUPS}, offsets[] = {CLTARE_OFFSETS};
  const ulong x = get_global_id(0) - offsets[0], y = get_global_id(1) - offsets[1],
              z = get_global_id(2) - offsets[2];
  const ulong group = (z / sides[2] * groups[1] + y / sides[1]) * groups[0] + x / sides[0];
  const ulong item = (z % sides[2] * sides[1] + y % sides[1]) * sides[0] + x % sides[0];
  const ulong stretch = group / CLTARE_SPAN, last = groups[0] * groups[1] * groups[2] - 1;
  const ulong any = stretch * CLTARE_SPAN + (stretch * 0x9E3779B97F4A7C15UL >> 32) % CLTARE_SPAN;
  const ulong counted = stretch == 0 ? 0 : stretch == last / CLTARE_SPAN ? last : any;
  if (rows == 0 || group != counted) return 0;
  return rows + (stretch * sides[0] * sides[1] * sides[2] + item) * CLTARE_ROW;
}

// Inlined, the branches of these two can make PoCL take minutes to compile a kernel that has barriers.
__attribute__((noinline)) void cltare_count(global ulong* row, uint counter) {
  if (row != 0) ++row[counter];
}

__attribute__((noinline)) void cltare_note(global ulong* row, uint at, ulong address, uint bytes) {
  if (row == 0) return;
  global ulong* access = row + at;
  const ulong turn = access[0]++;
  if (turn < CLTARE_TURNS) {
    access[1] = bytes;
    access[4 + turn] = address;
  }
  if (turn == 0 || address < access[2]) access[2] = address;
  if (address > access[3]) access[3] = address;
}

// `offset` is that of a vector's component.
size_t cltare_access(global ulong* row, uint at, uint offset, uint bytes, size_t address) {
  cltare_note(row, at, address + offset, bytes);
  return address;
}

// For vload and vstore, which then get an index of 0.
size_t cltare_indexed(global ulong* row, uint at, uint pitch, uint bytes, size_t index, size_t address) {
  return cltare_access(row, at, 0, bytes, address + index * pitch);
}

// A generic pointer counts only where it points to global memory.
#ifdef __has_builtin
#if __has_builtin(to_global)
#define CLTARE_IS_GLOBAL(address) (to_global((char*)(address)) != 0)
#endif
#endif
#ifndef CLTARE_IS_GLOBAL
#define CLTARE_IS_GLOBAL(address) 0
#endif

size_t cltare_generic_access(global ulong* row, uint at, uint offset, uint bytes, size_t address) {
  return cltare_access(CLTARE_IS_GLOBAL(address) ? row : 0, at, offset, bytes, address);
}

size_t cltare_generic_indexed(global ulong* row, uint at, uint pitch, uint bytes, size_t index,
                              size_t address) {
  return cltare_indexed(CLTARE_IS_GLOBAL(address) ? row : 0, at, pitch, bytes, index, address);
}

// A pixel has no address, so its coordinates stand for one, with 20 bits each.
#define CLTARE_PIXEL(type, x, y, z)                                                                       \
  type cltare_pixel_##type(global ulong* row, uint at, type p) {                                          \
    cltare_note(row, at,                                                                                  \
                ((ulong)max((int)(z), 0) << 40) + ((ulong)max((int)(y), 0) << 20) + max((int)(x), 0), 1); \
    return p;                                                                                             \
  }
CLTARE_PIXEL(int, p, 0, 0)
CLTARE_PIXEL(float, p, 0, 0)
CLTARE_PIXEL(int2, p.s0, p.s1, 0)
CLTARE_PIXEL(float2, p.s0, p.s1, 0)
CLTARE_PIXEL(int4, p.s0, p.s1, p.s2)
CLTARE_PIXEL(float4, p.s0, p.s1, p.s2)
