"""Reading a table as its plan says: one reader for each layout."""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name

from rankagg.data.pairwise import Pairwise
from rankagg.io.ballots import RawBallots
from rankagg.tables.cells import Column
from rankagg.tables.files import InputFile
from rankagg.tables.guess import guess
from rankagg.tables.guess.choices import has_title, starts_with_ballot
from rankagg.tables.guess.matches import match_plan
from rankagg.tables.opening import frame_table, read_table
from rankagg.tables.plan import Options, Plan, ask
from rankagg.tables.settings import TableSettings
from rankagg.tables.table import set_aside_notes
from rankagg.tables.vocabulary import holds_emails

_READERS = {
    "choices": "names:read_choices",
    "orders": "names:read_orders",
    "lists": "names:read_lists",
    "best-worst": "names:read_best_worst",
    "columns": "grids:read_columns",
    "rows": "grids:read_rows",
    "long": "long:read_long",
    "criteria": "long:read_long",
    "matches": "matches:read_matches",
    "matrix": "matches:read_matrix",
}
"""Each is imported on first use."""


def read_layout(file: InputFile, settings: TableSettings) -> RawBallots | Pairwise:
    """The marks in a file's table, or the tally of its matches."""
    table = read_table(file, settings)
    maybe_headless = settings.header is None and settings.layout != "matrix"
    if maybe_headless and starts_with_ballot(table) and not match_plan(table, settings):
        if has_title(table):
            readings: dict[str, Options] = {
                "every row is a ballot": {"header": 0},
                "the ballots start there": {"header": table.header_row - 1, "layout": "choices"},
                "it names the columns": {"header": table.header_row},
            }
            raise ask(table, f"row {table.header_row} looks like a ballot", readings)
        table = read_table(file, replace(settings, header=0))
    return _follow(guess(table, settings))


def read_frame(frame: object, settings: TableSettings) -> RawBallots | Pairwise:
    """The same for a pandas, polars or pyarrow frame."""
    return _follow(guess(frame_table(frame, settings), settings))


def _follow(plan: Plan) -> RawBallots | Pairwise:
    """What the plan's reader finds, with the plan and notes on what was and was not read."""
    reader = resolve_name(f"{__name__}.{_READERS[plan.layout]}")
    found: RawBallots | Pairwise = reader(plan)
    about = {"layout": "leaderboard" if plan.benchmark else plan.layout, "plan": plan.to_dict()}
    notes = [*plan.table.notes, *plan.notes]
    if isinstance(found, Pairwise):
        found.source = {**found.source, **about, "notes": [*notes, *found.source["notes"]]}
        return found
    notes += [*found.about.get("notes", ()), *_notes_on_columns(plan, found)]
    if found.unit == "row":
        found = replace(found, unread=found.unread or plan.table.unread)
    else:
        notes += set_aside_notes(plan.table.unread)
    return replace(found, about={**found.about, **about, "notes": notes})


def _notes_on_columns(plan: Plan, marks: RawBallots) -> list[str]:
    notes = [f"Column {plan.label(c)} gives the number of voters." for c in plan["count"]]
    if plan.lower and len(plan.lower) < len(plan["value"]):
        lower = [column for column in plan["value"] if column in plan.lower]
        notes.append(f"Lower is better in {plan.listing(lower, 12)}, whose values are negated.")
    if plan.weights:
        listed = (f"{plan.label(c)} {plan.weights.get(c, 1):g}" for c in plan["value"][:12])
        notes.append(f"The weights are {', '.join(listed)}.")
    if marks.errors is not None:
        notes.append("The ratings have standard errors.")
    unread = plan.unread
    if plan.layout == "columns" and marks.voters is None:
        unread = plan["voter"] + unread
    if unread:
        notes.append(f"Columns not read as votes: {plan.listing(unread, 12)}.")
    again = 0 if plan.layout in ("long", "criteria") else _repeated_addresses(unread)
    if again:
        notes.append(f"Rows that repeat an earlier email address, and still count: {again}.")
    return notes


def _repeated_addresses(unused: Sequence[Column]) -> int:
    """How often a form was sent again from one address. Forms have no more than 100,000 rows."""
    for column in unused:
        if len(column.codes) <= 100_000 and holds_emails(column):
            return int(column.filled.sum()) - len({x.casefold() for x in column.labels if x})
    return 0
