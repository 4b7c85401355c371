"""Errors that name the file, the cause and the cure, in place of whatever a format's library raises or prints."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class FileError(ValueError):
    """Its message is written for the user, unlike that of a library's ValueError."""


def cut_short(path: Path) -> FileError:
    return FileError(f"{path} is cut short. Copy or record it again.")


def foreign(path: Path) -> FileError:
    return FileError(
        f"{path} is damaged, or not in a format that can be read. "
        "Give a whole FITS, TIFF, SER, HDF5 or .npy file, a video, a picture or a folder of pictures."
    )


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Parsers meet a damaged file with every kind of exception, so all are caught."""
    try:
        yield
    except (FileError, ImportError, FileNotFoundError, PermissionError, Warning):
        raise
    except Exception as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split()) or type(error).__name__
        if isinstance(error, NotImplementedError):
            raise FileError(
                f"{path} is stored in a way that cannot be read ({cause}). Save it as plain grey or RGB."
            ) from error
        raise FileError(f"{path} is damaged or cut short ({cause}). Copy or save it again.") from error


@contextmanager
def quietly() -> Iterator[None]:
    """The libraries remark on every odd header. What affects the frames is checked by the readers themselves."""
    def drop(record: logging.LogRecord) -> bool:
        return False

    loggers = [logging.getLogger(name) for name in ("tifffile", "tifffile.tifffile", "PIL.TiffImagePlugin")]
    for logger in loggers:
        logger.addFilter(drop)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        for logger in loggers:
            logger.removeFilter(drop)
