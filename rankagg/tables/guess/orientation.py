"""Whether the items of a table of numbers head its columns, or are named in its rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from rankagg.tables.cells import Column
from rankagg.tables.grades import strength
from rankagg.tables.guess.keys import (
    is_key,
    is_timestamp,
    item_column,
    label_column,
    names_each_row,
    names_people,
    text_columns,
    vote_columns,
    voter_column,
)
from rankagg.tables.guess.samples import MOST_COLUMNS, are_marks, are_whole, on_one_scale, samples
from rankagg.tables.guess.scales import look_like_ranks
from rankagg.tables.names import quoted
from rankagg.tables.plan import AmbiguousError, Options, ask
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import Table
from rankagg.tables.values import holds_ticks, holds_votes, sample
from rankagg.tables.vocabulary import (
    having,
    holds_emails,
    is_detail,
    is_measure,
    is_numbered_voter,
    is_skill,
    measure_in,
    role_among,
    role_of,
    task_columns,
)
from rankagg.tables.wording import grid_parts
from rankagg.tables.words import GIVEN_NAMES, JUDGE, PLACE, SLOW, SOURCE, SYSTEM, VOTER

Heads: TypeAlias = Literal["items", "measures"] | None
"""What the names of the columns of numbers stand for, if they show it."""

_MOMENT = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T]\d\d?:\d\d")
_PEOPLE = VOTER - SOURCE - {"user", "username"}
"""Voters who are not just whoever sent in a result."""
_SETTINGS = ("task", "contest", "occasion", "seed")


class Keys(NamedTuple):
    """The columns that name each row's item, and those that name its voter, if any do."""

    items: list[Column]
    voters: list[Column]


def row_keys(table: Table, settings: TableSettings) -> Keys | None:
    """The columns that say what a row is about, or None if the items head the columns."""
    layout = settings.layout
    if layout == "columns":
        return None
    items = table.select(settings.item_column) or item_column(table)
    voters = table.select(settings.voter_column) or voter_column(table, items)
    votes = [column for column in vote_columns(table, settings) if column not in items]
    heads = _heads(table, [column for column in votes if column not in voters])
    long = bool(layout in ("long", "criteria") or settings.value_column)
    if not items:
        items = _repeated_item(table, settings, voters, "measures" if long else heads)
        if items and not settings.voter_column:
            voters = voter_column(table, items)
        long = long or bool(items)
    if items and voters and layout != "rows" and (long or _is_long(table, settings, items, voters)):
        return Keys(items, voters)
    if layout in ("long", "criteria") and not (items and items[0].repeats):
        lacking = "voter" if items else "item"
        raise table.refuse(f"choose the --{lacking}-column from {table.listing(table.columns)}")
    if not (layout or items or settings.voter_column):
        _check_no_sheet(table, settings, votes, heads)
    if not (long or _items_in_rows(table, settings, items, votes, heads)):
        return None
    items = items or label_column(table, settings)
    if not items:
        raise table.refuse("say which column names the items with --item-column")
    return Keys(items, [c for c in table.select(settings.voter_column) if c not in items])


def _heads(table: Table, votes: Sequence[Column]) -> Heads:
    """Measures are such as a leaderboard or a judging sheet has, and no items would be."""
    grids = (grid_parts(column) for column in votes if not is_measure(column.name))
    if max(Counter(parts[0] for parts in grids if parts).values(), default=0) > 1:
        return "items"
    votes = [c for c in votes[:MOST_COLUMNS] if role_of(c.name) not in (*_SETTINGS, "fact")]
    names = [column.name for column in votes]
    if sum(map(is_numbered_voter, votes)) > 1 or role_among(names) == "voter":
        return "measures"
    if role_among(names) == "item":
        return "items"
    measures = sum(map(is_measure, names))
    several = len(set(map(measure_in, names)) - {None}) > 1
    if task_columns(table.columns):
        measures += len(having("rating", votes) + having("rank", votes))
        return "measures" if 2 * measures > len(votes) or several else None
    roles = {role_of(name) for name in names if name not in GIVEN_NAMES or len(names) < 3}
    summed = any(len(c.sample) > 1 for c in having("summary", table.columns))
    says_so = (
        summed
        or not roles.isdisjoint(["rank", "rating", "error"])
        or measures >= min(2, len(votes) / 2)
        or several
        or 2 * sum(map(is_skill, names)) >= max(4, len(votes))
        or len({word for column in votes for word in SLOW.intersection(column.words)}) > 1
    )
    return "measures" if votes and says_so else None


