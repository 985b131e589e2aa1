"""What every rule returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from rankagg.arrays import Array, Floats, score_levels
from rankagg.display import Columns, Displayed
from rankagg.ranking import Ranking
from rankagg.tabular import Item


@dataclass(frozen=True)
class Certificate:
    """How good an answer is known to be: `lower_bound <= least possible cost <= cost`.

    Attributes:
        cost: The cost of the ranking returned.
        lower_bound: No ranking costs less.
        optimal: The two meet, so the ranking is proved best. Others may be as good.
        seconds: The time that the search took, without compiling.
        history: (seconds, cost, lower bound) each time that one of them improved.
    """

    cost: float
    lower_bound: float
    optimal: bool
    seconds: float = field(default=0.0, compare=False)
    history: tuple[tuple[float, float, float], ...] = field(default=(), repr=False, compare=False)

    @property
    def gap(self) -> float:
        """The share of the cost that a better ranking could save, at most."""
        return 0.0 if self.optimal or not self.cost else 1 - self.lower_bound / self.cost

    def to_dict(self) -> dict[str, Any]:
        """The certificate as JSON data."""
        return plain({key: getattr(self, key) for key in ("cost", "lower_bound", "optimal", "gap")})


@dataclass(frozen=True, eq=False, repr=False)
class Consensus(Displayed):
    """A rule's answer.

    Attributes:
        rule: The rule's name.
        ranking: All the items, best first.
        options: The settings that applied, defaults included.
        points: The score of each of `ranking.items`, if the rule gives scores.
        certificate: The cost and its lower bound, if the rule minimises a cost.
        working: The steps that led here, such as rounds and tie-breaks, as plain data.
    """

    rule: str
    ranking: Ranking
    options: Mapping[str, Any] = field(default_factory=dict)
    points: Array | None = None
    certificate: Certificate | None = None
    working: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def from_scores(
        cls,
        rule: str,
        items: Sequence[Item],
        scores: Array,
        options: Mapping[str, Any],
        *,
        noise: float | Floats = 0.0,
        higher_is_better: bool = True,
        working: Mapping[str, Any] | None = None,
    ) -> Self:
        """Rank by score. Scores that differ by no more than their rounding `noise` tie."""
        levels = score_levels(scores if higher_is_better else -scores, noise)
        shared = np.empty_like(scores)
        shared[levels] = scores
        ranking = Ranking.from_levels(items, levels)
        return cls(rule, ranking, options, shared[levels], working=working or {})

    @property
    def winners(self) -> list[Item]:
        """The items that win, jointly if there are several."""
        return [self.ranking.items[k] for k in np.flatnonzero(self.ranking.levels == 0).tolist()]

    @property
    def scores(self) -> dict[Item, float]:
        """Each item's score, best first. Where the rule has none, the number of items below it."""
        ranking, points = self.ranking, self.points
        if points is None:
            points = len(ranking) - np.cumsum(np.bincount(ranking.levels))[ranking.levels]
        items, scores = ranking.items, points.tolist()
        return {items[k]: scores[k] for k in ranking.indices.tolist()}

    @property
    def figures(self) -> dict[str, Mapping[Item, float]]:
        """By name, what the rule worked out for each item: its score, and any error or parts."""
        own = {} if self.points is None else {"score": self.scores}
        if errors := getattr(self, "errors", None):
            own["error"] = errors
        return {**own, **self.working.get("columns", {})}

    @property
    def optimal(self) -> bool:
        """Whether the ranking is proved to have the least cost."""
        return self.certificate is not None and self.certificate.optimal

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON data."""
        return {
            "rule": self.rule,
            "options": plain(self.options),
            "ranking": plain(self.ranking.groups),
            "winners": plain(self.winners),
            "scores": plain(self.scores),
            "certificate": self.certificate and self.certificate.to_dict(),
            **({"working": plain(self.working)} if self.working else {}),
        }

    def _columns(self) -> Columns:
        ranks, figures = self.ranking.ranks, {"score": self.scores, **self.figures}
        rest = {name: [figure[item] for item in ranks] for name, figure in figures.items()}
        return {"rank": list(ranks.values()), "item": list(ranks), **rest}

    def __repr__(self) -> str:
        groups = self.ranking.groups
        head = " > ".join(" = ".join(map(str, group)) for group in groups[:10])
        return f"<Consensus by {self.rule}: {head}{' > ...' * (len(groups) > 10)}>"


def plain(data: Any) -> Any:
    """`data` in the types that JSON has. NaN becomes None, and unknown objects become text."""
    if isinstance(data, np.ndarray | np.generic):
        data = data.tolist()
    if data is None or isinstance(data, str | int):
        return data
    if isinstance(data, float):
        if not np.isfinite(data):
            return None
        return int(data) if data.is_integer() and abs(data) < 2**53 else data
    if isinstance(data, Mapping):
        name = str if len(set(map(str, data))) == len(data) else repr  # 1 and "1" stay apart.
        return {name(key): plain(value) for key, value in data.items()}
    return [plain(value) for value in data] if isinstance(data, list | tuple) else str(data)
