"""Programs that use PyOpenCL. Each has its fault for the argument 0, and the fix for 1."""
import os
import sys
import time

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

device = cl.get_platforms()[int(os.environ.get("CLIENT_PLATFORM", "0"))].get_devices()[0]
context = cl.Context([device])
queue = cl.CommandQueue(context)
program = cl.Program(context, """
kernel void churn(global float* x, int turns) {
  float value = x[get_global_id(0)];
  for (int turn = 0; turn < turns; ++turn) value = value * 0.999f + 0.25f;
  x[get_global_id(0)] = value;
}
kernel void blend(global float* x, global const float* y) { x[get_global_id(0)] += y[get_global_id(0)]; }
""").build()
churn, blend = program.churn, program.blend
width = device.max_compute_units * 2048
state = cla.zeros(queue, width, np.float32)


def work(milliseconds, kernel=churn):
    turns = milliseconds * (100_000 if device.type & cl.device_type.GPU else 300)
    return kernel(queue, (width,), (64,), state.data, np.int32(turns))


def kernel_lookup(is_fixed):
    for _ in range(1500):
        work(0.05, churn if is_fixed else program.churn)


def mask_upload(is_fixed):
    mask = np.ones(3_000_000, np.float32)
    on_device = cla.to_device(queue, mask)
    for _ in range(150):
        if not is_fixed:
            on_device.set(mask)
        blend(queue, (width,), (64,), state.data, on_device.data)
        work(1)


def through_numpy(is_fixed):
    field = cla.zeros(queue, 2_500_000, np.float32)
    for _ in range(100):
        blend(queue, (width,), (64,), field.data, state.data)
        work(1)
        if not is_fixed:
            field.set(field.get())


def progress_nap(is_fixed):
    for _ in range(40):
        work(4).wait()
        if not is_fixed:
            time.sleep(0.01)


def element_by_element(is_fixed):
    values = np.empty(2048, np.float32)
    for _ in range(6):
        work(5)
        if is_fixed:
            cl.enqueue_copy(queue, values, state.data)
            continue
        for index in range(values.size):
            cl.enqueue_copy(queue, values[index:index + 1], state.data, src_offset=4 * index)


def batches(is_fixed):
    for _ in range(20):
        for _ in range(10):
            work(2)
        state[:64].get()


start = time.perf_counter()
globals()[sys.argv[1].replace("-", "_")](sys.argv[2] == "1")
checksum = state[:64].get().sum()
print(f"{time.perf_counter() - start:.6f} {checksum:.6g}")
