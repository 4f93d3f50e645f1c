"""Source code and build files."""

import itertools
from typing import Callable

from .source import Source, lines

C_PRELUDE = b"""#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define COUNT(array) (sizeof (array) / sizeof *(array))
#define CHECK(test) do { if (!(test)) return fail(#test, __LINE__); } while (0)
#define EACH(item, list) for (item = (list); item; item = item->next)
typedef struct node { struct node *next; const char *name; int key, flags[4]; double weight; } node;
int fail(const char *, int), note(const char *, ...);
"""


class Function:
    """A C function of random statements. It compiles, but is not meant to run."""

    def __init__(self, source: Source, number: int, mix: list[int]) -> None:
        self.source, self.number, self.mix = source, number, mix
        self.variables = [f"{self.word()}_{n}" for n in range(source.randint(2, 6))]

    def word(self) -> str:
        return self.source.word().encode("ascii", "ignore").decode()

    def operand(self) -> str:
        name = self.source.choice(self.variables)
        return self.source.choice([name, name, name, str(self.source.randint(1, 300)), "item->key",
                                   f"item->flags[{name} & 3]", "(int)COUNT(list->flags)"])

    def expression(self, depth: int = 2) -> str:
        kind = self.source.random()
        if not depth or kind < 0.3:
            return self.operand()
        left, right = self.expression(depth - 1), self.expression(depth - 1)
        if kind < 0.4:
            return f"MIN({left}, {right})"
        if kind < 0.47:
            return f"step_{self.source.randint(0, self.number)}(item, {left})"
        operator = self.source.choice("+ + - * & | ^ < == && ||".split())
        return f"({left} {operator} {right})" if kind < 0.7 else f"{left}{operator}{right}"

    def statement(self, depth: int) -> str:
        name, value = self.source.choice(self.variables), self.expression()
        kind = self.source.choices(range(9 if depth else 5), self.mix[:9 if depth else 5])[0]
        if kind < 5:
            return [f"{name} = {value};", f"CHECK({value});", f"item->weight += ({value}) / 2.5;",
                    f'note("{self.word()} %s: %d\\n", item->name, {value});',
                    f"/* {' '.join(self.word() for _ in range(8))} */ {name}++;"][kind]
        body = self.block(depth - 1)
        return [f"if({value}) {body}", f"if ({value}) {body} else {self.block(0)}",
                f"EACH(item, list) {body}" if self.source.random() < 0.4
                else f"for ({name}=0; {name}<({value}); {name}++) {body}",
                f"switch ({value}) {{\ncase 1: {body} break;\ncase 7: case 9: return {name};\n}}"
                ][kind - 5]

    def block(self, depth: int) -> str:
        statements = [self.statement(depth) for _ in range(self.source.randint(1, 5))]
        return "{\n  " + "\n  ".join(statements) + "\n}"

    def text(self) -> str:
        return (f"int step_{self.number}(node* list, int start) {{\n  node *item = list;\n"
                f"  int {', '.join(f'{name} = start' for name in self.variables)};\n"
                f"{self.block(3)}\n  return {self.expression()};\n}}\n")


def c_source(size: int) -> Callable[[bool], bytes]:
    """The timed file has about `size` bytes, and the training file half as many."""
    def make(training: bool) -> bytes:
        source, numbers = Source(training), itertools.count()
        mix = [8, 1, 1, 2, 2, 3, 1, 2, 1] if training else [6, 2, 2, 1, 3, 3, 2, 3, 1]
        return C_PRELUDE + lines(lambda: Function(source, next(numbers), mix).text(),
                                 size // 2 if training else size)
    return make


def ninja_manifest(training: bool) -> bytes:
    """Libraries of many objects, each of which depends on some earlier libraries."""
    source = Source(training)
    text = ["flags = -O2 -Wall", "rule cc", "  command = cc $flags $defines -MD -c $in -o $out",
            "  depfile = $out.d", "rule ar", "  command = ar rcs $out $in"]
    libraries: list[str] = []
    for number in range(1200 if training else 1800):
        folder = f"{'/'.join(source.words(source.randint(1, 3)))}{number}"
        names = dict.fromkeys(source.words(source.randint(3, 40 if training else 70)))
        earlier = " ".join(source.sample(libraries, min(number, 3)))
        for name in names:
            headers = " ".join(f"include/{word}.h" for word in source.words(source.randint(1, 9)))
            text += [f"build out/{folder}/{name}.o: cc ../src/./{folder}/{name}.c | {headers}"
                     f" || {earlier}", f"  defines = -DIN_{name.upper()} -I../src/{folder}"]
        libraries.append(f"out/{folder}.a")
        text.append(f"build {libraries[-1]}: ar {' '.join(f'out/{folder}/{n}.o' for n in names)}")
    return "\n".join([*text, ""]).encode()
