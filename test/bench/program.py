"""What the benchmark needs to know about a program."""

from dataclasses import dataclass
from pathlib import Path
from typing import Callable, NamedTuple, Optional

HERE = Path(__file__).parent
DRIVERS = HERE / "drivers"
WORKLOADS = HERE / "workloads"


class Makefile(NamedTuple):
    """How to use a program's own makefile."""
    objects: str  # Arguments for make, as shell text, that compile everything with $FLAGS.
    link: str  # Arguments that then link with $LINK_FLAGS.
    executable: str


@dataclass(frozen=True)
class Program:
    name: str
    package: str  # A source package, unless it ends in -dev. Empty if the driver is all there is.
    driver: str  # A file in drivers/ that has main(). Empty if the program has its own.
    make_input: Callable[[bool], bytes]  # The argument says whether the input is for training.
    rounds: int = 1  # How often a timed run repeats its work. A training run does it once.
    sources: tuple[str, ...] = ()  # Glob patterns.
    omit: tuple[str, ...] = ()
    includes: tuple[str, ...] = (".",)
    flags: tuple[str, ...] = ()
    prepare: str = ""  # A shell command, run once in the unpacked package. $CLANG names Clang.
    repeatable_flags: tuple[str, ...] = ()  # These make counts independent of addresses and time.
    group: str = "wider"
    tree_name: str = ""  # The name of the program whose sources this one shares, if any.
    trained_on: Optional["Program"] = None  # The program whose feedback it uses, if not its own.
    # {tree} stands for the sources, and {workload} for workloads/train or workloads/timed.
    command: tuple[str, ...] = ("{binary}", "{input}", "{rounds}")
    makefile: Optional[Makefile] = None  # Without one, the files are compiled one by one.
    # A shell command that makes data which every run needs. It runs once in the source tree, and
    # $1 is the plain build's executable.
    set_up: str = ""

    @property
    def cxx(self) -> bool:
        return any(name.endswith((".cpp", ".cc")) for name in (self.driver, *self.sources))

    @property
    def large(self) -> bool:
        return self.group.startswith("large")

    @property
    def held_out(self) -> bool:
        return self.group.endswith("held-out")

    def files(self, tree: Path) -> list[Path]:
        """The driver comes first. It is the workspace's copy, which lies beside `tree`."""
        found = [path for pattern in self.sources for path in sorted(tree.glob(pattern))]
        driver = [tree.parent / DRIVERS.name / self.driver] if self.driver else []
        return [*driver, *(path for path in found if path.name not in self.omit)]

    def compile_flags(self, tree: Path) -> list[str]:
        # Contraction would let the compilers round differently, and so print different results.
        return ["-DNDEBUG", "-ffp-contract=off", *self.flags,
                *(f"-I{tree / folder}" for folder in self.includes)]
