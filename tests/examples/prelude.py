"""What the examples in Python may use. The arguments are the text of kernels.cl, and a file for each side to run.

A side's result is a checksum of the arrays x and y, and of all that it gave to use().
"""
import pathlib
import sys
import time  # noqa: F401
import zlib

import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.tools  # noqa: F401

rows, columns, n, steps = 10, 100, 1000, 3  # n is not a multiple of the examples' groups.
source = "kernel void update(global float* x) { x[get_global_id(0)] += 1; }"
device = cl.get_platforms()[0].get_devices()[0]
context = cl.Context([device])
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
program = cl.Program(context, sys.argv[1]).build()
update = program.update


def use(values: np.ndarray) -> None:
    global checksum
    checksum = zlib.crc32(values.tobytes(), checksum)


def count_from(first: int, count: int = n) -> np.ndarray:
    return np.arange(first, first + count, dtype=np.float32)


def fill(values: np.ndarray) -> None:
    values[:] = count_from(4000)


def new_row(number: int) -> np.ndarray:
    return count_from(5000 + 7 * number, columns)


def prepare_next_batch() -> None:
    use(count_from(4000))


def process(buffer: cl.MemoryObjectHolder) -> None:
    program.scale_add(queue, (n,), None, x.data, buffer)


def run_step(scratch: cl.array.Array) -> None:
    cl.enqueue_copy(queue, scratch.data, x.data)
    process(scratch.data)


for name in sys.argv[2:]:
    x, y = (cl.array.to_device(queue, count_from(first)) for first in (1, 2000))
    host = count_from(3000)
    checksum = 0
    names = dict(globals())
    exec(compile(pathlib.Path(name).read_text(), name, "exec"), names)
    use(names["x"].get())
    use(names["y"].get())
    print(name, checksum)
