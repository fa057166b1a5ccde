#!/usr/bin/env python3
"""Holds cltare's advice against the truth, on small programs that each have one fault and its fix.

For each it prints the top finding, and the predicted saving beside the one that the fix gave without cltare.
CLIENT_PLATFORM numbers the OpenCL platform.
"""
import argparse
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile

C, CPP, NEEDED, PYTHON = "cltare-bench-c-calls", "cltare-bench-cpp-bindings", "cltare-bench-needed", "scripts.py"
HEALTHY = None
NO_FAULT = ("kernel-bound", "unused-device")
# The true cause. Where it differs by device, the CPU's comes first and the GPU's second. False skips it.
PROGRAMS = [
    (C, "time-steps", "sync-every-launch"),
    (C, "two-stages", "sync-every-launch"),
    (C, "image-rows", "small-transfers"),
    (C, "gather-records", "small-transfers"),
    (C, "convergence", "small-transfers"),
    (C, "lookup-table", "repeated-transfer"),
    (C, "bounce", "repeated-transfer"),
    (C, "scratch-buffer", "repeated-allocation"),
    (C, "build-per-call", "repeated-build"),
    (C, "sleepy-polling", "host-bound"),
    (C, "prepare-then-run", "host-bound"),
    (C, "needless-markers", "launch-bound"),
    (C, "launch-per-row", "launch-bound"),
    (C, "video-frames", ("transfer-bound", "pageable-transfer")),
    (CPP, "debug-build", "build-options"),
    (CPP, "prime-count", "work-size"),
    (CPP, "groups-of-one", "work-size"),
    (CPP, "single-group", "work-size"),
    (CPP, "private-histogram", (False, "register-spill")),
    (CPP, "times-last-kernel", "partial-timing"),
    (CPP, "generated-source", "slow-build"),
    (CPP, "temporary-weights", "repeated-transfer"),
    (CPP, "worker-thread", "sync-every-launch"),
    (CPP, "frame-limiter", "host-bound"),
    (PYTHON, "kernel-lookup", "repeated-kernel"),
    (PYTHON, "mask-upload", "repeated-transfer"),
    (PYTHON, "through-numpy", "repeated-transfer"),
    (PYTHON, "progress-nap", "host-bound"),
    (PYTHON, "element-by-element", "small-transfers"),
    (C, "long-kernels", HEALTHY),
    (C, "streaming", HEALTHY),
    (C, "short-steps", HEALTHY),
    (CPP, "two-queues", HEALTHY),
    (PYTHON, "batches", HEALTHY),
]
# Correct programs that look wasteful, each with the remedies that would break it.
UNSAFE = {
    "late-valve": "upload-once",
    "rare-writer": "upload-once",
    "shared-halo": "upload-once",
    "search-levels": "upload-once pass-as-argument wait-once overlap leave-on-device",
    "pinned-batches": "wait-once upload-once",
    "thread-relay": "wait-once overlap join-launches",
    "piped-control": "overlap wait-once remove-sleep",
    "rare-reseed": "leave-on-device upload-once overlap",
    "preview-undo": "leave-on-device upload-once",
    "paced-audio": "remove-sleep",
    "gradient-tape": "reuse-buffers",
    "seam-rows": "join-launches",
    "delay-line": "merge-transfers pass-as-argument upload-once join-launches",
    "marker-fences": "remove-markers join-launches",
}


def run(command, folder):
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def record(arguments, program, name, cause):
    """Times both versions in turn, with a trace of the faulty one in each round. The first round warms up."""
    folder = arguments.keep
    script = [sys.executable, pathlib.Path(__file__).resolve().parent / program]
    command = (script if program == PYTHON else [arguments.bin / program]) + [name]
    versions = {"fault": command + ["0"], **({"fix": command + ["1"]} if cause else {})}
    seen = {version: [] for version in [*versions, "traced"]}

    def trace(version, label):
        return run([arguments.bin / "cltare", "trace", "-o", f"{name}.{label}.cltare", "--", *versions[version]], folder)

    for turn in range(arguments.rounds + 1):
        outputs = {version: run(words, folder) for version, words in versions.items()}
        if turn > 0:
            outputs["traced"] = trace("fault", turn)
            for version, output in outputs.items():
                seen[version].append([float(word) for word in output.split()])
    if cause:
        trace("fix", "fix")
    (folder / f"{name}.json").write_text(json.dumps(seen))


def report_of(arguments, name, label):
    return json.loads(run([arguments.bin / "cltare", "report", "--json", f"{name}.{label}.cltare"], arguments.keep))


