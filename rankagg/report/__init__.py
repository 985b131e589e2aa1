"""One self-contained HTML page about a result, for people who will never run the tool.

It needs the `plot` extra.
"""

from rankagg.report.page import render, write

__all__ = ["render", "write"]
