"""Draw overview.png from the files in examples/."""

from pathlib import Path

from matplotlib.figure import Figure

import rankagg as ra
from rankagg.io.leaderboards import read_leaderboards

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"


def main():
    boards = read_leaderboards(
        [EXAMPLES / f"leaderboard_{season}.csv" for season in ("spring", "autumn")],
        errors="standard_error",
        intervals="low:high",
        interval_level=0.95,
    )
    figure = Figure((13.5, 4.2), layout="constrained")
    figure.get_layout_engine().set(wspace=0.06)
    left, middle, right = figure.subplots(1, 3)
    ra.plot.ratings(*boards.scores.values(), names=("spring score", "autumn rating"), ax=left)
    ra.plot.bump(ra.read(EXAMPLES / "skating-marks.csv"), ax=middle)
    ra.plot.majority_graph(ra.read(EXAMPLES / "league.csv"), ax=right)
    figure.savefig(HERE / "overview.png", dpi=120)


if __name__ == "__main__":
    main()
