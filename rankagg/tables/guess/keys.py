"""The columns that say what a row of numbers is about: its item, and its voter."""

from collections.abc import Sequence

from rankagg.tables.cells import Column
from rankagg.tables.guess.samples import are_whole
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table
from rankagg.tables.values import holds_ticks, holds_votes, sample
from rankagg.tables.vocabulary import (
    KEYS,
    having,
    is_detail,
    is_numbered_voter,
    measure_in,
    role_among,
    role_of,
    task_columns,
)
from rankagg.tables.words import ITEM, JUDGE, LABEL, SOURCE

_JUDGING = frozenset(["judging", "marking", "scoring", "reviewing", "evaluating", "rating"])
_OWN = frozenset(["your", "best", "favourite", "favorite", "member", "members", "type", "family"])
"""With one of these, a column such as "Your team" is not about the item that is judged."""


def item_column(table: Table) -> list[Column]:
    """The column that names items, by its name or its cells. Of several, that with most names."""
    words = [column for column in table.columns if not column.numeric and any(column.labels)]
    numbers = [c for c in having("item", table.columns) if c.numeric]
    found = (
        having("item", words)
        or [column for column in numbers if _numbers_items(table, column)]
        or [column for column in words if _mentions_item(column)]
        or _judged_participants(table)
        or [c for c in having("variant", table.columns[:2]) if c in words and len(c.labels) > 1]
        or [c for c in words[:4] if not role_of(c.name) and role_among(c.sample) == "item"]
    )
    own_names = bool(words) and names_each_row(words[0])  # Then a Team only describes the rows.
    found = [column for column in found if not (own_names and column.repeats)]
    return [max(found, key=lambda column: len(column.sample))] if found else []


def voter_column(table: Table, items: Sequence[Column]) -> list[Column]:
    """The column that names voters or tasks. Of several, that with most, as names may clash."""
    repeated = bool(items) and items[0].repeats
    others = table.besides(items)
    people = [c for c in having("voter", others) if not is_timestamp(c)]
    people = people or [c for c in others if not c.numeric and mentions_voter(c)]
    tasks = task_columns(others)
    if repeated:
        tasks = [c for c in having("task", others) + having("contest", others) if is_key(table, c)]
        people = people or [c for c in table.find({"yourname", "fullname"}) if c.repeats]
    found = [c for c in people if repeated or not c.numeric or len(c.words) > 1] or people or tasks
    if repeated and tasks and all(SOURCE.intersection(c.words) for c in people):
        found = tasks
    if len(found) < 2:  # Counting a long column's names is slow.
        return found
    return [max(found, key=lambda column: len(column.compact().labels))]


def label_column(table: Table, settings: TableSettings) -> list[Column]:
    """The likeliest column of names, where none is named for items."""
    texts = text_columns(table, settings)
    texts = [c for c in texts if not (role_of(c.name) == "voter" and c.repeats)]
    texts = [c for c in texts if role_of(c.name) not in ("task", "occasion")] or texts
    varied = [column for column in texts if 2 * len(column.labels) > len(table)]
    first = [c for c in table.columns[:1] if not c.named or role_of(c.name) in ("id", "variant")]
    return (table.find({"name", "title"}) or varied or texts or first)[:1]


def is_key(table: Table, column: Column) -> bool:
    """Whether a column is named for what rows are about, and holds names or whole numbers."""
    if not column.named or role_of(column.name) not in KEYS:
        return False
    return not column.numeric or are_whole(sample(table, column))


def names_people(voters: Sequence[Column]) -> bool:
    """Whether the voters are people or other judges, and not tasks or occasions."""
    return any(
        role_of(column.name) == "voter" or is_detail(column) or mentions_voter(column)
        for column in voters
        if role_of(column.name) != "occasion"
    )


def names_each_row(column: Column) -> bool:
    """Whether a column such as "GPU name" gives each row a name of its own."""
    return column.words[-1:] == ["name"] and not role_of(column.name) and not column.repeats


def is_timestamp(column: Column) -> bool:
    """Whether a column holds the time at which a form was sent."""
    return column.words in (["timestamp"], ["horodateur"], ["zeitstempel"])


def text_columns(table: Table, settings: TableSettings) -> list[Column]:
    """The columns that hold names or other text, and no votes."""
    asked = set(table.select(settings.columns))
    return [
        c for c in table.columns if c.sample and c not in asked and not holds_votes(c, settings)
    ]


def vote_columns(table: Table, settings: TableSettings) -> list[Column]:
    """The columns that may hold votes."""
    return table.select(settings.columns) or [
        column
        for column in table.columns
        if (column.named or not table.header_row) and holds_votes(column, settings)
        if not is_detail(column) and role_of(column.name) not in ("count", "id", "seed")
    ]


def _mentions_item(column: Column) -> bool:
    """Whether a name is like "Base model", "Team/Entry" or "Which team are you judging?"."""
    words = [word for word in column.words if word not in LABEL]
    if not words or _OWN.intersection(words) or mentions_voter(column) or holds_ticks(column):
        return False
    if len(words) > 3:
        return bool(_JUDGING.intersection(words) and {*ITEM, "group"}.intersection(words))
    return words[-1] in ITEM or (words[0] in ITEM and "/" in column.name)


def mentions_voter(column: Column) -> bool:
    """Whether a column is like "Judge model" or "Name of the judge", or holds "Voter 1"."""
    words = [
        w for w in column.words if w not in LABEL and w not in ("of", "the", "de", "del", "du")
    ]
    judges = JUDGE - SOURCE - {"j"} | {"judges", "reviewers"}
    if words and words[0] in judges and set(words[1:]) <= {"model", "llm", "initials"}:
        return True
    unnamed = not (role_of(column.name) or is_detail(column))
    return unnamed and role_among(column.sample) == "voter" and bool(column.filled.all())


def _judged_participants(table: Table) -> list[Column]:
    """Participants vote in a survey, but beside a judge they are the ones who are marked."""
    judges = having("voter", table.columns, JUDGE - SOURCE)
    if not any(c.repeats and (len(c.words) > 1 or not c.numeric) for c in judges):
        return []
    return having("voter", table.besides(judges), ["participant"])


def _numbers_items(table: Table, column: Column) -> bool:
    """Whether a column of numbers called Team or Library numbers the items, and is not one."""
    if not is_key(table, column) and not having("voter", table.columns[:1]):
        return False
    others = table.besides([column])
    keys = having("voter", others) + task_columns(others)
    return len(column.words) > 1 or any(
        is_numbered_voter(c)
        or measure_in(c.name)
        or role_of(c.name) in ("rating", "rank", "summary", "seed")
        or (c in keys and c.repeats and not is_timestamp(c))
        for c in others
    )
