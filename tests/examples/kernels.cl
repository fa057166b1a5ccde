// The kernels that the examples launch but don't show. Their arithmetic is exact, so results can be compared.

kernel void update(global float* x) {
  x[get_global_id(0)] = 3 * x[get_global_id(0)] + 1;
}

kernel void scale(global float* x) {
  x[get_global_id(0)] *= 2;
}

kernel void add(global float* x, global const float* y) {
  x[get_global_id(0)] += y[get_global_id(0)];
}

kernel void scale_add(global float* x, global const float* y) {
  x[get_global_id(0)] = 2 * x[get_global_id(0)] + y[get_global_id(0)];
}

// Each element falls to its goal and stays there. The last has the furthest to go, so it gives the error.
kernel void settle(global float* x, global float* error) {
  const size_t i = get_global_id(0);
  const float goal = i % 2;
  x[i] = x[i] - 40 > goal ? x[i] - 40 : goal;
  if (i == get_global_size(0) - 1) *error = x[i] - goal;
}
