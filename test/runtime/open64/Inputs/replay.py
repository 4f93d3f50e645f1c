"""Turns one of Open64's lists of probe calls into a C program that makes them."""

import sys
from pathlib import Path

CG_NAMES = {"__profile_init": "__profile_cg_init", "__profile_pu_init": "__profile_cg_pu_init"}

# Each letter is a parameter: a string, a handle, a pointer, a double, an array or an integer.
SIGNATURES = {
    "__profile_init": "sii",
    "__profile_pu_init": "ssiii",
    "__profile_switch_init": "hiaiA",
    "__profile_compgoto_init": "hia",
    "__profile_icall": "hip",
    "__profile_value_fp_bin": "hidd",
    "__profile_cg_init": "si",
    "__profile_cg_pu_init": "si",
    "__value_profile_pu_init": "ssii",
    "__stride_profile_pu_init": "ssii",
}


def integer(text: str) -> str:
    return f"(int64_t){int(text, 0) % 2**64}ULL"


def argument(letter: str, text: str) -> str:
    if letter in "aA":
        items = ", ".join(integer(item) for item in text.split(","))
        return f"({'int32_t' if letter == 'a' else 'int64_t'}[]){{{items}}}"
    if letter in "ip":
        return ("(void *)" if letter == "p" else "") + integer(text)
    return {"s": f'"{text}"', "h": text, "d": f'strtod("{text}", NULL)'}[letter]


def main() -> None:
    lines = [line.split() for line in Path(sys.argv[1]).read_text().splitlines()]
    events = [words for words in lines if words and not words[0].startswith("#")]
    is_cg = any(words[1] == "__profile_edge" for words in events)
    labels = sorted({words[2] for words in events if words[1].endswith("pu_init")})
    print("#include <instr/probes.h>\n#include <stdlib.h>")
    print("".join(f"void *{label};\n" for label in labels) + "int main(void) {")
    for count, name, *texts in events:
        name = CG_NAMES.get(name, name) if is_cg else name
        result = texts.pop(0) + " = " if name.endswith("pu_init") else ""
        arguments = ", ".join(map(argument, SIGNATURES.get(name, "hiii"), texts))
        print(f"  for (long i = 0; i < {count}; i++) {result}{name}({arguments});")
    print("}")


if __name__ == "__main__":
    main()
