"""How a table is to be read, and the question that is asked where it does not say."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from rankagg.errors import InputError
from rankagg.numeric.arrays import Floats, Ints
from rankagg.tables.cells import Column
from rankagg.tables.names import fold, join_list, quoted, split_list
from rankagg.tables.settings import Kind, Layout, TableSettings
from rankagg.tables.table import Table
from rankagg.tables.values import Values, read_values, stray_words
from rankagg.tables.vocabulary import Better, having, is_numbered_voter, role_of
from rankagg.tables.words import JUDGE

Use: TypeAlias = Literal[
    "value", "item", "voter", "error", "count", "place", "seed", "criterion", "weight", "shown",
    "best", "worst", "side", "score", "result", "wins", "draw", "date", "cluster", "unread",
]  # fmt: skip
Options: TypeAlias = Mapping[str, object]
"""Keywords of `read`."""

ASKED = "an option says so"
NAMED = "its name says so"


class Reading(NamedTuple):
    """One way to read a table: in words, and as the options to add."""

    meaning: str
    options: Options

    @property
    def flags(self) -> list[str]:
        """The options as the words of a command."""
        words = []
        for name, value in self.options.items():
            if name == "higher_is_better":
                words += _direction_flags(value)
            elif name == "where" and isinstance(value, Mapping):
                words += [f"--where={column}={cell}" for column, cell in value.items()]
            else:
                flag = "--" + name.replace("_", "-")
                words += [flag] if value is True else [flag, str(value)]
        return words


class AmbiguousError(InputError):
    """A table can be read in several ways, and does not say which is meant."""

    def __init__(self, problem: str, readings: Sequence[Reading] = ()) -> None:
        super().__init__(problem, readings)
        self.problem, self.readings = problem, readings

    def __str__(self) -> str:
        import shlex

        ways = (f"  If {way.meaning}: {shlex.join(way.flags)}" for way in self.readings)
        return "\n".join([self.problem, *ways])


def ask(
    table: Table, problem: str, readings: Mapping[str, Options], column: Column | None = None
) -> AmbiguousError:
    """The error for a table that may mean any of the `readings`."""
    ways = [Reading(meaning, options) for meaning, options in readings.items()]
    return AmbiguousError(str(table.refuse(problem, column=column)), ways)


@dataclass(eq=False)
class Plan:
    """What each column of a table is for, and why. `guess` makes one, and a reader follows it.

    Attributes:
        uses: Each column's use and the reason for it, in the order in which they are read.
        kind: Whether the values are ranks or ratings.
        lower: The columns of values in which less is better.
        row_signs: 1 for a row in which more is better, -1 for less, and 0 if its column decides.
        row_weights: What each row's task counts for, if not all for 1.
        direction_reasons: Why each column of values has its kind and direction.
        weights: What each column of values counts for, if not 1.
        bare: Columns of values whose names, such as Memory, are a task's and give no direction.
        judge_of: Whose each column of values is, where a judge has one for each criterion.
        totals: The columns that sum up others.
        parts_of: The table's own total or average, for each column that is part of it.
        places: The place that each column of choices stands for.
        averaged: Rows with one voter and item are repeats, to be averaged.
        benchmark: The voters are tasks or measures, and no people.
        private: Voters may head the columns, so messages give the columns' numbers.
        winner_first: The two sides of a match are its winner and its loser.
        cluster: The column that groups matches. It may have another use too.
        per_side: Each side may have a row of its own for one match.
        ranked_by: The table's own ranking, if it gave the direction.
        fixed_sides: The sides are such as home and away, so a swap makes another match.
        separator: What parts the names in a cell, if they are a plain list.
    """

    table: Table
    settings: TableSettings
    layout: Layout
    uses: dict[Column, tuple[Use, str]] = field(default_factory=dict)
    kind: Kind | None = None
    lower: set[Column] = field(default_factory=set)
    row_signs: Ints | None = None
    row_weights: Floats | None = None
    direction_reasons: dict[Column, str] = field(default_factory=dict)
    weights: dict[Column, float] = field(default_factory=dict)
    bare: set[Column] = field(default_factory=set)
    judge_of: dict[Column, str] = field(default_factory=dict)
    totals: list[Column] = field(default_factory=list)
    parts_of: dict[Column, Column] = field(default_factory=dict)
    places: dict[Column, int] = field(default_factory=dict)
    averaged: bool = False
    benchmark: bool = False
    private: bool = False
    winner_first: bool = False
    cluster: Column | None = None
    per_side: bool = False
    fixed_sides: bool = False
    ranked_by: Column | None = None
    separator: str | None = None
    notes: list[str] = field(default_factory=list)

    def __getitem__(self, use: Use) -> list[Column]:
        return [column for column, (given, _) in self.uses.items() if given == use]

    def first(self, use: Use) -> Column | None:
        """The column with a use that at most one has."""
        return next(iter(self[use]), None)

    @property
    def free(self) -> list[Column]:
        """The columns that have no use yet."""
        return self.table.besides(self.uses)

    @property
    def unread(self) -> list[Column]:
        """The columns that the reader passes over."""
        return self.table.besides(c for c, (use, _) in self.uses.items() if use != "unread")

    def assign(self, use: Use, columns: Iterable[Column | None], why: str = NAMED) -> None:
        """Give some columns a use, in place of any that they had."""
        before = self["value"] if "values" in vars(self) else None
        for column in filter(None, columns):
            self.uses.pop(column, None)
            self.uses[column] = use, why
        if before is not None and before != self["value"]:
            del self.values

    def direct(self, columns: Sequence[Column], lower: bool, why: str) -> None:
        """Give some columns of values a direction."""
        if lower:
            self.lower.update(columns)
        else:
            self.lower.difference_update(columns)
        self.direction_reasons |= dict.fromkeys(columns, why)

    def direct_rows(self, column: Column, better: Sequence[Better | None]) -> None:
        """Give a direction to the rows with each of a column's labels, unless it is None."""
        signs = np.array([{"higher": 1, "lower": -1, None: 0}[way] for way in better])[column.codes]
        earlier = 0 if self.row_signs is None else self.row_signs
        self.row_signs = np.where(signs != 0, signs, earlier)

    def row_names(self) -> set[str]:
        """The voters, tasks and criteria that rows name, folded."""
        columns = self["voter"] + self["criterion"]
        return {fold(label) for column in columns for label in column.compact().labels}

    @cached_property
    def directed(self) -> set[Column]:
        """The columns to which the options give a direction by name."""
        higher = self.settings.higher_is_better
        names = higher.keys() - {"*"} if isinstance(higher, Mapping) else ()
        return {column for name in names for column in self.table.matching(name)}

    @cached_property
    def values(self) -> Values:
        """The numbers in the columns of values."""
        columns = self["value"]
        if self.layout == "rows" and not self.benchmark:  # An error must not name a voter.
            columns = [c if is_numbered_voter(c) else replace(c, named=False) for c in columns]
        try:
            return read_values(self.table, columns, self.settings, self.layout == "rows")
        except InputError as error:
            words = stray_words(self.table, columns)
            if not 0 < len(words) <= 6:
                raise
            way = Reading(f"{', '.join(map(quoted, words))} means no value", self.blanks(words))
            raise AmbiguousError(str(error), [way]) from None

    def may_name_voters(self) -> bool:
        """Whether voters' names are kept. Tasks' are, judges' by default, and addresses never."""
        voters, asked = self["voter"], self.settings.name_voters
        if voters:
            settings = having("task", voters) + having("occasion", voters)
            public = len(having("voter", voters, JUDGE) + settings) == len(voters)
            names: Iterable[str] = ("".join(column.compact().labels) for column in voters)
        else:
            public = not self.private or all(map(is_numbered_voter, self["value"]))
            names = (column.name for column in self["value"])
        tasks = self.benchmark and (asked is not False or all(role_of(c.name) for c in voters))
        allowed = tasks or (public if asked is None else asked)
        return allowed and not any("@" in name and "." in name.split("@")[1] for name in names)

    def label(self, column: Column) -> str:
        """How a message refers to a column."""
        return f"column {column.number}" if self.private else quoted(column.name)

    def listing(self, columns: Sequence[Column], most: int = 6) -> str:
        """How a message refers to several."""
        return self.table.listing(columns, most, by_number=self.private)

    def option(self, columns: Sequence[Column]) -> str:
        """How an option refers to some columns."""
        return self.table.option(columns, by_number=self.private)

    def directions(self, columns: Sequence[Column], higher: bool) -> dict[str, bool]:
        """A value of `higher_is_better` that gives some columns a direction."""
        given = self.settings.higher_is_better
        earlier = dict(given) if isinstance(given, Mapping) else {}
        return earlier | {self.option([column]): higher for column in columns}

    def blanks(self, texts: Iterable[str]) -> dict[str, str]:
        """The option that makes some more texts stand for no value."""
        return {"na": join_list([*split_list(self.settings.na), *texts])}

    def options(self) -> Options:
        """The options that read a table of this shape so, whatever its cells hold."""
        found: dict[str, object] = {"layout": self.layout}
        if self.benchmark and self.layout != "columns":
            found["layout"] = "leaderboard"
        if columns := self["value"] + self["shown"] + self["best"] + self["worst"]:
            found["columns"] = self.option(columns)
        for use in ("item", "voter", "error", "count"):
            if self[use]:
                found[f"{use}_column"] = self.option(self[use])
        if self.cluster:
            found["cluster_column"] = self.option([self.cluster])
        if self.averaged and not self["criterion"]:
            found["average_repeats"] = True
        if self.kind:
            found["kind"] = self.kind
        if self.kind == "ratings" and self.direction_reasons and self.row_signs is None:
            mixed = {self.option([c]): c not in self.lower for c in self["value"]}
            found["higher_is_better"] = mixed if len(set(mixed.values())) > 1 else not self.lower
        return found

    def to_dict(self) -> dict[str, object]:
        """The plan as plain data. Neighbouring columns that are read alike come together."""

        def facts(column: Column) -> dict[str, str]:
            use, why = self.uses.get(column, ("unread", "it is not needed"))
            if column not in self.direction_reasons or use != "value":
                return {"role": use, "why": why}
            better = "lower" if column in self.lower else "higher"
            return {"role": use, "better": better, "why": self.direction_reasons[column]}

        def name(column: Column) -> str:
            return f"column {column.number}" if self.private else quoted(column.name)[1:-1]

        groups = groupby(self.table.columns, facts)
        columns = [{"names": list(map(name, group)), **shared} for shared, group in groups]
        return {"columns": columns, "options": dict(self.options())}


def _direction_flags(setting: object) -> list[str]:
    if not isinstance(setting, Mapping):
        return ["--higher-is-better" if setting else "--lower-is-better"]
    words = []
    for flag, wanted in (("--lower-is-better", False), ("--higher-is-better", True)):
        if names := [name for name, higher in setting.items() if higher == wanted]:
            words.append(f"{flag}={join_list(names)}")
    return words
