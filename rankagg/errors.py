"""What rankagg raises and warns of."""

from collections.abc import Callable, Collection
from importlib import import_module
from pkgutil import resolve_name
from types import ModuleType
from typing import Any


class InputError(ValueError):
    """The data or an option cannot be used. The message says where, and what to do."""


class TooLargeError(InputError):
    """The input is past a stated limit."""


class OutOfTimeError(TooLargeError):
    """A count that has no partial answer did not end within its time limit."""

    def __init__(self, reason: str = "the time limit ran out first: give a longer one") -> None:
        super().__init__(reason)


class WrongKindError(InputError):
    """Ranks or ratings were asked for, and the file holds something else."""


class UndecidedError(RuntimeError):
    """A question about the optimal rankings could not be settled, usually for lack of time."""

    def __init__(self, reason: str = "the time limit ran out first: give a longer one") -> None:
        super().__init__(reason)


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


class UndefinedWarning(RuntimeWarning):
    """A statistic has no value on this data, and is returned as NaN."""


class DoubtWarning(UserWarning):
    """The data does not say how it should be read, and an option would."""


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    """Refuse a `value` that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"unknown {option} {value!r}: choose from {', '.join(choices)}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}: install it with  pip install 'rankagg[{extra}]'"
        ) from error


def import_function(option: str, name: str) -> Callable[..., Any]:
    """Import the user's own `module:function`."""
    try:
        found = resolve_name(name)
    except Exception as error:  # Importing runs the user's module.
        raise InputError(f"cannot import {option} {name!r}: {error}") from error
    if not callable(found):
        raise InputError(f"{name} is not a function")
    return found
