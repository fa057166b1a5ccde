"""The kernels that were written after the rules, without seeing them."""
from case import case

CASES = [
    # One work-item sums one row, so neighbours read 16 KB apart. The fix gives each row a group.
    case("row-energy", (4096,), (64,), """
  float mean = in[n * n + x];
  float energy = 0.0f;
  for (int c = 0; c < n; c++) {
    float v = in[x * n + c];  // guilty
    float d = v - mean;
    energy += d * d;
  }
  out[x] = energy / n;
""", """
  local float part[64];
  int row = get_group_id(0), l = get_local_id(0);
  float mean = in[n * n + row];
  float energy = 0.0f;
  for (int c = l; c < n; c += 64) {
    float d = in[row * n + c] - mean;
    energy += d * d;
  }
  part[l] = energy;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l == 0) {
    for (int i = 1; i < 64; i++) energy += part[i];
    out[row] = energy / n;
  }
""", fix_size=(4096 * 64,)),
    # The first dimension runs down the columns of a row-major picture.
    case("vignette-swapped-axes", (2048, 4096), (64, 1), """
  int row = x, col = y;
  float u = (col - 2048) * (1.0f / 2048), v = (row - 1024) * (1.0f / 2048);
  float gain = 1.0f - 0.4f * (u * u + v * v);
  float pixel = in[row * n + col];  // guilty
  pixel = clamp(pixel * gain, 0.0f, 1.0f);
  out[row * n + col] = pixel;  // guilty
""", """
  int row = y, col = x;
  float u = (col - 2048) * (1.0f / 2048), v = (row - 1024) * (1.0f / 2048);
  float gain = 1.0f - 0.4f * (u * u + v * v);
  float pixel = in[row * n + col];
  pixel = clamp(pixel * gain, 0.0f, 1.0f);
  out[row * n + col] = pixel;
""", fix_size=(4096, 2048)),
    # Two fields of a record of eight floats are used. The fix keeps each field in an array of its own.
    case("particle-records", (1 << 21,), (256,), """
  const float dt = 0.01f;
  float height = in[8 * x + 2];  // guilty
  float speed = in[8 * x + 5];  // guilty
  speed -= 9.81f * dt;
  height = fmax(height + speed * dt, 0.0f);
  out[8 * x + 2] = height;  // guilty
  out[8 * x + 5] = speed;  // guilty
""", """
  const float dt = 0.01f;
  int count = get_global_size(0);
  float height = in[2 * count + x];
  float speed = in[5 * count + x];
  speed -= 9.81f * dt;
  height = fmax(height + speed * dt, 0.0f);
  out[2 * count + x] = height;
  out[5 * count + x] = speed;
"""),
    # Cells are visited in a shuffled order, though each is independent. The fix visits them as they lie.
    case("shuffled-cells", (1 << 22,), (256,), """
  int cell = order[x];
  float rate = 1.0f / n;
  float density = in[cell];  // guilty
  float growth = rate * density * (1.0f - density);
  out[cell] = density + growth;  // guilty
""", """
  int cell = x;
  float rate = 1.0f / n;
  float density = in[cell];
  float growth = rate * density * (1.0f - density);
  out[cell] = density + growth;
"""),
    # The group's leader filters the whole tile while the others wait.
    case("leader-filters-tile", (1 << 20,), (128,), """
  local float tile[160];
  int l = get_local_id(0);
  tile[l] = in[x];
  if (l < 32) tile[128 + l] = in[x + 128];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l == 0) {  // guilty
    for (int i = 0; i < 128; i++) {  // guilty
      float sum = 0.0f;
      for (int t = 0; t < 32; t++) sum += tile[i + t] * (32 - t);  // guilty
      out[x + i] = sum * (1.0f / 528);
    }
  }
""", """
  local float tile[160];
  int l = get_local_id(0);
  tile[l] = in[x];
  if (l < 32) tile[128 + l] = in[x + 128];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0.0f;
  for (int t = 0; t < 32; t++) sum += tile[l + t] * (32 - t);
  out[x] = sum * (1.0f / 528);
"""),
    # Each pixel goes straight to one of 16 global bins.
    case("brightness-histogram", (1 << 22,), (256,), """
  global int* bins = (global int*)out;
  float r = in[x], g = in[x + (1 << 22)], b = in[x + (2 << 22)];
  float luma = 0.299f * r + 0.587f * g + 0.114f * b;
  int bin = min((int)(luma * 16.0f), 15);
  atomic_inc(&bins[bin]);  // guilty
""", """
  local int mine[16];
  global int* bins = (global int*)out;
  int l = get_local_id(0);
  if (l < 16) mine[l] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  float r = in[x], g = in[x + (1 << 22)], b = in[x + (2 << 22)];
  float luma = 0.299f * r + 0.587f * g + 0.114f * b;
  atomic_inc(&mine[min((int)(luma * 16.0f), 15)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l < 16) atomic_add(&bins[l], mine[l]);
"""),
    # A tile times its own transpose: the second operand is read down a column of 32 floats, all in one bank.
    case("tile-gram-matrix", (2048, 512), (32, 8), """
  local float tile[32][32];
  int lx = get_local_id(0), ly = get_local_id(1);
  int top = get_group_id(1) * 32;
  for (int r = ly; r < 32; r += 8) tile[r][lx] = in[(top + r) * n + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int r = ly; r < 32; r += 8) {
    float sum = 0.0f;
    for (int k = 0; k < 32; k++)
      sum += tile[r][k] * tile[lx][k];  // guilty
    out[(top + r) * n + x] = sum;
  }
""", """
  local float tile[32][33];
  int lx = get_local_id(0), ly = get_local_id(1);
  int top = get_group_id(1) * 32;
  for (int r = ly; r < 32; r += 8) tile[r][lx] = in[(top + r) * n + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int r = ly; r < 32; r += 8) {
    float sum = 0.0f;
    for (int k = 0; k < 32; k++)
      sum += tile[r][k] * tile[lx][k];
    out[(top + r) * n + x] = sum;
  }
"""),
    # Whole powers by pow().
    case("lennard-jones-pow", (1 << 16,), (128,), """
  float here = in[x];
  float energy = 0.0f;
  for (int j = 1; j <= 12; j++) {
    float gap = 1.0f + fabs(in[x + j] - here);
    float s = 0.9f / gap;
    energy += pow(s, 12.0f) - pow(s, 6.0f);  // guilty
  }
  out[x] = 4.0f * energy;
""", """
  float here = in[x];
  float energy = 0.0f;
  for (int j = 1; j <= 12; j++) {
    float gap = 1.0f + fabs(in[x + j] - here);
    float s = 0.9f / gap;
    float s3 = s * s * s, s6 = s3 * s3;
    energy += s6 * s6 - s6;
  }
  out[x] = 4.0f * energy;
"""),
    # Constants without an f take the steps, their division and their root to double precision.
    case("drag-double-literals", (1 << 19,), (256,), """
  float speed = in[x];
  float mass = 1.0f + in[x + n];
  float way = 0.0f;
  for (int step = 0; step < 24; step++) {
    float drag = 0.47 * speed * sqrt(1.0 + speed * speed) / (mass + 0.1 * step);  // guilty
    speed += 0.01f * (9.81f - drag);
    way += 0.01f * speed;
  }
  out[x] = way;
""", """
  float speed = in[x];
  float mass = 1.0f + in[x + n];
  float way = 0.0f;
  for (int step = 0; step < 24; step++) {
    float drag = 0.47f * speed * sqrt(1.0f + speed * speed) / (mass + 0.1f * step);
    speed += 0.01f * (9.81f - drag);
    way += 0.01f * speed;
  }
  out[x] = way;
"""),
    case("heat-step", (4096, 2048), (64, 4), """
  int left = max(x - 1, 0), right = min(x + 1, n - 1);
  int up = max(y - 1, 0), down = min(y + 1, 2047);
  float centre = in[y * n + x];
  float around = in[y * n + left] + in[y * n + right] + in[up * n + x] + in[down * n + x];
  out[y * n + x] = centre + 0.2f * (around - 4.0f * centre);
"""),
    case("blend-rgba", (1 << 21,), (256,), """
  global const float4* pixels = (global const float4*)in;
  float4 front = pixels[x];
  float4 back = pixels[x + (1 << 21)];
  float4 mixed = front * front.w + back * (1.0f - front.w);
  ((global float4*)out)[x] = mixed;
"""),
    case("grid-stride-dot", (1 << 18,), (256,), """
  local float part[256];
  int l = get_local_id(0);
  float sum = 0.0f;
  for (int i = x; i < (1 << 23); i += get_global_size(0)) sum += in[i] * in[i + (1 << 23)];
  part[l] = sum;
  for (int width = 128; width > 0; width >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < width) part[l] += part[l + width];
  }
  if (l == 0) out[get_group_id(0)] = part[0];
"""),
    case("nearest-centre", (1 << 21,), (256,), """
  float px = in[x], py = in[x + (1 << 21)];
  float best = MAXFLOAT;
  for (int c = 0; c < 32; c++) {
    float dx = px - in[n * n + 2 * c], dy = py - in[n * n + 2 * c + 1];
    best = fmin(best, dx * dx + dy * dy);
  }
  out[x] = best;
"""),
]