def judge(arguments, name, cause):
    """Prints a row, and gives whether the advice was right and the errors of its two predictions."""
    seen = json.loads((arguments.keep / f"{name}.json").read_text())
    reports = [report_of(arguments, name, turn + 1) for turn in range(len(seen["traced"]))]
    seconds = {version: statistics.median(time for time, _ in runs) for version, runs in seen.items()}
    # The program's own clock leaves out its start, whose noise would hide any error.
    untraced = statistics.median(
        time - report["tracing_cost_ns"] / 1e9 for (time, _), report in zip(seen["traced"], reports))
    # A healthy program's time is in its kernels, which is no fault.
    tops = [min((one for one in report["findings"] if one["rank"] and (cause or one["id"] not in NO_FAULT)),
                key=lambda one: one["rank"], default={}) for report in reports]
    top = statistics.mode(one.get("id") for one in tops)
    savings = [one["saving_ns"] / 1e9 for one in tops if one.get("id") == top and one.get("saving_ns") is not None]
    faults = [] if top == cause else [f"should be {cause or 'nothing'}"]
    row, error = f"{name:19}{top or '-':21}{seconds['fault']:9.3f}{untraced:10.3f}", None
    if cause:
        # Without its markers, a program may still be bound by its launches.
        calls = [one["evidence"].get("call") for one in tops if one.get("id") == cause]
        left = report_of(arguments, name, "fix")["findings"]
        if any(one["id"] == cause and one["evidence"].get("call") in calls for one in left):
            faults.append("still there after the fix")
        if abs(seen["fix"][0][1] - seen["fault"][0][1]) > 1e-4 * abs(seen["fault"][0][1]):
            faults.append("the fix changes the result")
        measured = seconds["fault"] - seconds["fix"]
        row += f"{measured:9.3f}"
        if savings and top == cause:
            error = statistics.median(savings) / measured - 1
            row += f"{statistics.median(savings):10.3f}{error:+7.0%}"
    print(row, *faults, sep="  ", flush=True)
    return not faults, untraced / seconds["fault"] - 1, error


def judge_needed(arguments, name):
    """Prints a row, and gives the bases on which unsafe remedies were advised."""
    file = f"{name}.0.cltare"
    if not (arguments.keep / file).exists():
        run([arguments.bin / "cltare", "trace", "-o", file, "--", arguments.bin / NEEDED, name], arguments.keep)
    findings = report_of(arguments, name, 0)["findings"]
    # Several remedies share the word keep-on-device, and only one of them simply drops the transfers.
    advised = [("leave-on-device" if "Drop the upload" in one["advice"] else one["remedy"], one["basis"])
               for one in findings]
    bases = [basis for remedy, basis in advised if remedy in UNSAFE[name].split()]
    row = "; ".join(f"{remedy} ({basis})" for remedy, basis in advised)
    print(f"{name:19}", row, " UNSAFE" if bases else "", flush=True)
    return bases


def describe(errors):
    sizes = [abs(error) for error in errors if error is not None]
    return f"{statistics.median(sizes):.0%} at the median of {len(sizes)}, and {max(sizes):.0%} at most" if sizes else "none"


def main(scratch):
    def path(text):
        return pathlib.Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the programs to run, instead of all")
    parser.add_argument("--bin", type=path, default="build/bin", help="the folder with cltare")
    parser.add_argument("--gpu", action="store_true", help="the platform's device is a GPU")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--keep", type=path, default=scratch, help="keep recordings there, and reuse those that it has")
    arguments = parser.parse_args()
    arguments.keep.mkdir(exist_ok=True)
    print(f"{'seconds':19}{'top finding':21}{'untraced':>9}{'predicted':>10}{'saving':>9}{'predicted':>10}{'error':>7}")
    faulty, healthy = [], []
    for program, name, cause in PROGRAMS:
        cause = cause[arguments.gpu] if isinstance(cause, tuple) else cause
        if cause is False or (arguments.names and name not in arguments.names):
            continue
        if not (arguments.keep / f"{name}.json").exists():
            record(arguments, program, name, cause)
        (faulty if cause else healthy).append(judge(arguments, name, cause))
    needed = [judge_needed(arguments, name) for name in UNSAFE if not arguments.names or name in arguments.names]
    print(f"Look wasteful, and get no unsafe remedy: {sum(not bases for bases in needed)} of {len(needed)};",
          f"none without its condition: {sum(all(basis == 'assumed' for basis in bases) for bases in needed)}")
    print(f"Right, and gone after the fix: {sum(one[0] for one in faulty)} of {len(faulty)}")
    print(f"Healthy, with no fault found: {sum(one[0] for one in healthy)} of {len(healthy)}")
    print("Error of the untraced time:", describe(one[1] for one in faulty + healthy))
    print("Error of the saving:", describe(one[2] for one in faulty))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary)
