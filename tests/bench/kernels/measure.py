#!/usr/bin/env python3
"""Holds what `cltare inspect` says of a kernel against what its fix gains, on the first OpenCL device.

With --nsight it compares the sectors for each request with Nsight Compute's, on the same kernels as CUDA.
"""
import argparse
import concurrent.futures
import csv
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile

import first_cases
import later_cases
from case import FLOATS, INDEXES, Case, Version

CASES = {one.name: one for one in first_cases.CASES + later_cases.CASES}
CLTARE = pathlib.Path(__file__).resolve().parents[3] / "build" / "bin" / "cltare"
LEAST_GAIN = 1.5
AS_CUDA = f"""#include <algorithm>
#include <numeric>
#include <random>
#include <vector>
#define barrier(fence) __syncthreads()
#define atomic_add atomicAdd
#define atomic_inc(at) atomicAdd(at, 1)
#define clamp(v, low, high) fminf(fmaxf(v, low), high)
#define get_global_size(d) (d ? gridDim.y * blockDim.y : gridDim.x * blockDim.x)
#define get_local_id(d) (d ? threadIdx.y : threadIdx.x)
#define get_group_id(d) (d ? blockIdx.y : blockIdx.x)
#define get_global_id(d) (get_group_id(d) * (d ? blockDim.y : blockDim.x) + get_local_id(d))
KERNEL
int main() {{
  std::vector<float> values({FLOATS}, 0.5f);
  std::vector<int> shuffled({INDEXES});
  std::iota(shuffled.begin(), shuffled.end(), 0);
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937());
  float *out, *in;
  int* order;
  cudaMalloc(&out, 4 * {FLOATS}), cudaMalloc(&in, 4 * {FLOATS}), cudaMalloc(&order, 4 * {INDEXES});
  cudaMemcpy(in, values.data(), 4 * {FLOATS}, cudaMemcpyDefault);
  cudaMemcpy(order, shuffled.data(), 4 * {INDEXES}, cudaMemcpyDefault);
  work<<<dim3(GROUPS), dim3(SIDES)>>>(out, in, order, 4096);
  return cudaDeviceSynchronize();
}}
"""


def output_of(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def times_of(versions: list[Version], launches: int) -> list[float]:
    """Runs them in turns, and gives the median of each."""
    import numpy
    import pyopencl as cl
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    random = numpy.random.default_rng(1)
    arrays = [numpy.zeros(FLOATS, "f"), numpy.resize(1 - random.random(10007, "f"), FLOATS),
              random.permutation(INDEXES).astype("i")]
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=one) for one in arrays]
    kernels = [cl.Program(context, one.source()).build().work for one in versions]
    events = [[kernel(queue, one.size, one.local, *buffers, numpy.int32(4096)) for kernel, one in zip(kernels, versions)]
              for _ in range(launches)]
    queue.finish()
    return [statistics.median(one.profile.end - one.profile.start for one in column) for column in zip(*events)]


def capture(case: Case, folder: pathlib.Path) -> None:
    output_of(CLTARE, "capture", "--kernel", "work", "-o", folder / f"{case.name}.capture.cltare", "--",
              sys.executable, __file__, "--launch", case.name)


def inspect(case: Case, folder: pathlib.Path, seconds: float) -> None:
    output_of(CLTARE, "inspect", folder / f"{case.name}.capture.cltare", "--seconds", seconds, "-o",
              folder / f"{case.name}.cltare")
    times = times_of([case.first, case.fix], 5) if case.fix else [1, 1]
    (folder / f"{case.name}.json").write_text(json.dumps(times[0] / times[1]))


def report_of(case: Case, folder: pathlib.Path) -> dict:
    return json.loads(output_of(CLTARE, "report", "--json", folder / f"{case.name}.cltare"))


