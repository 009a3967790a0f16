"""Tells the user's code from the libraries around it."""

import os
import sys
import sysconfig
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import NamedTuple

_LIBRARIES = tuple(
    os.path.join(folder, "") for folder in (os.path.dirname(os.path.dirname(__file__)), sysconfig.get_path("stdlib"))
)

#: Folders that the engine has made for code from Git, ConfigMaps and the Pipeline itself. Messages leave them out.
scratch_folders: list[str] = []


class Place(NamedTuple):
    source: str
    line: int | None


def of_caller() -> Place | None:
    """The innermost line of the user's that led here."""
    return _first(traceback.walk_stack(sys._getframe()))


def of_error(error: BaseException) -> Place | None:
    if isinstance(error, SyntaxError) and error.filename and _is_users(error.filename):
        return _place(error.filename, error.lineno)
    return _first(reversed(list(traceback.walk_tb(error.__traceback__))))


def _first(frames: Iterable[tuple[FrameType, int]]) -> Place | None:
    names = ((frame.f_code.co_filename, line) for frame, line in frames)
    return next((_place(name, line) for name, line in names if _is_users(name)), None)


def _is_users(file: str) -> bool:
    return not (file.startswith(("<", *_LIBRARIES)) or "-packages/" in file or ".jar/" in file)


def _place(file: str, line: int | None) -> Place:
    for folder in scratch_folders:
        file = file.removeprefix(folder + os.sep)
    return Place(file, line)
