"""Tables of ranks or ratings, with the items in columns or in rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rankagg.arrays import Floats, Ints
from rankagg.io.ballots import Marks
from rankagg.io.cells import Column, distinct_rows, words_of
from rankagg.io.layouts import roles
from rankagg.io.layouts.values import (
    count_column,
    holds_votes,
    in_words,
    kind_of,
    look_like_ranks,
    read_counts,
    read_errors,
    read_values,
    strict_share,
)
from rankagg.io.names import quoted, unguarded
from rankagg.io.settings import Settings
from rankagg.io.tables import Table, listing

SAMPLE = 2000
"""The ballots that are looked at to tell ranks from ratings."""


def read_grid(table: Table, settings: Settings) -> tuple[Marks, list[Column]]:
    """The marks, and the columns that were used."""
    votes = _vote_columns(table, settings)
    by_rows = _items_in_rows(table, votes, settings)
    count = None if by_rows else count_column(table, settings)
    labels = _item_columns(table, votes, settings) if by_rows else []
    votes = [column for column in votes if column is not count and column not in labels]
    errors = _error_columns(table, votes, settings)
    votes = [column for column in votes if column not in errors]
    if not settings.columns:
        votes = _check_voters(table, votes) if by_rows else _check_items(table, votes, settings)
    if not votes:
        raise table.refuse("found no ranks or ratings. Name their columns with --columns")
    values = read_values(table, list(map(_anonymous, votes)) if by_rows else votes, settings)
    items = _row_items(table, labels) if by_rows else _column_items(table, votes)
    grid = values.numbers if by_rows else values.numbers.T
    said = (
        [["rating"]] if errors else [words_of((roles.grid_parts(c) or [c.name])[0]) for c in votes]
    )
    kind = kind_of(table, values, grid[:SAMPLE], len(items), said, settings)
    if kind["kind"] == "ranks" and (low := values.numbers < 1).any():
        k, row = np.argwhere(low)[0]
        problem = "ranks start at 1. If 0 means unranked, use --na 0; if it is best, use "
        raise table.refuse(
            problem + "--kind ratings --lower-is-better",
            row,
            _anonymous(votes[values.origin[k]]) if by_rows else votes[values.origin[k]],
        )

    layout = "rows" if by_rows else "columns"
    if by_rows:
        voters, owners = _column_voters(table, votes, kind["kind"], settings), np.arange(len(votes))
    else:
        labels = table.select(settings.voter_column) or _voter_columns(table, votes)
        voters, owners = _row_voters(table, labels, settings), np.arange(len(table))
        labels = labels if voters else []
        if not (voters or errors):
            firsts, owners = distinct_rows(votes)
            grid = grid[firsts]
    line, cell, value = _best_first(grid, kind["higher_is_better"])
    spread = None
    if errors:
        given = [read_errors(table, c, ~np.isnan(values.numbers[k])) for k, c in enumerate(errors)]
        spread = np.stack(given)[(line, cell) if by_rows else (cell, line)]
    marks = Marks(
        items=items,
        ballot=np.array(values.origin)[line] if by_rows else line,
        item=cell if by_rows else np.array(values.origin)[cell],
        value=value,
        errors=spread,
        counts=np.bincount(owners, None if by_rows else read_counts(table, count)).astype(float),
        rows=np.array([column.number for column in votes]) if by_rows else table.rows,
        owners=owners,
        merged=len(grid) < len(owners),
        unit="column" if by_rows else "row",
        voters=voters,
        about={
            "description": f"{in_words(kind)}, with items in {layout}",
            "layout": layout,
            "grades": list(values.grades),
        },
        **kind,
    )
    return marks, [*votes, *errors, *labels, *filter(None, [count])]


def _anonymous(column: Column) -> Column:
    """A voter's column, as a message may show it."""
    return column if roles.is_numbered_voter(column) else replace(column, named=False)


def _best_first(grid: Floats, higher_is_better: bool) -> tuple[Ints, Ints, Floats]:
    """The line, position and value of each number in a grid. Sorting is cheapest in this shape."""
    order = np.argsort(-grid if higher_is_better else grid, axis=1, kind="stable")
    ordered = np.take_along_axis(grid, order, axis=1)
    given = ~np.isnan(ordered)
    return np.arange(len(grid)).repeat(given.sum(axis=1)), order[given], ordered[given]


