"""The library's errors as Python's exceptions."""

import ctypes
import itertools
import os
import sys
import traceback
import warnings
from typing import Any

from ._library import Error, ErrorCode, library


class PixelListError(RuntimeError):
    """The device is missing or has failed. Bad arguments raise TypeError or ValueError instead."""


class PixelListWarning(UserWarning):
    """A list has overflowed its cap, or a setting is unlikely to be meant."""


# The exception that a Python function would raise for the same cause.
EXCEPTIONS: dict[int, type[Exception]] = {
    ErrorCode.FRAME: ValueError,
    ErrorCode.SETTINGS: ValueError,
    ErrorCode.MEMORY: MemoryError,
    ErrorCode.OPTION_NAME: TypeError,
    ErrorCode.OPTION_TYPE: TypeError,
    ErrorCode.OPTION_VALUE: ValueError,
}


def call(function: Any, *arguments: object) -> Any:
    """Call a function of the library whose last argument receives an error, and raise that."""
    error = ctypes.POINTER(Error)()
    outcome = function(*arguments, error)
    if not error:
        return outcome
    kind, message = EXCEPTIONS.get(error[0].code, PixelListError), error[0].message.decode(errors="replace")
    library.pxl_binding_free_error(error)
    raise kind(message)


def warn(text: str) -> None:
    """The warning points at the user's line, however deep within this package it arises."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
    n_own = len(list(itertools.takewhile(lambda file: file.startswith(os.path.dirname(__file__)), files)))
    warnings.warn(text, PixelListWarning, stacklevel=n_own + 1)
