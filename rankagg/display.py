"""What results share: a data frame, and a display in Jupyter."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from rankagg.errors import check_choice

Columns = Mapping[str, Sequence[Any]]


class Displayed(ABC):
    """A result that converts to a data frame, and shows its findings in Jupyter."""

    def to_frame(self, library: str = "polars") -> Any:
        """The result as a `"polars"` or `"pandas"` frame. Labels of mixed types become text."""
        import narwhals

        check_choice("library", library, ("polars", "pandas"))
        columns = {name: _of_one_type(values) for name, values in self._columns().items()}
        return narwhals.from_dict(columns, backend=import_module(library)).to_native()

    @abstractmethod
    def _columns(self) -> Columns:
        """The frame's columns."""

    def _repr_html_(self) -> str:
        from rankagg.findings import dispatch, html

        shown = html.render(dispatch.describe(self), "h4")
        return f'<div class="tex2jax_ignore mathjax_ignore">{shown}</div>'  # $x$ stays text.


def _of_one_type(values: Sequence[Any]) -> list[Any]:
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) <= 1 and not any(issubclass(kind, tuple | frozenset) for kind in kinds):
        return list(values)
    return list(map(float if kinds == {int, float} else str, values))