def joined_names(table: Table, columns: Sequence[Column]) -> list[str]:
    """Each row's name, made of its cells in some columns."""
    cells = [list(map(unguarded, column.cells)) for column in columns]
    return (
        cells[0]
        if len(cells) == 1
        else [" / ".join(filter(None, x)) for x in zip(*cells, strict=True)]
    )


def may_name(columns: Sequence[Column], settings: Settings) -> bool:
    """Whether the voters in these columns may be shown: judges may, and email addresses never."""
    if not columns or any("@" in "".join(column.labels) for column in columns):
        return False
    if settings.name_voters is None:
        return len(roles.having(roles.JUDGE, columns)) == len(columns)
    return settings.name_voters


def _row_voters(table: Table, columns: Sequence[Column], settings: Settings) -> list[str] | None:
    """The name of each row's voter, if names may be shown and tell the voters apart."""
    names = joined_names(table, columns) if may_name(columns, settings) else []
    return names if len(set(names) - {""}) == len(table) else None


def _column_voters(
    table: Table, votes: Sequence[Column], kind: str, settings: Settings
) -> list[str] | None:
    names = [column.name for column in votes]
    panel = kind == "ratings" and not roles.having(roles.ELECTED, table.columns)
    public = panel or all(map(roles.is_numbered_voter, votes))
    shown = public if settings.name_voters is None else settings.name_voters
    return names if shown and len(set(names)) == len(names) and "@" not in "".join(names) else None


def _voter_columns(table: Table, votes: Sequence[Column]) -> list[Column]:
    others = table.besides(votes)
    return (roles.having(roles.VOTER, others) or [c for c in others if not c.numeric])[:1]


def _vote_columns(table: Table, settings: Settings) -> list[Column]:
    """The columns that are asked for, or those of a form's grid, or any that could hold votes."""
    if settings.columns:
        return table.select(settings.columns)
    asked: dict[str, list[tuple[str, Column]]] = {}
    for column in table.columns:
        if parts := roles.grid_parts(column):
            asked.setdefault(" ".join(words_of(parts[0])), []).append((parts[0], column))
    if any(len(grid) > 1 for grid in asked.values()):
        first, *others = (grid[0][0] for grid in asked.values())
        if others:
            raise table.refuse(
                f"it holds several questions: {', '.join(map(quoted, [first, *others[:11]]))}. "
                f"Choose one with --columns, as in --columns {first[:30].split(',')[0] + '*'!r}"
            )
        return [column for grid in asked.values() for _, column in grid]
    taken = {*table.select(settings.voter_column), *table.select(settings.item_column)}
    return [
        column
        for column in table.columns
        if (holds_votes(column, settings) or _nobody_ranked(column))
        and (column.named or not table.header_row)
        and not (column in taken or roles.is_detail(column))
    ]


def _nobody_ranked(column: Column) -> bool:
    """Whether a column is empty, and is not a question that nobody answered."""
    return not (column.sample or column.name.endswith("?") or "".join(column.words) in roles.COUNT)


def _items_in_rows(table: Table, votes: Sequence[Column], settings: Settings) -> bool:
    if settings.layout or settings.item_column or settings.voter_column or settings.count_column:
        return settings.layout == "rows" or (not settings.layout and bool(settings.item_column))
    others = table.besides(votes)
    if not votes or all(map(roles.grid_parts, votes)) or any(map(roles.holds_emails, others)):
        return False
    voters, items = (roles.having(role, table.columns) for role in (roles.VOTER, roles.ITEM))
    if bool(voters) != bool(items):
        return bool(items)
    texts = [column for column in others if column.sample and not column.numeric]
    if sum(map(roles.is_numbered_voter, votes)) > 1 or (texts and len(votes) == 1):
        return True
    if not texts or table.find({"count", "weight"}):
        return False
    if table.find(roles.ERROR):
        return True
    values = read_values(table, votes, settings).numbers[:SAMPLE, :SAMPLE]
    if (down := look_like_ranks(values)) != look_like_ranks(values.T):
        return down
    raise table.refuse(
        "each row may be a voter or an item. Use --layout columns if the columns are the items, "
        "or --layout rows if the rows are"
    )


def _item_columns(table: Table, votes: Sequence[Column], settings: Settings) -> list[Column]:
    texts = [c for c in table.besides(votes) if c.sample and not c.numeric]
    found = (
        table.select(settings.item_column)
        or (roles.having(roles.ITEM, table.columns) or table.find({"name", "title"}) or texts)[:1]
    )
    if not found:
        raise table.refuse("say which column names the items with --item-column")
    return found


