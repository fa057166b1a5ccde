// One step of waves on a pond. `before` is overwritten with the next heights.
kernel void ripple(global const float* now, global float* before, int side) {
  const int row = get_global_id(0) + 1;
  const int column = get_global_id(1) + 1;
  const int at = row * side + column;
  const float around = now[at - 1] + now[at + 1] + now[at - side] + now[at + side];
  before[at] = around / 2 - before[at];
}
