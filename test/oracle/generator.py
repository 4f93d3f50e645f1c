"""Random programs with the statements that csmith lacks. A budget of calls makes them all end."""

from typing import Callable

from . import truth
from .expressions import FUNCTIONS, MACROS, TARGETS, Expressions
from .writer import Code, fill

STATEMENT_MACROS = [
    "#define UNLESS(c) if (!(c))",
    "#define STIR(v) if (v & 1) v += 7; if (!(v & 2)) v *= 5; else v ^= 9",
]


class Generator(Expressions):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.jumps: list[str] = []  # The ways to leave the statement being written.
        self.write_program()

    def block(self, depth: int, *jumps: str) -> None:
        self.jumps += jumps
        simple: list[Callable[[], None]] = [self.assignment, self.jump, self.stir]
        nested = [self.if_else, self.if_else, self.counted_loop, self.do_loop, self.endless_loop,
                  self.switch, self.goto_loop, self.computed_goto]
        for _ in range(self.random.randint(1, 3)):
            if depth and self.random.random() < 0.7:
                self.random.choice(nested)(depth - 1)
            else:
                self.random.choice(simple)()
        del self.jumps[len(self.jumps) - len(jumps):]

    def assignment(self) -> None:
        self.emit("x = x * 2654435761u + {}; y += x >> 7;", self.value())

    def jump(self) -> None:
        rare = self.short_circuit("&&", fill("!{}", self.small(3)), self.condition(1))
        self.emit("if ({}) {};", self.branch(rare), self.random.choice(self.jumps))

    def stir(self) -> None:
        self.emit("STIR(y);", self.branch(fill("y & 1")), self.branch(fill("!(y & 2)")),
                  twin="if ({0}) y += 7; if ({1}) y *= 5; else y ^= 9;")

    def if_else(self, depth: int) -> None:
        condition = self.condition()
        if self.random.random() < 0.2:
            self.emit("UNLESS({0}) {{", condition, self.branch(fill("!{}", condition)),
                      twin="if ({1}) {{")
        else:
            self.emit("if ({}) {{", self.branch(condition))
        if self.random.random() < 0.9:
            self.block(depth)
        if self.random.random() < 0.5:
            self.emit("}} else {{")
            self.block(depth)
        self.emit("}}")

    def open_loop(self) -> int:
        """Declares the trip counter, and the twin's first-trip flag. Returns the loop's site."""
        self.emit("{{ unsigned i{0} = 0;", len(self.sites),
                  twin="{{ unsigned i{0} = 0, first{0} = 1;")
        return self.site("loops", truth.loop)

    def loop_test(self, site: int, step: str) -> Code:
        condition = fill("(i{}{} < {})", site, step, self.small(5))
        if self.random.random() < 0.4:
            condition = self.short_circuit("&&", condition, self.condition(2))
        if self.random.random() < 0.2:
            condition = fill("!!{}", condition)
        return fill("{1}", site, condition, twin="{1} || (test({0}, 2, first{0}), 0)")

    def start_trip(self, site: int) -> None:
        self.emit("", site, twin="test({0}, 0, first{0}); first{0} = 0;")

    def counted_loop(self, depth: int) -> None:
        site = self.open_loop()
        if self.random.random() < 0.5:
            self.emit("for (; {1}; i{0}++) {{", site, self.loop_test(site, ""))
        else:
            self.emit("while ({}) {{", self.loop_test(site, "++"))
        self.start_trip(site)
        self.block(depth, "break", "continue")
        self.emit("}} }}")

    def do_loop(self, depth: int) -> None:
        site = self.open_loop()
        self.emit("do {{")
        self.start_trip(site)
        self.block(depth, "break", "continue")
        self.emit("}} while ({}); }}", self.loop_test(site, "++"))

    def endless_loop(self, depth: int) -> None:
        site = self.open_loop()
        self.emit(self.random.choice(["for (;;) {{", "while (1) {{"]))
        self.start_trip(site)
        self.emit("if ({}) break;", self.branch(fill("i{}++ >= {}", site, self.small(4))))
        self.block(depth, "break", "continue")
        self.emit("}} }}")

    def goto_loop(self, depth: int) -> None:
        name = self.next_line
        self.emit("{{ unsigned n{0} = 0; again{0}:;", name)
        self.block(depth, f"goto past{name}")
        self.emit("if ({1}) goto again{0}; past{0}:; }}", name,
                  self.branch(fill("n{}++ < {}", name, self.small(3))))

    def switch(self, depth: int) -> None:
        scale, offset = self.random.choice([(1, 0), (1, -3), (1000, 7), (1 << 40, -(1 << 41))])
        numbers = self.random.sample(range(truth.TALLY_SIZE), self.random.randint(1, 5))
        cases = {number: number * scale + offset for number in numbers}
        site = self.site("switches", truth.switch(cases))
        self.emit("switch ({} * {}LL + {}) {{", self.seen(site, self.small(truth.TALLY_SIZE)),
                  scale, offset)
        labels = [f"case {value}:" for value in cases.values()]
        if self.random.random() < 0.6:
            labels.insert(self.random.randint(0, len(labels)), "default:")
        for label in labels:
            self.emit(label)
            if self.random.random() < 0.75:
                self.block(depth // 2, "break")
                self.emit(self.random.choice(["break;", "break;", ""]))
        self.emit("; }}")

    def computed_goto(self, depth: int) -> None:
        name = self.next_line
        label_lines: list[object] = []
        site = self.site("compgotos", truth.histogram("targets", "line", label_lines))
        self.emit("{{ static void *const to[] = {{&&a{0}, &&b{0}}}; goto *to[{1}]; }}", name,
                  self.seen(site, self.small(2)))
        for label in "ab":
            label_lines.append(self.next_line)
            self.emit("{}{}:;", label, name)
            self.block(depth)

    def open_function(self, name: str, head: str) -> None:
        self.function = name
        self.emit(head + " {{", self.site("invoke", truth.invoke), twin=head + " {{ see({0}, 0);")

    def write_function(self, name: str) -> None:
        self.open_function(name, f"unsigned {name}(unsigned x)")
        self.emit("unsigned y = {};", self.call_to("mix", fill("x + fuel")))
        self.emit("if ({}) return y;", self.branch(fill("fuel-- <= 0")))
        self.block(3, "return x", "goto done")
        self.emit("done: return {}; }}", self.value(2))

    def write_main(self) -> None:
        self.open_function("main", "int main(void)")
        self.emit("unsigned x = 1;")
        site = self.open_loop()
        self.emit("for (; {1}; i{0}++) {{", site,
                  fill("i{0} < 200", site, twin="i{0} < 200 || (test({0}, 2, first{0}), 0)"))
        self.start_trip(site)
        for name in FUNCTIONS:
            argument = self.call_to("mix", fill("x + i{}", site))
            self.emit("fuel = 12; x += {};", self.call_to(name, argument))
        self.emit("}} }}")
        self.emit("{}; return 0; }}", self.call_to("printf", fill(r'"%u\n", x')))

    def write_program(self) -> None:
        for line in [*MACROS, *STATEMENT_MACROS, "int printf(const char *, ...);", "int fuel;"]:
            self.emit("{}", line)
        for name in FUNCTIONS:
            linkage = self.random.choice(["", "static", "static inline", "__attribute__((cold))"])
            self.emit("{} unsigned {}(unsigned);", linkage, name)
        self.emit("unsigned (*table[])(unsigned) = {{{}}};", ", ".join(FUNCTIONS[:TARGETS]))
        self.open_function("mix", "static unsigned mix(unsigned x)")
        self.emit("x *= 2246822519u; return x ^ x >> 15; }}")
        for name in FUNCTIONS:
            self.write_function(name)
        self.write_main()
