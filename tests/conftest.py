import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from rankagg.cli import main

ROOT = Path(__file__).parents[1]


def said(result):
    """A result's findings, without its tables."""
    return " ".join(block for block in result.findings() if isinstance(block, str))


def run_python(code, **env):
    """What the code prints in a process of its own."""
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | env, text=True, timeout=200)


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
