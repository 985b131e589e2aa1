"""Counting pairs in O(n) when both sides take few distinct values, as grades and stars do."""

from typing import NamedTuple

import numpy as np

from rankagg.arrays import Array, Ints
from rankagg.correlation.counting import Counts
from rankagg.jit import kernel

MOST_GRADES = 1000
SLOT_BITS = 14


class Grades(NamedTuple):
    """Item i has the value `distinct[codes[i]]`."""

    distinct: Array
    codes: Ints


def graded(values: Array) -> Grades | None:
    """The values as grades, or None if too many differ for a table of them to pay."""
    words = np.ascontiguousarray(values, None if values.itemsize == 8 else np.int64)
    seen = np.empty(min(MOST_GRADES, int(len(words) ** 0.5)), dtype=np.uint64)
    slots, codes = np.zeros(1 << SLOT_BITS, dtype=np.uint16), np.empty(len(words), dtype=np.uint16)
    count = _encode.compiled(words.view(np.uint64), slots, seen, codes)
    return Grades(seen[:count].view(words.dtype), codes) if count else None


def grade_counts(x: Grades, y: Grades) -> Counts:
    """The counts, from the table of how often each two grades meet."""
    x_rank, y_rank = (np.sort(side.distinct).searchsorted(side.distinct) for side in (x, y))
    table = np.zeros((len(x_rank), len(y_rank)), dtype=np.int64)
    _tabulate.compiled(x.codes, x_rank, y.codes, y_rank, table)
    x_lower = table.cumsum(axis=0) - table
    through = x_lower.cumsum(axis=1)
    agree, ordered = np.vdot(table, through - x_lower), table.sum(axis=1) @ through[:, -1]
    columns = table.sum(axis=0)
    differ = ordered - np.vdot(table, through)
    return int(agree), int(differ), int(ordered), int(columns @ (columns.cumsum() - columns))


@kernel
def _encode(words: Ints, slots: Ints, seen: Ints, codes: Ints) -> int:
    """Number the distinct words through a hash table. Returns 0 if they overflow `seen`."""
    count, one = 0, np.uint64(1)
    for k in range(len(words)):
        word = words[k]
        mixed = (word ^ word >> np.uint64(32)) * np.uint64(0x9E37_79B9_7F4A_7C15)
        slot = mixed >> np.uint64(64 - SLOT_BITS)
        while slots[slot] and seen[slots[slot] - one] != word:
            slot = (slot + one) & np.uint64(len(slots) - 1)
        if not slots[slot]:
            if count == len(seen):
                return 0
            seen[count] = word
            slots[slot] = count = count + 1
        codes[k] = slots[slot] - one
    return count


@kernel
def _tabulate(x_codes: Ints, x_rank: Ints, y_codes: Ints, y_rank: Ints, table: Ints) -> None:
    for k in range(len(x_codes)):
        table[x_rank[x_codes[k]], y_rank[y_codes[k]]] += 1
