"""Figures that can be saved, and put together with those of other runs."""

import json
from pathlib import Path
from typing import Optional, Sequence

from support.process import Failure

Table = dict[str, dict[str, float]]  # By row, then column.
Tables = dict[str, Table]


def common_columns(table: Table) -> list[str]:
    """The columns that every row has, and of which a mean can therefore be taken."""
    rows = list(table.values())
    return [name for name in rows[0] if all(name in row for row in rows)] if rows else []


class Results:
    def __init__(self, saved: Sequence[Path], output: Optional[Path]) -> None:
        self.phases: dict[str, Tables] = {}
        self.output = output
        for path in saved:
            try:
                for phase, tables in json.loads(path.read_bytes()).items():
                    self.add(phase, tables)
            except OSError as error:
                raise Failure(f"{path}: {error.strerror}") from None
            except (ValueError, TypeError, AttributeError) as error:
                raise Failure(f"{path}: not written by --save: {error}") from None
        self.save()  # A path that cannot be written should fail before the work, not after.

    def add(self, phase: str, tables: Tables) -> None:
        """A row is replaced whole: times from different runs do not compare."""
        for title, table in tables.items():
            self.phases.setdefault(phase, {}).setdefault(title, {}).update(
                {label: {name: float(value) for name, value in row.items()}
                 for label, row in table.items()})

    def save(self) -> None:
        try:
            if self.output:
                self.output.write_text(json.dumps(self.phases, indent=1) + "\n")
        except OSError as error:
            raise Failure(f"{self.output}: {error.strerror}") from None
