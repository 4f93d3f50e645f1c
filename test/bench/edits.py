"""Makes seeded edits, which change no result, to a tenth of a program's hot functions."""

import json
import math
import random
import re
from collections import defaultdict
from pathlib import Path
from typing import Callable, NamedTuple, Optional

from support.process import run

HOT_SHARE = 0.99
EDITED_SHARE = 0.1
# The compiler cannot know that the condition is false, except where it must evaluate a constant.
HEADER = """\
__attribute__((weak)) volatile int bench_flag;
#ifdef __cplusplus
#define BENCH_NEVER (!__builtin_is_constant_evaluated() && bench_flag)
#else
#define BENCH_NEVER bench_flag
#endif
"""
NOT_CODE = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
                      r"""|^[ \t]*\#(?:\\\n|/\*.*?\*/|[^\n])*""", re.DOTALL | re.MULTILINE)


class Function(NamedTuple):
    name: str
    file: Path
    line: int
    heat: int
    branch_lines: list[int]  # Of those that ran.


class Insertion(NamedTuple):
    offset: int
    text: str


class Edits(NamedTuple):
    files: dict[Path, str]  # The new text of each changed file.
    notes: list[str]
    hot_count: int
    heat_share: float  # Of the edited functions.


class Source:
    def __init__(self, path: Path) -> None:
        self.text = path.read_bytes().decode("latin-1")
        # The same length, with comments, literals and directives blanked.
        self.code = NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), self.text)
        self.starts = [0, 0, *(found.end() for found in re.finditer("\n|$", self.text))]

    def search_line(self, pattern: str, line: int) -> Optional[re.Match[str]]:
        return re.compile(pattern).search(self.code, self.starts[line], self.starts[line + 1])

    def closing(self, opening: int) -> int:
        depth = 0
        for found in re.compile(r"[()]").finditer(self.code, opening):
            depth += 1 if found[0] == "(" else -1
            if depth == 0:
                return found.start()
        return len(self.code)

    def body(self, function: Function) -> Optional[int]:
        """Where the statements start. None if that is unclear, as when a macro wrote them."""
        line = self.code[self.starts[function.line]:self.starts[function.line + 1]]
        for word in re.findall(r"(\w+)\s*\(", line):
            if word == function.name or f"{len(word)}{word}" in function.name:
                name = self.search_line(rf"\b{word}\s*\(", function.line)
                brace = name and re.compile(r"\)(\s|const|noexcept|override)*\{").match(
                    self.code, self.closing(name.end() - 1))
                return brace.end() if brace else None
        return None

    def conditions(self, function: Function) -> list[re.Match[str]]:
        found = (self.search_line(r"\bif\s*\(", line) for line in function.branch_lines)
        return [match for match in found if match]


class Editor:
    """Each kind of edit returns nothing if it does not suit the function."""

    def __init__(self, source: Source, function: Function, chance: random.Random) -> None:
        self.source, self.function, self.chance = source, function, chance

    def guard_at_entry(self) -> list[Insertion]:
        body = self.source.body(self.function)
        return [Insertion(body, "\n  if (BENCH_NEVER)\n    __builtin_trap();\n")] if body else []

    def loop_at_entry(self) -> list[Insertion]:
        body = self.source.body(self.function)
        return [Insertion(body, "\n  while (BENCH_NEVER)\n    bench_flag = 0;\n")] if body else []

    def guard_before_if(self) -> list[Insertion]:
        return [Insertion(found.start(), "if (BENCH_NEVER)\n    __builtin_trap();\n  else ")
                for found in self.some_condition()]

    def longer_condition(self) -> list[Insertion]:
        for found in self.some_condition():
            end = self.source.closing(found.end() - 1)
            # In C++ such a condition may be a declaration.
            if not re.search(r"[^=!<>]=[^=]|;", self.source.code[found.end():end]):
                return [Insertion(found.end(), "("), Insertion(end, ") && !BENCH_NEVER")]
        return []

    def rename(self) -> list[Insertion]:
        name, source = self.function.name, self.source
        if self.function.file.suffix != ".c" or not source.search_line(
                rf"\bstatic\b.*\b{name}\s*\(", self.function.line):
            return []
        return [Insertion(found.end(), "_renamed")
                for found in re.finditer(rf"(?<![\w.>]){name}\b", source.text)]

    def some_condition(self) -> list[re.Match[str]]:
        found = self.source.conditions(self.function)
        return [self.chance.choice(found)] if found else []


KINDS: list[Callable[[Editor], list[Insertion]]] = [
    Editor.guard_at_entry, Editor.loop_at_entry, Editor.guard_before_if, Editor.longer_condition,
    Editor.rename]


def read_functions(instr: Path, feedback: Path) -> list[Function]:
    """Hottest first. The instances of a template are one function."""
    merged: dict[tuple[str, int], Function] = {}
    for f in json.loads(run([instr, "dump", "--json", feedback]).output)["functions"]:
        heat = f["invoke"] + sum(edge["count"] for edge in f["edges"])
        lines = {b["line"] for b in f["branches"]
                 if b["taken"] + b["not_taken"] and "file" not in b}
        key = f["file"], f["line"]
        if key in merged:
            heat, lines = heat + merged[key].heat, lines | set(merged[key].branch_lines)
        merged[key] = Function(f["name"], Path(f["file"]), f["line"], heat, sorted(lines))
    return sorted(merged.values(), key=lambda f: (-f.heat, f.name))


def undo_line_directives(functions: list[Function], files: list[Path]) -> list[Function]:
    """An amalgamation may give each part the name and line numbers of the file that it was."""
    parts = {found[1]: (file, number) for file in files
             for number, line in enumerate(file.read_bytes().decode("latin-1").split("\n"), 1)
             if (found := re.match(r'#line 1 "(.*)"', line))}

    def placed(function: Function) -> Function:
        file, shift = parts.get(function.file.name, (function.file, 0))
        return function._replace(file=file, line=function.line + shift,
                                 branch_lines=[line + shift for line in function.branch_lines])

    return [placed(function) for function in functions]


def hot_ones(functions: list[Function]) -> list[Function]:
    left = HOT_SHARE * sum(function.heat for function in functions)
    hot = []
    for function in functions:
        if left > 0:
            hot.append(function)
        left -= function.heat
    return hot


def insert(text: str, insertions: list[Insertion]) -> str:
    for offset, new in sorted(insertions, reverse=True):
        text = text[:offset] + new + text[offset:]
    return text


def make_edits(functions: list[Function], tree: Path, seed: int) -> Edits:
    hot = hot_ones(functions)
    chance = random.Random(seed)
    # By name, so that a small change in the counts does not change the choice.
    candidates = sorted(f for f in hot if f.file.is_relative_to(tree) and f.line)
    chance.shuffle(candidates)
    sources = {file: Source(file) for file in {function.file for function in candidates}}
    insertions: dict[Path, list[Insertion]] = defaultdict(list)
    notes: list[str] = []
    heat = 0
    for function in candidates:
        if len(notes) == math.ceil(EDITED_SHARE * len(hot)):
            break
        for kind in chance.sample(KINDS, len(KINDS)):
            if made := kind(Editor(sources[function.file], function, chance)):
                insertions[function.file] += made
                notes.append(f"{kind.__name__} {function.name}")
                heat += function.heat
                break
    return Edits({file: insert(sources[file].text, made) for file, made in insertions.items()},
                 notes, len(hot), heat / sum(function.heat for function in functions))
