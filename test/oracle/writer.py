"""Writes a program and its twin side by side. The twin does the same, and tallies every site."""

import random
from typing import Callable, NamedTuple, Union

from support.counts import Json

from .truth import TWIN_SUPPORT, Site, Tally


class Code(NamedTuple):
    plain: str
    twin: str


def fill(template: str, *parts: Union[Code, str, int], twin: str = "") -> Code:
    """Formats both texts. `twin` is the twin's own template, where it differs."""
    codes = [part if isinstance(part, Code) else Code(str(part), str(part)) for part in parts]
    return Code(template.format(*(code.plain for code in codes)),
                (twin or template).format(*(code.twin for code in codes)))


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[Code] = []
        self.sites: list[Site] = []
        self.function = ""

    @property
    def next_line(self) -> int:
        return len(self.lines) + 1

    def emit(self, template: str, *parts: Union[Code, str, int], twin: str = "") -> None:
        self.lines.append(fill(template, *parts, twin=twin))

    def site(self, kind: str, record: Callable[[Tally], Json]) -> int:
        """Numbers a site of the line that is emitted next."""
        self.sites.append(Site(self.function, self.next_line, kind, record))
        return len(self.sites) - 1

    def texts(self) -> Code:
        support = f"#include <stdio.h>\n#define SITES {len(self.sites)}{TWIN_SUPPORT}\n"
        return Code("".join(line.plain + "\n" for line in self.lines),
                    support + "".join(line.twin + "\n" for line in self.lines))
