"""What a small job loads, and what a large one does without a place for its cache."""

import pytest

from tests.conftest import run_python

HEAVY = {"numba", "scipy", "networkx", "polars", "pulp", "matplotlib", "pandas", "jinja2"}


@pytest.mark.parametrize(
    "job",
    [
        "ra.kemeny(ra.generate.uniform(8, 5)).to_dict()",
        "ra.borda(ra.generate.uniform(500, 5))",
        "ra.fuse([['a', 'b'], ['b', 'c']])",
        "ra.tau([1, 2, 3], [1, 3, 2])",
        "main(['aggregate', 'examples/mayor.txt'], standalone_mode=False)",
        "main(['elect', 'examples/mayor.txt'], standalone_mode=False)",
    ],
)
def test_small_jobs_load_nothing_heavy(job):
    code = f"import sys, rankagg as ra; from rankagg.cli import main; {job}; print(*sys.modules)"
    loaded = set(run_python(code).split())
    assert "numpy" in loaded
    assert not HEAVY & loaded


def test_kernels_run_where_no_cache_can_be_written():
    code = (
        "import numpy as np; from rankagg.solver.moves import upsets; "
        "print(upsets.compiled(np.array([[0, -2.0], [2, 0]]), np.arange(2)))"
    )
    assert run_python(code, NUMBA_CACHE_LOCATOR_CLASSES="IPythonCacheLocator") == "2.0\n"
