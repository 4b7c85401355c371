"""The library's errors as Python's exceptions."""

import re

from ._library import GLib, Gst, GstPixelList


class PixelListError(RuntimeError):
    """The plugin or the device is missing or has failed. Bad arguments raise TypeError or ValueError instead."""


class PixelListWarning(UserWarning):
    """A list has overflowed its cap, or a setting is unlikely to be meant."""


def to_exception(error: GLib.Error) -> Exception:
    """The exception that a Python function would raise for the same cause."""
    message: str = error.message
    finder, resource, stream = GstPixelList.Finder.error_quark(), Gst.ResourceError.quark(), Gst.StreamError.quark()
    if error.matches(finder, GstPixelList.FinderError.NAME):
        return TypeError(message.replace("-", "_"))
    if error.matches(finder, GstPixelList.FinderError.TYPE):
        return TypeError(_spell_as_keyword(message))
    if error.matches(finder, GstPixelList.FinderError.VALUE):
        return ValueError(_spell_as_keyword(message))
    if error.matches(resource, Gst.ResourceError.SETTINGS) or error.matches(stream, Gst.StreamError.FORMAT):
        return ValueError(message)
    if error.matches(resource, Gst.ResourceError.NO_SPACE_LEFT):
        return MemoryError(message)
    # A device that is not found has the same code as a file, whose error starts with its property.
    if error.matches(resource, Gst.ResourceError.NOT_FOUND) and re.match(r"\w+-location=", message):
        return FileNotFoundError(message)
    return PixelListError(message)


def _spell_as_keyword(message: str) -> str:
    """The message starts with a property's name. Later dashes belong to values, and stay."""
    return re.sub(r"^[\w-]+", lambda name: name[0].replace("-", "_"), message)