def _repeated_item(
    table: Table, settings: TableSettings, voters: list[Column], heads: Heads
) -> list[Column]:
    """Where a voter, task or occasion has several rows, the column that tells them apart."""
    keys = [c for c in voters if c.repeats]
    if heads == "measures":
        keys = keys or [c for c in _setting_columns(table) if len(c.labels) > 1 and c.repeats]
    if not keys or (not voters and names_each_row(table.columns[0])):
        return []
    votes = vote_columns(table, settings)
    numbers = [c for c in table.columns if c.numeric and role_of(c.name) in ("id", "fact")]
    on_a_sheet = having("voter", keys, JUDGE) and not task_columns(table.columns)
    named = text_columns(table, settings) + (numbers if on_a_sheet else [])
    named = [c for c in named if c not in keys and role_of(c.name) not in (*_SETTINGS, "voter")]
    if heads == "measures" and having("voter", keys) and not named:
        return _item_of_two(table, keys[0], _setting_columns(table))
    asked = settings.layout in ("long", "criteria") or settings.value_column
    wider = [*keys, *_setting_columns(table)] if heads == "measures" or len(votes) == 1 else keys
    pairs = {column: len(table.groups([*wider, column])[0]) for column in named}
    sets = len(table.groups(wider)[0]) if named else 0
    for column in sorted(named, key=lambda column: pairs[column] < len(table)):
        sent_again = len(table) - pairs[column]  # A judge may send a form twice.
        if sent_again and 3 * sent_again > len(table) - sets:
            continue
        if not (asked or column.repeats) or pairs[column] == sets:
            continue
        others = [vote for vote in votes if vote is not column]
        asks = all(vote.name.endswith("?") for vote in others)
        marked = asks or any(is_skill(vote.name) for vote in others)
        if heads == "measures" or len(others) == 1 or (marked and names_people(keys)):
            return [column]
        if not settings.layout:
            readings: dict[str, Options] = {
                "it names the items": {"item_column": table.option([column])},
                f"the items are {table.listing(others, 4)}": {"layout": "columns"},
            }
            raise ask(table, "each voter has a row for each name in it", readings, column)
    return []


def _item_of_two(table: Table, people: Column, others: list[Column]) -> list[Column]:
    """Voters may rate dates or places. Members or judges may also be ranked on each."""
    others = [column for column in others if len(column.labels) > 1]
    if not others or {"member", "judge", "user", "participant"}.isdisjoint(people.words):
        return others[-1:]
    raise _pair_question(table, (people, others[-1]), {})


def _pair_question(
    table: Table, pair: Sequence[Column], more: dict[str, Options]
) -> AmbiguousError:
    """Which of two columns names the items, and which the voters."""
    readings: dict[str, Options] = {
        f"{quoted(item.name)} names the items, and {quoted(voter.name)} the voters": {
            "item_column": table.option([item]),
            "voter_column": table.option([voter]),
        }
        for voter, item in (pair, pair[::-1])
    }
    return ask(table, f"it has a row for each pair in {table.listing(pair)}", readings | more)


def _setting_columns(table: Table) -> list[Column]:
    return [c for c in table.columns if role_of(c.name) in _SETTINGS and is_key(table, c)]


def _check_no_sheet(
    table: Table, settings: TableSettings, votes: list[Column], heads: Heads
) -> None:
    """Two columns of names, with a row for most pairs of them, may be judges and their entries."""
    texts = [c for c in text_columns(table, settings) if 1 < len(c.sample) < len(table)]
    texts = [c for c in texts if not is_detail(c) and role_of(c.name) != "occasion"]
    second = table.columns[1:2]
    if len(texts) == 1 and len(votes) > 1 and votes[:1] == list(second):  # Entries may be numbered.
        texts += [c for c in second if c.uses.min() == texts[0].kinds[0]]
    named = any(not column.repeats for column in table.find({"name"}))
    if named or having("task", texts) or not votes or heads == "items":
        return
    for pair in combinations(texts[:6], 2):
        sizes = [column.kinds[0] for column in pair]
        if 2 * max(sizes) <= len(table) and not table.repeated_rows(pair):
            other: dict[str, Options] = (
                {"together they name the items": {"item_column": table.option(pair)}}
                if heads == "measures"
                else {"each row is a voter, and each column an item": {"layout": "columns"}}
            )
            raise _pair_question(table, pair, other)


