"""Reading and writing files, one format a file."""

import os
from dataclasses import replace
from importlib import import_module
from typing import Any

from rankagg.errors import InputError
from rankagg.io.ballots import Marks, to_profile
from rankagg.io.files import PathLike, read_text, suffix_of
from rankagg.io.settings import Settings
from rankagg.pairwise import Pairwise
from rankagg.profile import Profile


def read(path: PathLike, **options: Any) -> Profile | Pairwise:
    """The ballots in a file as a Profile, or its matrix as a Pairwise."""
    settings = Settings(**options)
    form = settings.format or (
        "preflib" if suffix_of(path) in (".soc", ".soi", ".toc", ".toi", ".cat") else "lolib"
    )
    text = read_text(path, settings.encoding)
    try:
        found = import_module(f"rankagg.io.{form}").parse(text)
        data = to_profile(found, settings) if isinstance(found, Marks) else found
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    source = {"file": os.fspath(path), "format": form, "notes": []}
    source |= {key: value for key, value in data.source.items() if value}
    if isinstance(data, Profile):
        return replace(data, source=source)
    data.source = source
    return data
