#!/usr/bin/env python3
"""Counts the regressions that `compare --fail-above 10` catches, and the unchanged pairs that it fails.

Each kind of regression is planted in each shape of program, while another process keeps a core busy.
"""
import argparse
import collections
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

SHAPES = ["steady", "growing", "shrinking", "taking-turns"]
REGRESSIONS = ["kernel", "late", "launches", "start", "ending"]
BIN = pathlib.Path(__file__).resolve().parents[3] / "build" / "bin"


def program(shape: str, regression: str, amount: float) -> list[str]:
    return [str(BIN / "cltare-bench-shapes"), shape, regression, str(amount)]


def seconds_untraced(command: list[str]) -> float:
    """Without making its context and building its kernels."""
    begin = time.perf_counter()
    set_up = int(subprocess.run(command, check=True, capture_output=True).stdout)
    return time.perf_counter() - begin - set_up / 1e9


def amount_that_doubles(shape: str, regression: str) -> float:
    pairs = [[seconds_untraced(program(shape, regression, amount)) for amount in (0, 1)] for _ in range(5)]
    return 1 / statistics.median(slow / plain - 1 for plain, slow in pairs)


def trace(file: pathlib.Path, command: list[str], runs: int) -> pathlib.Path:
    repeat = ["--repeat", str(runs)] if runs > 1 else []
    subprocess.run([BIN / "cltare", "trace", "-o", file, *repeat, "--", *command], check=True, capture_output=True)
    return file


def fails(before: pathlib.Path, after: pathlib.Path) -> bool:
    status = subprocess.run([BIN / "cltare", "compare", before, after, "--fail-above", "10"], capture_output=True).returncode
    if status not in (0, 3):
        sys.exit(f"can't compare {before} and {after}")
    return status == 3


def measure(folder: pathlib.Path, shape: str, regression: str) -> dict[str, bool]:
    doubling = amount_that_doubles(shape, regression)

    def traced(name: str, share: float, runs: int) -> pathlib.Path:
        return trace(folder / f"{shape}-{regression}-{name}.cltare", program(shape, regression, share * doubling), runs)

    same, before, slower = traced("same", 0, 5), traced("before", 0, 5), traced("slower", 0.25, 5)
    same_once, once, doubled = traced("same-once", 0, 1), traced("once", 0, 1), traced("doubled", 1, 1)
    return {"25% slower, 5 runs": fails(before, slower), "unchanged, 5 runs": fails(before, same),
            "doubled, 1 run": fails(once, doubled), "unchanged, 1 run": fails(once, same_once)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=pathlib.Path, help="a folder for the recordings")
    kept = parser.parse_args().keep
    failed: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch, subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            for shape in SHAPES:
                for regression in REGRESSIONS:
                    verdicts = measure(kept or pathlib.Path(scratch), shape, regression)
                    failed.update({name: int(verdict) for name, verdict in verdicts.items()})
                    print(f"{shape}, {regression}: fails {[name for name in verdicts if verdicts[name]]}", flush=True)
        finally:
            busy.kill()
    pairs = len(SHAPES) * len(REGRESSIONS)
    for name, count in failed.items():
        print(f"{name}: the gate fails {count} of {pairs}")
    is_met = failed["25% slower, 5 runs"] >= pairs - 1 and failed["unchanged, 5 runs"] <= 1
    return 0 if is_met and failed["doubled, 1 run"] == pairs else 1


if __name__ == "__main__":
    sys.exit(main())