def _error_columns(table: Table, votes: Sequence[Column], settings: Settings) -> list[Column]:
    """One column of standard errors for each column of ratings, or none."""
    if settings.error_column:
        errors = table.select(settings.error_column)
        if len(errors) != len(set(votes) - set(errors)):
            raise table.refuse("--error-column needs one column for each of the --columns")
        return errors
    errors = [c for c in table.columns if c.numeric and roles.ERROR.intersection(c.words[-1:])]
    rated = [column for column in votes if column not in errors]
    if len(rated) == len(errors) == 1 and not settings.columns:
        return errors
    stems = {
        " ".join(c.words[:-1]).removesuffix(" standard").removesuffix(" std"): c for c in errors
    }
    found = [stems.get(" ".join(column.words)) for column in rated]
    return list(filter(None, found)) if all(found) else []


def _check_voters(table: Table, votes: list[Column]) -> list[Column]:
    """The columns that are each one voter's opinion, if there is no doubt about them."""
    if len(judges := list(filter(roles.is_numbered_voter, votes))) > 1:
        return judges
    votes = [column for column in votes if "".join(column.words) not in roles.SUMMARY] or votes
    ranks = [column for column in votes if roles.RANK.intersection(column.words)]
    odd = [c for c in votes if (roles.STATISTIC | roles.ERROR).intersection(c.words)]
    if len(votes) > 1 and (odd := odd or ranks * (len(ranks) < len(votes))):
        private = roles.having(roles.ELECTED, table.columns)
        raise table.refuse(
            f"{listing(odd, 3)} may hold no ranks or ratings. Choose with --columns"
            + ("" if private else f" from {listing(votes, 30)}")
        )
    return votes


def _check_items(table: Table, votes: list[Column], settings: Settings) -> list[Column]:
    """The columns that are each an item, if there is no doubt about them."""
    head = table.take(np.arange(len(table)) < SAMPLE, "")
    sample = dict(zip(table.columns, head.columns, strict=True))

    def ballots(columns: Sequence[Column]) -> Floats:
        return read_values(head, [sample[column] for column in columns], settings).numbers.T

    if len(votes) == 1 and (roles.RANK | roles.RATING).issuperset(votes[0].words):
        raise table.refuse("say which column names the items with --item-column")
    if len(votes) < 2 or all(map(roles.grid_parts, votes)):
        return votes
    values = ballots(votes)
    for column in filter(roles.is_detail, table.columns):  # A candidate may be called Ward.
        if len(column.sample) <= len(votes) + 1 and column.numeric and column.words != ["id"]:
            wider = sorted([*votes, column], key=lambda c: c.number)
            if strict_share(ballots(wider)) > strict_share(values):
                votes, values = wider, ballots(wider)
    tops = np.nan_to_num(np.abs(values)).max(axis=0)
    rest = np.delete(values, top := int(tops.argmax()), axis=1)
    if len(tops) == len(votes) > 2 and not look_like_ranks(values):
        usual = np.median(np.abs(values[:, top][~np.isnan(values[:, top])])) if tops[top] else 0
        if (look_like_ranks(rest) and tops[top] > len(votes)) or usual > 3 * np.delete(
            tops, top
        ).max() > 0:
            problem = "its numbers are unlike the others. Name the items with --columns"
            raise table.refuse(problem, column=votes[top])
    return votes


def _column_items(table: Table, votes: Sequence[Column]) -> list[str]:
    parts = list(filter(None, map(roles.grid_parts, votes)))
    names = [column.name for column in votes]
    if len(parts) == len(votes) and len({tuple(words_of(question)) for question, _ in parts}) == 1:
        names = [item for _, item in parts]
    elif not table.header_row:
        names = [str(column.number) for column in votes]
    if len(set(names)) < len(names):
        twice = Counter(names).most_common(1)[0][0]
        raise table.refuse(f"two columns are for {quoted(twice)}. Choose by number with --columns")
    return names


def _row_items(table: Table, labels: Sequence[Column]) -> list[str]:
    names = joined_names(table, labels)
    first: dict[str, int] = {"": -1}
    for k, name in enumerate(names if len({"", *names}) <= len(names) else ()):
        if first.setdefault(name, k) != k:
            raise table.refuse(
                f"its item is also in row {table.rows[first[name]]}. Name columns that tell the "
                "rows apart with --item-column, or keep some rows with --where"
                if name
                else "the item has no name",
                k,
                labels[0],
            )
    return names
