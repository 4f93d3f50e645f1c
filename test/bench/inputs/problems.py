"""Problems for the solvers and the simulators."""

import itertools
import math

from .source import Source


def scene(training: bool) -> bytes:
    """Bodies to drop into a bin, one on each line: corners (0 for a ball), x, y, radius, linked."""
    source = Source(training)
    shapes = [0, 0, 3, 4, 4, 6] if training else [0, 0, 0, 4, 5, 7]
    return "".join(f"{source.choice(shapes)} {body % 25 * 22 - 270 + source.random():.3f} "
                   f"{body // 25 * 22 + 20} {source.uniform(5, 10):.3f} "
                   f"{int(body % 25 > 0 and source.random() < 0.1)}\n"
                   for body in range(350 if training else 700)).encode()


def timetable(source: Source, exams: int, slots: int) -> list[list[int]]:
    """Clauses that give each exam a slot, where no student has two exams at once."""
    choices = [list(range(exam * slots + 1, (exam + 1) * slots + 1)) for exam in range(exams)]
    students = [source.sample(choices, source.randint(2, 3))
                for _ in range(int(exams * source.uniform(2.6, 3.8)))]
    return choices + [[-a, -b] for taken in students for pair in itertools.combinations(taken, 2)
                      for a, b in zip(*pair)]


def factoring(source: Source, bits: int) -> list[list[int]]:
    """Clauses that ask for inputs on which a multiplier circuit gives a certain odd number."""
    zero, wires = 1, itertools.count(2)
    clauses = [[-zero]]

    def gate(ones: set[int], *pins: int) -> int:
        """Its output is true if the number of true pins is among `ones`."""
        output = next(wires)
        for values in itertools.product((0, 1), repeat=len(pins)):
            clauses.append([*(-pin if value else pin for pin, value in zip(pins, values)),
                            output if sum(values) in ones else -output])
        return output

    left, right = (list(itertools.islice(wires, bits)) for _ in range(2))
    total = [zero] * (2 * bits)
    for row, a in enumerate(left):
        carry = zero
        for column, b in enumerate(right, row):
            pins = total[column], gate({2}, a, b), carry
            total[column], carry = gate({1, 3}, *pins), gate({2, 3}, *pins)
        total[row + bits] = carry
    product = math.prod(source.getrandbits(bits) | 1 for _ in range(2)) + source.choice([0, 2])
    return clauses + [[wire if product >> bit & 1 else -wire] for bit, wire in enumerate(total)]


def formulas(training: bool) -> bytes:
    """Problems in DIMACS form, one after another. Some have no solution."""
    source = Source(training)
    problems = [timetable(source, 60 if training else 70, 5) for _ in range(6)]
    problems += [factoring(source, 11 if training else 12) for _ in range(6)]
    return "".join(f"p cnf {max(abs(n) for clause in clauses for n in clause)} {len(clauses)}\n"
                   + "".join(f"{' '.join(map(str, clause))} 0\n" for clause in clauses)
                   for clauses in problems).encode()
