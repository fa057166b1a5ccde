"""The form of the benchmark's kernels. Each is the body of `work`, after the two lines of HEAD."""
import dataclasses

FLOATS = (1 << 24) + 4096
INDEXES = 1 << 22
# `out` begins as zeros, `in` holds values in (0, 1], `order` is a random order of INDEXES numbers, and n is 4096.
HEAD = """kernel void work(global float* out, global const float* in, global const int* order, int n) {
  int x = get_global_id(0), y = get_global_id(1);
"""


@dataclasses.dataclass
class Version:
    body: str
    size: tuple[int, ...]
    local: tuple[int, ...]

    def source(self) -> str:
        return HEAD + self.body.strip("\n") + "\n}\n"


@dataclasses.dataclass
class Case:
    """A healthy one has no fix. A slow one marks the lines that a finding may name with `// guilty`."""
    name: str
    first: Version
    fix: Version | None = None

    def guilty_lines(self) -> list[int]:
        return [number for number, line in enumerate(self.first.source().split("\n"), 1) if "// guilty" in line]


def case(name: str, size: tuple[int, ...], local: tuple[int, ...], body: str, fix: str | None = None,
         fix_size: tuple[int, ...] = (), fix_local: tuple[int, ...] = ()) -> Case:
    return Case(name, Version(body, size, local), Version(fix, fix_size or size, fix_local or local) if fix else None)