def _is_long(
    table: Table, settings: TableSettings, items: list[Column], voters: list[Column]
) -> bool:
    """Whether each row is one voter's word on one item."""
    if settings.voter_column and (settings.item_column or voters[0].repeats):
        return True
    if items[0].repeats and (voters[0].repeats or settings.item_column):
        return True
    if having("item", items, SYSTEM) and len(voters[0].labels) == 1:
        return False  # A leaderboard may say who judged all its models.
    people = having("voter", voters, _PEOPLE)
    labels = items + having("error", table.columns) + having("task", table.columns)
    votes = [column for column in vote_columns(table, settings) if column not in labels]
    if voters[0].numeric and len(voters[0].words) == 1:  # A column called Critic may hold marks.
        return len(votes) == 1 and role_of(votes[0].name) in ("rank", "rating") and bool(people)
    judged = having("voter", people, JUDGE) and voters[0].repeats
    return bool(people) and (len(votes) == 1 or bool(judged))


def _items_in_rows(
    table: Table, settings: TableSettings, items: list[Column], votes: list[Column], heads: Heads
) -> bool:
    """The options decide, or else the columns' names, or else their numbers."""
    if settings.layout or settings.item_column or settings.voter_column or settings.count_column:
        return bool(settings.layout or settings.item_column)
    texts = text_columns(table, settings)
    form = heads == "items" and (not items or any(map(grid_parts, votes)))
    if not votes or form or any(map(holds_emails, table.besides(votes))):
        others = [column for column in table.columns if holds_votes(column, settings)]
        tallied = len(table.columns) == 2 and texts and having("count", others)
        return not votes and bool((items and others) or tallied)
    voters = having("voter", texts if items else table.columns)
    voters = voters or [column for column in texts[:1] if role_among(column.sample) == "voter"]
    if having("item", items, SYSTEM) or (items and heads == "measures"):
        voters = [c for c in having("voter", voters, _PEOPLE) if len(c.labels) > 1]
        if any(measure_in(column.name) for column in votes):
            voters = [column for column in voters if not is_timestamp(column)]
    if (items and not voters) or sum(map(is_numbered_voter, votes)) > 1:
        return True
    indexed = table.header_row and not table.columns[0].named
    if not (texts or indexed):
        return False
    if texts and len(votes) == 1 and sum(map(holds_ticks, texts)) < 2:
        return True
    if heads != "measures" and not items and _is_form(texts, votes):
        return False
    numbers = samples(table, votes[:2000])
    measured = bool(texts) and heads == "measures"
    tasks = task_columns(table.columns) or [c for c in texts[:1] if role_among(c.sample) == "task"]
    tasks = tasks or having("contest", texts[:1])
    voters = voters or [c for c in texts[:1] if is_detail(c) and c.repeats]  # As a precinct is.
    if not items and (voters or tasks):
        return measured and not look_like_ranks(numbers.T) and not are_whole(numbers)
    ranks_run_down = look_like_ranks(numbers)
    if ranks_run_down != look_like_ranks(numbers.T):
        return ranks_run_down
    if measured or (texts and _differ_in_scale(table, votes, texts)):
        return True
    if table.find({"count", "weight"}) or not (texts or ranks_run_down):
        return False
    readings: dict[str, Options] = {
        "each column is an item, and each row a voter": {"layout": "columns"},
        "each row is an item, and each column a voter or a task": {"layout": "rows"},
    }
    if settings.higher_is_better is None and not (settings.kind or are_marks(numbers)):
        lower: Options = {"layout": "rows", "higher_is_better": False}
        readings["each row is an item, and lower is better"] = lower
    raise ask(table, "each row may be a voter or an item", readings)


def _is_form(texts: list[Column], votes: list[Column]) -> bool:
    """Whether the rows are people's answers: each has a time of sending, or grades in words."""
    sent = any(_MOMENT.match(column.cell(0)) and len(column.sample) > 1 for column in texts[:3])
    return sent or all(strength(label) is not None for c in votes for label in c.sample)


def _differ_in_scale(table: Table, votes: list[Column], texts: list[Column]) -> bool:
    """Whether places or fractions of many sizes stand by the names. Items would share one scale."""
    if PLACE.intersection(texts[0].words) and not texts[0].repeats:
        return True
    numbers = [sample(table, column) for column in votes[:20]]
    alike = [on_one_scale(x, y) for x, y in combinations(numbers, 2)]
    return len(numbers) > 3 and sum(alike) < 0.4 * len(alike) and not are_whole(np.stack(numbers))
