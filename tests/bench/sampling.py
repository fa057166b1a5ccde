#!/usr/bin/env python3
"""Measures what sampling costs, and how true its shares are. With perf installed, it compares them with perf's."""
import argparse
import json
import pathlib
import re
import shutil
import statistics
import subprocess
import tempfile
import time

BIN = pathlib.Path(__file__).resolve().parents[2] / "build" / "bin"
CLIENT = str(BIN / "sampled_client")
PLANTED = {"client::make_input": 30, "client::prepare_step": 10, "client::compare_results": 60}


def output_of(*command: str | pathlib.Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def tracing(file: pathlib.Path, command: list[str], *flags: str) -> list[str]:
    return [str(BIN / "cltare"), "trace", "-o", str(file), *flags, "--", *command]


def print_cost(file: pathlib.Path, rounds: int, name: str, busy: list[str]) -> None:
    pairs = [[int(output_of(*tracing(file, busy, *flags)).split()[0]) for flags in ([], ["--no-samples"])]
             for _ in range(rounds)]
    ratios = [sampled / plain for sampled, plain in pairs]
    lower, median, upper = (100 * (ratio - 1) for ratio in statistics.quantiles(ratios))
    print(f"{name} is slowed by {median:.1f}% (middle half {lower:.1f}% to {upper:.1f}%)")


def shares_by_perf(folder: pathlib.Path, command: list[str], names: list[str]) -> dict[str, float]:
    data = folder / "perf.data"
    output_of("perf", "record", "-e", "cpu-clock", "-F", "499", "--call-graph", "dwarf", "-o", data, "--", *command)
    stacks = output_of("perf", "script", "-i", data, "-F", "ip,sym").split("\n\n")
    words = [set(re.findall(r"\w+", stack)) for stack in stacks]
    counts = {name: sum(name.split(":")[-1] in stack for stack in words) for name in names}
    return {name: 100 * count / sum(counts.values()) for name, count in counts.items()}


def print_shares(file: pathlib.Path, command: list[str], planted: dict[str, int]) -> None:
    """Each is of the sum of the listed functions, since perf also counts the driver's threads."""
    output_of(*tracing(file, command))
    functions = json.loads(output_of(BIN / "cltare", "report", "--json", file))["functions"]
    times = {one["function"]: one["total_ns"] for one in functions if one["line"] and one["self_ns"] > 0.9 * one["total_ns"]}
    by_perf = shares_by_perf(file.parent, command, list(times)) if shutil.which("perf") else {}
    for name, own in times.items():
        others = [f"{who} {part[name]:.1f}%" for who, part in (("perf", by_perf), ("planted", planted)) if name in part]
        print(f"  {name}: " + ", ".join([f"{100 * own / sum(times.values()):.1f}%", *others]))


def print_growth(file: pathlib.Path, minutes: int) -> None:
    with subprocess.Popen(tracing(file, [CLIENT, "planted", str(minutes * 60_000)]), stderr=subprocess.DEVNULL) as tracer:
        for minute in range(1, minutes + 1):
            time.sleep(59)
            memory = re.findall(r"RssAnon:\s*(\d+)", pathlib.Path(f"/proc/{tracer.pid}/status").read_text())[0]
            if minute in (1, minutes) or minute % 10 == 0:
                print(f"After minute {minute}, cltare has {int(memory) / 1024:.1f} MiB", flush=True)
    print(f"The file has {file.stat().st_size / minutes / 1e6:.2f} MB for each minute")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21, help="pairs of runs for the cost")
    parser.add_argument("--minutes", type=int, default=1, help="of one busy thread, for the file's size and the memory")
    parser.add_argument("command", nargs="*", help="only compare this program's shares with perf's")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        file = pathlib.Path(folder) / "trace.cltare"
        if arguments.command:
            print_shares(file, arguments.command, {})
            return
        print_shares(file, [CLIENT, "planted", "5000"], PLANTED)
        print_cost(file, arguments.rounds, "A busy thread", [CLIENT, "busy", "1000"])
        print_cost(file, arguments.rounds, "A loop of empty launches and waits", [CLIENT, "round-trips", "0"])
        print_growth(file, arguments.minutes)


if __name__ == "__main__":
    main()
