"""Random expressions over the unsigned locals x and y.

Only calls have effects, and never on both sides of an operator that leaves the order open.
"""

from . import truth
from .writer import Code, Writer, fill

FUNCTIONS = [f"f{number}" for number in range(5)]
TARGETS = 3  # The first functions are also in `table`.
MACROS = [
    "#define MAX(a, b) ((a) > (b) ? (a) : (b))",
    "#define CLAMP(v) ((v) < 40 ? 40 : (v) > 200 ? 200 : (v))",
    "#define EITHER(a, b) ((a) || (b))",
    "#define NEITHER(a, b) (!(a) && !(b))",
]


class Expressions(Writer):
    def small(self, limit: int) -> Code:
        """A number below `limit`, without sites or effects."""
        return fill("(({} >> {}) % {})", self.random.choice(["x", "y", "(x ^ y)"]),
                    self.random.randrange(12), limit)

    def seen(self, site: int, number: Code) -> Code:
        return fill("{1}", site, number, twin="see({0}, {1})")

    def tested(self, site: int, condition: Code, base: int = 0) -> Code:
        return fill("{2}", site, base, condition, twin="test({0}, {1}, !!({2}))")

    def branch(self, condition: Code) -> Code:
        return self.tested(self.site("branches", truth.branch), condition)

    def operands(self, operator: str, left: Code, right: Code) -> tuple[Code, Code]:
        record = truth.conjunction if operator == "&&" else truth.disjunction
        site = self.site("short_circuits", record)
        return self.tested(site, left), self.tested(site, right, base=2)

    def short_circuit(self, operator: str, left: Code, right: Code) -> Code:
        return fill("({1} {0} {2})", operator, *self.operands(operator, left, right))

    def condition(self, depth: int = 3) -> Code:
        form = self.random.choice(["leaf", "leaf", "&&", "||", "!", "?:", "macro", "value"])
        if depth == 0 or form == "leaf":
            return fill("({} {} 2)", self.small(5), self.random.choice(["<", ">", "==", "!="]))
        if form == "value":
            return fill("({} & 4)", self.value(depth - 1))
        first = self.condition(depth - 1)
        if form == "!":
            return fill("!{}", first)
        second = self.condition(depth - 1)
        if form == "?:":
            return fill("({} ? {} : {})", self.branch(self.condition(depth - 1)), first, second)
        if form == "macro":
            return self.condition_macro(first, second)
        return self.short_circuit(form, first, second)

    def condition_macro(self, first: Code, second: Code) -> Code:
        if self.random.random() < 0.5:
            name, expansion = "EITHER", self.short_circuit("||", first, second)
        else:
            name = "NEITHER"
            expansion = self.short_circuit("&&", fill("!{}", first), fill("!{}", second))
        return fill(name + "({0}, {1})", first, second, expansion, twin="{2}")

    def value(self, depth: int = 3) -> Code:
        if depth == 0:
            return self.small(251)
        forms = [self.choice, self.choice, self.truth_value, self.value_macro, self.call,
                 self.indirect_call, self.quotient]
        return self.random.choice(forms)(depth - 1)

    def choice(self, depth: int) -> Code:
        # Clang makes a select, not a branch, of a choice between constants.
        arms = [fill("3"), fill("12")] if self.random.random() < 0.3 else []
        return fill("({} ? {} : {})", self.branch(self.condition(depth)),
                    *(arms or [self.value(depth), self.value(depth)]))

    def truth_value(self, depth: int) -> Code:
        return fill("(y + {})", self.condition(depth + 1))

    def value_macro(self, depth: int) -> Code:
        a, b = self.small(251), self.small(251)
        if depth % 2:
            return fill("MAX({0}, {1})", a, b, self.branch(fill("{} > {}", a, b)),
                        twin="({2} ? {0} : {1})")
        return fill("CLAMP({0})", a, self.branch(fill("{} < 40", a)),
                    self.branch(fill("{} > 200", a)), twin="({1} ? 40 : {2} ? 200 : {0})")

    def call_to(self, callee: str, argument: Code) -> Code:
        return fill("{1}({2})", self.site("calls", truth.call(callee)), callee, argument,
                    twin="(see({0}, 0), {1}({2}))")

    def call(self, depth: int) -> Code:
        return self.call_to(self.random.choice([*FUNCTIONS, "mix", "mix"]), self.value(depth))

    def indirect_call(self, depth: int) -> Code:
        targets = self.site("icalls", truth.histogram("targets", "name", [*FUNCTIONS]))
        index = self.seen(self.site("calls", truth.call("")), self.small(TARGETS))
        return fill("table[{}]({})", self.seen(targets, index), self.value(depth))

    def quotient(self, depth: int) -> Code:
        site = self.site("values", truth.histogram("values", "value", [2, 3, 4], kind="divisor"))
        return fill("((y + {}) {} (2 + {}))", self.value(depth), self.random.choice("/%"),
                    self.seen(site, self.small(3)))
