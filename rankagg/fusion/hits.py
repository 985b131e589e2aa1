"""One list of hits, in any of the shapes that search engines return."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Number
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rankagg.arrays import Floats, midranks
from rankagg.errors import InputError
from rankagg.ranking import Ranking
from rankagg.tabular import Item, numbers

Getter: TypeAlias = Callable[[Any], Any] | str
"""A function of a hit, or the name of one of its fields or attributes."""


class Hits(NamedTuple):
    """A list's objects, their ids and their scores. An order scores 1 for its last hit, and up."""

    objects: Sequence[Any]
    ids: Sequence[Item]
    scores: Floats
    scored: bool


def read_hits(hits: Any, key: Getter | None = None, score: Getter | None = None) -> Hits:
    """Read ids, `{id: score}`, `(id, score)` pairs, or objects through `key` and `score`.

    >>> read_hits([("a", 0.5), ("b", 2)])
    Hits(objects=('a', 'b'), ids=('a', 'b'), scores=array([0.5, 2. ]), scored=True)
    """
    objects, scores = _objects_and_scores(hits, plain=key is None and score is None)
    if score is not None:
        scores = _get(score, objects)
    if key is None and scores is None and not {set, frozenset}.isdisjoint(map(type, objects)):
        return _tied(Ranking(objects))
    ids = objects if key is None else _get(key, objects)
    if scores is None:
        return _order(objects, ids)
    values = numbers(scores, "score")
    if values.ndim != 1:
        raise InputError("each score must be one number")
    if not (finite := np.isfinite(values)).all():
        raise InputError(f"the score of {ids[int(finite.argmin())]!r} must be a finite number")
    return Hits(objects, ids, values, scored=True)


def unhashable(error: TypeError) -> InputError:
    """What to raise when a hit cannot serve as its own id."""
    return InputError(f"an id must be hashable ({error}): pass key= to get the id of a hit")


def _objects_and_scores(hits: Any, plain: bool) -> tuple[Sequence[Any], Sequence[Any] | None]:
    if isinstance(hits, dict):
        return list(hits), list(hits.values())
    if not isinstance(hits, list):
        if isinstance(hits, Ranking):
            return [set(group) for group in hits.groups], None
        if hasattr(hits, "columns"):
            raise InputError("pass a frame's hits as zip(ids, scores), or use fuse_runs")
        if hasattr(hits, "items"):
            return _unzipped(list(hits.items()))
        if isinstance(hits, str | bytes | set | frozenset) or not isinstance(hits, Iterable):
            raise InputError(f"expected a list of hits, best first, not {hits!r:.60}")
        hits = hits.tolist() if isinstance(hits, np.ndarray) else list(hits)
    first = hits[0] if hits and plain else None
    if isinstance(first, tuple | list) and len(first) == 2 and isinstance(first[1], Number | None):
        return _unzipped(hits)
    return hits, None


def _unzipped(pairs: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    try:
        ids, scores = zip(*pairs, strict=True) if pairs else ((), ())
    except (TypeError, ValueError):
        raise InputError("if one hit is an (id, score) pair, all must be") from None
    return ids, scores


def _get(getter: Getter, objects: Sequence[Any]) -> list[Any]:
    if not isinstance(getter, str):
        return list(map(getter, objects))
    try:
        if objects and isinstance(objects[0], Mapping):
            return [hit[getter] for hit in objects]
        return [getattr(hit, getter) for hit in objects]
    except (KeyError, AttributeError, TypeError):
        raise InputError(f"a hit has no field {getter!r}") from None


def _order(objects: Sequence[Any], ids: Sequence[Item]) -> Hits:
    """A repeated hit keeps its first place, and those after it close up."""
    try:
        repeats = len(set(ids)) < len(ids)
    except TypeError as error:
        raise unhashable(error) from None
    if repeats:
        first = dict(zip(reversed(ids), reversed(objects), strict=True))
        ids = list(dict.fromkeys(ids))
        objects = [first[each] for each in ids]
    return Hits(objects, ids, np.arange(len(ids), 0.0, -1), scored=False)


def _tied(ranking: Ranking) -> Hits:
    return Hits(ranking.items, ranking.items, midranks(-ranking.levels), scored=False)
