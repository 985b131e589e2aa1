"""Reading and writing files."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol, Unpack

import lazy_loader

from rankagg.data.door import Data, DataLike, Graph, as_data
from rankagg.data.profile import Profile
from rankagg.errors import InputError, WrongKindError, check_choice
from rankagg.io.ballots import RawBallots
from rankagg.io.catalogue import FORMATS, find_format
from rankagg.io.policies import to_profile
from rankagg.io.settings import ReadOptions, Settings
from rankagg.results.json_data import to_json_data
from rankagg.rules.presets import PresetName, find_preset
from rankagg.tables.files import InputFile, PathLike, Progress, output_suffix, write_text
from rankagg.tables.names import naming

if TYPE_CHECKING:
    from rankagg.io import evaluation, leaderboards, runs, tuning
    from rankagg.results.result import Result

__all__ = ["evaluation", "leaderboards", "read", "runs", "tuning", "write"]
__getattr__ = lazy_loader.attach(__name__, ["evaluation", "leaderboards", "runs", "tuning"])[0]

_DEFAULTS = Settings()


class Frame(Protocol):
    """A pandas, polars or pyarrow table."""

    @property
    def columns(self) -> object: ...


def read(
    path: PathLike | Frame,
    *,
    preset: PresetName | None = None,
    progress: Progress | None = None,
    **options: Unpack[ReadOptions],
) -> Data:
    """The ballots or ratings in a file as a Profile, or its matrix, matches or graph as a Pairwise.

    The result's `source` says how the file was read, and accounts for every ballot. Where the file
    can be read in several ways, an InputError names the option that settles it.

    >>> read("examples/club.txt").source["accounting"]["counted"]
    21

    Args:
        path: A file of any known format, a Dominion folder, or `"-"` for standard input. A pandas,
            polars or pyarrow frame is read as a file of the same table would be.
        preset: The ballot policies of a body that holds elections. `options` override them.
        progress: Called with a word, the work done and all the work, as a large export is read.
        **options: The fields of `rankagg.io.settings.Settings`.
    """
    for option in options:
        check_choice("option", option, Settings.__dataclass_fields__)
    policies: Mapping[str, Any] = find_preset(preset).reading if preset is not None else {}
    settings = Settings(**{**policies, **options}) if options or policies else _DEFAULTS
    if not isinstance(path, str | os.PathLike):
        return _read_frame(path, settings, preset)
    file = InputFile(path, settings.encoding, progress or (lambda *_: None))
    with naming(path):
        form = find_format(file, settings)
        found = form.read(file, settings)
        origin = {"file": os.fspath(path), "format": form.name, "sha256": file.sha256}
        return _finish(found, settings, origin | {"preset": preset})


def _read_frame(frame: object, settings: Settings, preset: PresetName | None) -> Data:
    from rankagg.io.layouts import read_frame
    from rankagg.tables.opening import FRAME

    if not hasattr(frame, "columns"):
        raise InputError(f"expected a path or a frame to read, not a {type(frame).__name__}")
    if settings.format not in (None, "table"):
        raise InputError("a frame is read as a table: leave out format")
    with naming(FRAME):
        origin = {"file": FRAME, "format": "table", "preset": preset}
        return _finish(read_frame(frame, settings), settings, origin)


def _finish(found: RawBallots | DataLike, settings: Settings, origin: Mapping[str, Any]) -> Data:
    """What a reader found as data, with its source. An option that did not apply is refused."""
    data = found if isinstance(found, RawBallots) else as_data(found)
    about = {**(data.about if isinstance(data, RawBallots) else data.source), **origin}
    source = {key: value for key, value in about.items() if value}
    source.setdefault("description", origin["format"])
    source.setdefault("notes", [])
    if settings.kind not in (None, getattr(data, "kind", None)):
        raise WrongKindError(f"it holds no {settings.kind}: leave out --kind")
    if settings.contest is not None and "contest" not in source:
        raise InputError("it names no contests: leave out --contest")
    if isinstance(data, RawBallots):
        data.about = source
        return to_profile(data, settings)
    if isinstance(data, Profile):
        return replace(data, source=source)
    data.source = source
    return data


def write(data: "Data | Graph | Result", path: PathLike) -> None:
    """Write a file in the format that its suffix names, whole or not at all.

    A Profile goes to PrefLib (.soc, .soi, .toc, .toi, .cat), .csv or .tsv, and a Consensus to
    .csv, .tsv or .json. A Pairwise or DiGraph goes to .graphml, and any other result to .json.
    Add .gz to pack the file. `"-"` is standard output, which gets CSV, GraphML or JSON.
    """
    with naming(path):
        write_text(path, _render(data, path))


def _render(data: "Data | Graph | Result", path: PathLike) -> str:
    from rankagg.results.consensus import Consensus

    if hasattr(data, "to_dict") and not isinstance(data, Data):
        suffix = output_suffix(path, ".csv" if isinstance(data, Consensus) else ".json")
        if suffix == ".json":
            return json.dumps(to_json_data(data.to_dict()), indent=2) + "\n"
        if not (isinstance(data, Consensus) and suffix in (".csv", ".tsv")):
            raise InputError("a result is written to .json, and a Consensus also to .csv or .tsv")
    elif isinstance(data, Data) or hasattr(data, "is_directed"):
        data = as_data(data)
        suffix = output_suffix(path, ".csv" if isinstance(data, Profile) else ".graphml")
    else:
        raise InputError(f"expected a Profile or a result to write, not a {type(data).__name__}")
    for form in FORMATS.values():
        if form.write and suffix in form.suffixes:
            return form.write(data, path)
    raise InputError("write ballots to .csv, .tsv or PrefLib, and a table of pairs to .graphml")