def judge(case: Case, folder: pathlib.Path) -> bool | None:
    """Prints a row. None where the fix gains too little on this device."""
    report, gain = report_of(case, folder), json.loads((folder / f"{case.name}.json").read_text())
    findings = [one for one in report["findings"] if one["id"] != "unused-device"]
    if case.fix:
        is_right = bool(findings) and findings[0]["site"]["line"] in case.guilty_lines() if gain >= LEAST_GAIN else None
    else:
        # A change that was measured to gain is true, but no line may be blamed on counts alone.
        is_right = all(one["basis"] == "measured" for one in findings)
    said = ", ".join(f"{one['id']} at {one['site']['line']} ({one['basis']})" for one in findings)
    print(f"{case.name:18}{report['time_ns'] / 1e6:9.3f} ms {f'{gain:.1f}×' if case.fix else 'healthy':>8} ",
          f"{report['limit'] or 'not counted':16}{report['limit_share'] or 0:5.0%} ", said,
          " WRONG" if is_right is False else "", flush=True)
    return is_right


def build_as_cuda(case: Case, folder: pathlib.Path) -> bool:
    """False for one that uses more of OpenCL C than those macros give."""
    sides = case.first.local
    groups = [whole // side for whole, side in zip(case.first.size, sides)]
    kernel = case.first.source().replace("global ", "").replace("kernel ", "__global__ ").replace("local ", "__shared__ ")
    source = AS_CUDA.replace("KERNEL", kernel).replace("GROUPS", ", ".join(map(str, groups)))
    (folder / f"{case.name}.cu").write_text(source.replace("SIDES", ", ".join(map(str, sides))))
    return subprocess.run(["nvcc", "-arch=native", f"{case.name}.cu", "-o", case.name], cwd=folder,
                          capture_output=True).returncode == 0


def compare_with_nsight(case: Case, folder: pathlib.Path) -> float:
    """Prints a row, and gives the larger error of the reads' and the writes'."""
    metric = "l1tex__t_{}_pipe_lsu_mem_global_op_{}.sum"
    names = [metric.format(unit, kind) for unit in ("sectors", "requests") for kind in ("ld", "st")]
    table = output_of("ncu", "--csv", "--clock-control", "none", "--metrics", ",".join(names), folder / case.name)
    rows = csv.DictReader(line for line in table.splitlines() if line.startswith('"'))
    counters = {row["Metric Name"]: float(row["Metric Value"].replace(",", "")) for row in rows}
    accesses = [one for line in report_of(case, folder)["lines"] for one in line["accesses"] if one["space"] == "global"]
    pairs = []
    for kind, word in (("ld", "read"), ("st", "write")):
        own = [one for one in accesses if word in one["kind"]]
        if own:
            sectors = sum(one["requests"] * one["sectors_per_request"] for one in own)
            pairs.append((sectors / sum(one["requests"] for one in own),
                          counters[metric.format("sectors", kind)] / counters[metric.format("requests", kind)]))
    print(f"{case.name:18}", *(f"{ours:6.2f} against {theirs:5.2f}" for ours, theirs in pairs), flush=True)
    return max(abs(ours / theirs - 1) for ours, theirs in pairs)


def main(scratch: str) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=CASES, help="the kernels to run, instead of all")
    parser.add_argument("--seconds", type=float, default=20, help="for each inspection")
    parser.add_argument("--keep", type=pathlib.Path, default=scratch, help="keep results there, and reuse those that it has")
    parser.add_argument("--nsight", action="store_true")
    parser.add_argument("--launch", action="store_true", help="only launch the kernel, for its capture")
    arguments = parser.parse_args()
    cases, folder = [CASES[name] for name in arguments.names], arguments.keep.resolve()
    if arguments.launch:
        times_of([cases[0].first], 1)
        return
    folder.mkdir(exist_ok=True)
    new = [one for one in cases if not (folder / f"{one.name}.json").exists()]
    with concurrent.futures.ThreadPoolExecutor() as pool:
        list(pool.map(lambda one: capture(one, folder), new))
        built = list(pool.map(lambda one: arguments.nsight and build_as_cuda(one, folder), cases))
    marks = []
    for one in cases:
        if one in new:
            inspect(one, folder, arguments.seconds)
        marks.append((one.fix is not None, judge(one, folder)))
    for is_slow, words in ((True, "The top finding names a guilty line"), (False, "Healthy, with no line blamed")):
        counted = [mark for slow, mark in marks if slow == is_slow and mark is not None]
        print(f"{words}: {sum(counted)} of {len(counted)}")
    errors = [compare_with_nsight(one, folder) for one, is_built in zip(cases, built) if is_built]
    if errors:
        print(f"Within 10% of Nsight Compute: {sum(error <= 0.1 for error in errors)} of {len(errors)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary)
