"""Two ratings of the same items."""

from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from rankagg.arrays import Floats
from rankagg.comparison import Comparison, compare
from rankagg.findings.words import some
from rankagg.plot.canvas import AS_TEXT, BLUE, FONT, RED, axes, label, size, title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_PAIRS = 25
MAX_NAMED = 30
MAX_VECTORS = 2000
"""More points than this are stored as an image, even in SVG and PDF."""


def ratings(x: Any, y: Any = None, *, ax: "Axes | None" = None, **options: Any) -> "Axes":
    """Each item's two values with their standard errors, and a line across each discordant pair.

    Of many discordant pairs, the widest are drawn. Better is always up and to the right.

    Args:
        x: A Comparison, or the first side as for `compare`.
        y: The second side.
        ax: Where to draw.
        options: For `compare`, such as `x_err`, `y_err` and `names`.
    """
    found = x if isinstance(x, Comparison) else compare(x, y, **options)
    ax, n = axes(ax), len(found.items)
    points = np.column_stack([found.x.values, found.y.values]).astype(float)
    crowded = n > MAX_NAMED
    ax.errorbar(
        points[:, 0],
        points[:, 1],
        xerr=found.x.errors,
        yerr=found.y.errors,
        fmt="o",
        color=BLUE,
        markersize=2.5 if crowded else 5,
        elinewidth=0.4 if crowded else 1,
        alpha=0.45 if crowded else 1,
        rasterized=n > MAX_VECTORS,
        zorder=2,
    )
    position = {item: k for k, item in enumerate(found.items)}
    pairs = [[position[a], position[b]] for a, b, *_ in found.widest_reversals(MAX_PAIRS)]
    for pair in pairs:
        ax.plot(*points[pair].T, color=RED, linewidth=1, zorder=3 if crowded else 1)
    ax.margins(0.08)
    for axis, side, name in zip((ax.xaxis, ax.yaxis), (found.x, found.y), found.names, strict=True):
        axis.set_label_text(label(name, 48), **AS_TEXT)
        axis.set_inverted(not side.higher_is_better)
    total = found.counts.discordant
    drawn = f", the widest {len(pairs)} drawn" * (len(pairs) < total)
    title(ax, f"tau {found.tau['sign']:z.2f}, {some(total, 'discordant pair')}{drawn}")
    named = dict.fromkeys([*(k for pair in pairs for k in pair), *range(0 if crowded else n)])
    _name_points(ax, ((label(found.items[k], 18), points[k]) for k in named))
    return ax


def _name_points(ax: "Axes", named: Iterable[tuple[str, Floats]]) -> None:
    """Put each name at the first free corner of its point. A name with no room is left out."""
    from matplotlib.transforms import Bbox

    ax.autoscale_view()
    room = 0.9 * np.array(size(ax))
    taken: list[Bbox] = []
    for text, point in named:
        anchor = ax.transLimits.transform(point) * room
        extent = np.array([0.6 * FONT * len(text) + 4, FONT + 3])
        for up, right in product((-1, 1), (1, -1)):
            box = Bbox(np.sort([anchor, anchor + extent * (right, up)], axis=0))
            if box.x0 >= 0 and box.x1 <= room[0] and not box.count_overlaps(taken):
                taken.append(box)
                ax.annotate(
                    text,
                    tuple(point),
                    (4 * right, 3 * up),
                    textcoords="offset points",
                    ha="left" if right > 0 else "right",
                    va="bottom" if up > 0 else "top",
                    fontsize=FONT - 1,
                    bbox={"color": "white", "alpha": 0.7, "pad": 0.4, "linewidth": 0},
                    in_layout=False,
                    zorder=4,
                    **AS_TEXT,
                )
                break
