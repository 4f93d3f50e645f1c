"""Files for the parsers, the matchers and the compressors."""

import json
import struct
from textwrap import wrap
from typing import Callable

from .source import Source, lines, script


def binary_table(source: Source, size: int) -> bytes:
    return b"".join(struct.pack("<IHhf", row * 3, source.randrange(40), int(source.gauss(0, 90)),
                                source.randrange(4000) / 8) for row in range(size // 12))


def archive(training: bool) -> bytes:
    """Files of five kinds, one after another, as in a tar file."""
    source = Source(training)
    kinds: list[Callable[[int], bytes]] = [
        lambda size: lines(source.sentence, size),
        lambda size: lines(source.log_line, size),
        lambda size: lines(lambda: json.dumps(source.record(2), indent=2), size),
        lambda size: binary_table(source, size),
        lambda size: source.randbytes(size // 4),
    ]
    mix = [4, 2, 2, 1, 1] if training else [3, 3, 2, 2, 1]
    files = source.choices(kinds, mix, k=40 if training else 70)
    return b"".join(make(source.randint(8000, 120000)) for make in files)


def json_lines(training: bool) -> bytes:
    source = Source(training)
    return lines(lambda: json.dumps(source.record(3 if training else 4),
                                    ensure_ascii=source.random() < 0.3),
                 2_000_000 if training else 4_000_000)


def xml(training: bool) -> bytes:
    source = Source(training)
    body = lines(lambda: source.element(4 if training else 6), 2_000_000 if training else 4_000_000)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n<all xmlns:m="urn:m">\n' + body + b"</all>\n"


def yaml_block(source: Source, value: object, indent: str) -> str:
    """What follows a key's colon or an item's dash."""
    style = source.random()
    if isinstance(value, (dict, list)) and value and (style < 0.85 or len(str(value)) > 70):
        items = ([(f"{key}:", item) for key, item in value.items()] if isinstance(value, dict)
                 else [("-", item) for item in value])
        return "".join(f"\n{indent}{mark}{yaml_block(source, item, indent + '  ')}"
                       for mark, item in items)
    if isinstance(value, str) and len(value) > 70:
        return f" {source.choice('|>')}" + "".join(f"\n{indent}{line}" for line in wrap(value, 60))
    comment = f"  # {source.sentence()}" if source.random() < 0.05 else ""
    if isinstance(value, str) and style < 0.85:
        return f" {value}{comment}" if style < 0.78 else f" '{value}'{comment}"
    return f" {json.dumps(value, ensure_ascii=False)}{comment}"


def yaml(training: bool) -> bytes:
    source = Source(training)
    return lines(lambda: "---" + yaml_block(source, source.record(3 if training else 4), ""),
                 2_000_000 if training else 4_000_000)


def marked_up(source: Source, sentences: int) -> str:
    marks = ["*{0}*", "**{0}**", "_{0}_", "`{0}()`", "`--{0}`", "[{0}](https://{0}.example/{0})",
             "[{0}][home]", "![{0}]({0}.png)", "<kbd>{0}</kbd>", "{0}'s", "{0} &mdash;", "({0})"]
    words = " ".join(source.sentence() for _ in range(sentences)).split()
    return " ".join(source.choice(marks).format(word) if source.random() < 0.07 else word
                    for word in words)


def markdown(training: bool) -> bytes:
    """Pages, each ended by a form feed: mostly articles for training, and manuals for timing."""
    source = Source(training)

    def several(line: Callable[[], str]) -> str:
        return "\n".join(line() for _ in range(source.randint(2, 8)))

    kinds: list[Callable[[], str]] = [
        lambda: "\n".join(wrap(marked_up(source, source.randint(1, 6)), 80)),
        lambda: f"{'#' * source.randint(1, 3)} {' '.join(source.words(3)).title()}",
        lambda: several(lambda: source.choice(["- ", "- ", "  - "]) + marked_up(source, 1)),
        lambda: several(lambda: "1. " + marked_up(source, 1)),
        lambda: "\n".join("> " + line for line in wrap(marked_up(source, 2), 78)),
        lambda: f"```json\n{json.dumps(source.record(1), indent=2)}\n```",
        lambda: several(lambda: "    " + source.log_line()),
    ]
    mix = [24, 5, 3, 1, 3, 2, 1] if training else [16, 7, 5, 2, 1, 5, 2]

    def page() -> str:
        blocks = [make() for make in source.choices(kinds, mix, k=source.randint(5, 80))]
        return "\n\n".join([*blocks, f"[home]: https://{source.word()}.example/\n\f"])
    return lines(page, 2_000_000 if training else 4_000_000)


def patterns_and_text(training: bool) -> bytes:
    """A pattern on each line, an empty line, then the text to search."""
    source = Source(training)
    log_share = 0.4 if training else 0.6
    text = lines(lambda: source.log_line() if source.random() < log_share else source.sentence(),
                 500_000 if training else 1_000_000)
    return script("regex")(training) + b"\n" + text


def log_and_prose(training: bool) -> bytes:
    source = Source(training)
    log_share = 0.5 if training else 0.7
    return lines(lambda: source.log_line() if source.random() < log_share else source.sentence(),
                 3_000_000 if training else 6_000_000)
