"""Two ratings of the same items."""

from collections.abc import Mapping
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

_SIDES = [(1, -1), (-1, 1), (1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)]
_LEADER = {"arrowstyle": "-", "linewidth": 0.5, "shrinkA": 0}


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
    ax.margins(0.1)
    for axis, side, name in zip((ax.xaxis, ax.yaxis), (found.x, found.y), found.names, strict=True):
        axis.set_label_text(label(name, 48), **AS_TEXT)
        axis.set_inverted(not side.higher_is_better)
    total = found.counts.discordant
    drawn = f", the widest {len(pairs)} drawn" * (len(pairs) < total)
    title(ax, f"tau {found.tau['sign']:z.2f}, {some(total, 'discordant pair')}{drawn}")
    named = dict.fromkeys([*(k for pair in pairs for k in pair), *range(0 if crowded else n)])
    names = {k: label(found.items[k], 18) for k in named}
    _name_points(ax, points, names)
    return ax


def _name_points(ax: "Axes", points: Floats, names: Mapping[int, str]) -> None:
    """Put each name on the first side of its point that is clear of all names and named points.

    One that must stand further off gets a line to its point, and one with no room is left out.
    """
    from matplotlib.transforms import Bbox

    ax.autoscale_view()
    room = 0.95 * np.array(size(ax))
    anchors = ax.transLimits.transform(points) * room
    taken = [Bbox([anchors[k] - 2, anchors[k] + 2]) for k in names]
    for k, text in names.items():
        half = np.array([0.29 * FONT * len(text), 0.45 * FONT])
        for reach, side in product((7, 20), np.array(_SIDES)):
            gap = side * reach / np.abs(side).sum()
            middle = anchors[k] + gap + side * half
            box = Bbox([middle - half, middle + half])
            if box.x0 >= 0 and box.x1 <= 1.03 * room[0] and not box.count_overlaps(taken):
                taken.append(box)
                ax.annotate(
                    text,
                    tuple(points[k]),
                    tuple(gap),
                    textcoords="offset points",
                    ha=("center", "left", "right")[side[0]],
                    va=("center", "bottom", "top")[side[1]],
                    fontsize=FONT - 1,
                    bbox={"color": "white", "alpha": 0.7, "pad": 0.4, "linewidth": 0},
                    arrowprops=_LEADER if reach > 7 else None,
                    zorder=4,
                    **AS_TEXT,
                )
                break
