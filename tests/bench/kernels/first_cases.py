"""The kernels with which the rules were developed."""
from case import case

CASES = [
    case("outer-product", (2048, 2048), (64, 1), """
  float scale = in[x] + in[y];
  out[x * n + y] += scale;  // guilty
""", """
  float scale = in[y] + in[x];
  out[y * n + x] += scale;
"""),
    case("particles", (1 << 21,), (128,), """
  float speed = in[8 * x + 3];  // guilty
  out[x] += 0.5f * speed;
""", """
  float speed = in[x];
  out[x] += 0.5f * speed;
"""),
    case("row-sums", (65536,), (128,), """
  float sum = 0;
  for (int j = 0; j < 256; j++)
    sum += in[x * 256 + j];  // guilty
  out[x] = sum;
""", """
  float sum = 0;
  for (int j = 0; j < 256; j++)
    sum += in[j * 65536 + x];
  out[x] = sum;
"""),
    case("column-sums", (32768,), (128,), """
  float sum = 0;
  for (int j = 0; j < 512; j++)
    sum += in[j * 32768 + x];  // guilty
  out[x] = sum;
""", """
  float sum = 0;
  for (int j = 0; j < 512; j++)
    sum += in[x * 512 + j];
  out[x] = sum;
"""),
    case("gather", (1 << 22,), (256,), """
  int from = order[x];
  float value = in[4 * from];  // guilty
  out[x] = 2 * value;
""", """
  int from = x + (order[x] < 0);
  float value = in[from];
  out[x] = 2 * value;
"""),
    case("transpose", (4096, 4096), (32, 8), """
  float value = in[y * n + x];
  out[x * n + y] = value;  // guilty
""", """
  local float tile[16][17];
  int i = get_local_id(0), j = get_local_id(1);
  tile[j][i] = in[y * n + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(x - i + j) * n + y - j + i] = tile[i][j];
""", fix_local=(16, 16)),
    case("square-by-pow", (1 << 21,), (256,), """
  float a = in[x], b = in[x + 7];
  float c = pow(a, 2.0f) + pow(b, 3.0f) + pow(a + b, 4.0f);  // guilty
  out[x] = c;
""", """
  float a = in[x], b = in[x + 7], s = (a + b) * (a + b);
  float c = a * a + b * b * b + s * s;
  out[x] = c;
"""),
    case("repeated-sine", (1 << 18,), (256,), """
  float sum = 0, v = in[x];
  for (int j = 0; j < 32; j++) {
    float wave = sin(j * 0.1f + v);  // guilty
    sum += wave * v;
  }
  out[x] = sum;
""", """
  float sum = 0, v = in[x], s = sin(v), c = cos(v);
  for (int j = 0; j < 32; j++) {
    sum += s * v;
    float next = s * 0.99500417f + c * 0.09983342f;
    c = c * 0.99500417f - s * 0.09983342f;
    s = next;
  }
  out[x] = sum;
"""),
    case("double-constants", (1 << 20,), (256,), """
  float v = in[x];
  for (int j = 0; j < 32; j++)
    v = v * 0.75 + 0.125 * v * v + 0.1;  // guilty
  out[x] = v;
""", """
  float v = in[x];
  for (int j = 0; j < 32; j++)
    v = v * 0.75f + 0.125f * v * v + 0.1f;
  out[x] = v;
"""),
    case("count-above", (1 << 22,), (256,), """
  float v = in[x];
  if (v > 0.25f)
    atomic_add((global int*)out, 1 + (v > 0.5f));  // guilty
""", """
  int count = 0;
  for (int j = 0; j < 4; j++) {
    float4 v = vload4(4 * x + j, in);
    int4 above = -(v > 0.25f) - (v > 0.5f);
    count += above.x + above.y + above.z + above.w;
  }
  atomic_add((global int*)out, count);
""", (1 << 18,)),
    case("histogram", (1 << 22,), (256,), """
  int bin = order[x] & 63;
  atomic_inc((global int*)out + bin);  // guilty
""", """
  local int bins[64];
  int i = get_local_id(0);
  if (i < 64) bins[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = 0; j < 16; j++) atomic_inc(bins + (order[(x - i) * 16 + j * 256 + i] & 63));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < 64) atomic_add((global int*)out + i, bins[i]);
""", (1 << 18,)),
    case("tile-columns", (1 << 18,), (32,), """
  local float tile[32][32];
  int i = get_local_id(0);
  for (int j = 0; j < 32; j++) tile[j][i] = in[x + j];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int j = 0; j < 32; j++)
    sum += tile[i][(j + n) & 31] * j;  // guilty
  out[x] = sum;
""", """
  local float tile[32][33];
  int i = get_local_id(0);
  for (int j = 0; j < 32; j++) tile[j][i] = in[x + j];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int j = 0; j < 32; j++)
    sum += tile[i][(j + n) & 31] * j;
  out[x] = sum;
"""),
    case("grid-too-large", (8192, 8192), (32, 8), """
  int side = n / 8;
  if (x >= side || y >= side) return;  // guilty
  out[y * side + x] = in[y * side + x] + 1;
""", """
  int side = n / 8;
  if (x >= side || y >= side) return;
  out[y * side + x] = in[y * side + x] + 1;
""", (512, 512)),
    case("saxpy", (1 << 24,), (256,), """
  out[x] += 3 * in[x];
"""),
    case("stencil", (4096, 4094), (128, 2), """
  int at = (y + 1) * n + x;
  out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
"""),
    case("whole-structs", (1 << 22,), (256,), """
  out[x] = in[3 * x] * in[3 * x] + in[3 * x + 1] * in[3 * x + 1] + in[3 * x + 2] * in[3 * x + 2];
"""),
    case("small-table", (1 << 22,), (256,), """
  out[x] = in[order[x] & 255];
"""),
    case("polynomial", (1 << 18,), (256,), """
  float4 v = vload4(x, in), a = v, b = v + 1;
  for (int j = 0; j < 128; j++) {
    a = mad(a, v, 0.5f);
    b = mad(b, v, 0.25f);
  }
  vstore4(a + b, x, out);
"""),
    case("tree-sum", (1 << 22,), (256,), """
  local float sums[256];
  int i = get_local_id(0);
  float4 v = vload4(x, in);
  sums[i] = v.x + v.y + v.z + v.w;
  for (int step = 128; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step) sums[i] += sums[i + step];
  }
  if (i == 0) out[get_group_id(0)] = sums[0];
"""),
]
