import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from rankagg.cli import main

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets. Tests that need it skip where it is absent."""
    folder = Path(os.environ.get("RANKAGG_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no public data: set RANKAGG_DATA")
    return folder


@pytest.fixture
def cli():
    """Run the command line in this process: `cli("aggregate", path).stdout`."""
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
