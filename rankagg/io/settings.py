"""The options that say how to read a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rankagg.errors import check_choice

CHOICES = {
    "format": ("preflib", "lolib", "blt", "abif", "table", "graphml"),
    "layout": ("choices", "orders", "columns", "rows", "long", "matches"),
    "kind": ("ranks", "ratings"),
    "decimal": (".", ","),
    "overvotes": ("tie", "skip", "truncate", "discard"),
    "skipped": ("ignore", "truncate", "truncate-two", "discard"),
    "repeats": ("first", "truncate", "discard"),
    "write_ins": ("keep", "merge", "drop"),
    "blanks": ("discard", "keep"),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `read`, which describes them. None leaves the choice to the reader."""

    format: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    na: str | Sequence[str] = ()

    layout: str | None = None
    kind: str | None = None
    higher_is_better: bool | None = None
    grades: str | Sequence[str] = ()
    columns: str | Sequence[str] = ()
    item_column: str | Sequence[str] = ()
    voter_column: str | Sequence[str] = ()
    value_column: str | None = None
    error_column: str | None = None
    count_column: str | None = None
    where: Mapping[str, object] | None = None
    name_voters: bool | None = None

    overvotes: str = "tie"
    skipped: str = "ignore"
    repeats: str = "first"
    write_ins: str = "keep"
    blanks: str = "discard"

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            if (value := getattr(self, option)) is not None:
                check_choice(option, value, choices)
