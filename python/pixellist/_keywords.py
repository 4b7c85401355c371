"""From keywords to the values that the library takes. It checks their names, types and ranges by its table."""

import ctypes
import os
import reprlib
from collections.abc import Iterator, Mapping

import numpy as np

from ._arrays import Frame, to_mask, to_reference
from ._library import Given, GivenKind
from ._pictures import read_picture


def takes_image(name: str) -> bool:
    """Whether the keyword is one such as mask_sample."""
    return name.endswith("_sample")


def takes_file(name: str) -> bool:
    """Whether the keyword is one such as mask_location."""
    return name.endswith("_location")


def to_given(name: str, value: object) -> Given:
    """Each value keeps its own type. None leaves a string or an image unset."""
    if isinstance(value, (np.generic, np.ndarray)) and value.ndim == 0:
        value = value.item()
    # No option takes another kind. The library says so, but first it checks the name, which may be the real mistake.
    kind, number, text = GivenKind.OTHER, 0.0, f"a value of type {type(value).__name__}".encode()
    if value is None:
        kind, text = GivenKind.NOTHING, b"None"
    elif isinstance(value, (str, os.PathLike)):
        if takes_image(name):
            raise TypeError(f"{name} takes an array. Give a file as {name.removesuffix('sample')}location.")
        kind, text = GivenKind.TEXT, os.fsencode(value)
    elif takes_image(name):
        kind = GivenKind.IMAGE
    elif isinstance(value, (int, float)):
        kind = GivenKind.BOOLEAN if isinstance(value, bool) else GivenKind.NUMBER
        number, text = float(value), reprlib.repr(value).encode()
    return Given(name.encode(), kind, number, text)


def to_given_array(keywords: Mapping[str, object]) -> "ctypes.Array[Given]":
    return (Given * len(keywords))(*(to_given(name, value) for name, value in keywords.items()))


def to_pictures(keywords: Mapping[str, object]) -> Iterator[tuple[bool, Frame, str]]:
    """For each mask or reference: whether it is a mask, its pixels, and what errors call it."""
    for keyword, value in keywords.items():
        is_mask, name = keyword.startswith("mask"), keyword
        if takes_file(keyword) and isinstance(value, (str, os.PathLike)) and os.fspath(value):
            name = f"{keyword}={os.fsdecode(value)}"
            value = read_picture(value, is_mask, name)
        elif not takes_image(keyword) or value is None:
            continue
        yield is_mask, (to_mask if is_mask else to_reference)(value, name), name
