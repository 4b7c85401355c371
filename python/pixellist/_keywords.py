"""From keywords to the structure of properties that the C finder takes. The finder checks names, types and ranges."""

import os
from collections.abc import Mapping

import numpy as np

from ._frames import to_sample
from ._library import GObject, Gst


def takes_image(name: str) -> bool:
    """Whether the keyword is one such as mask_sample."""
    return name.endswith("_sample")


def takes_file(name: str) -> bool:
    """Whether the keyword is one such as mask_location."""
    return name.endswith("_location")


def _to_value(name: str, value: object) -> GObject.Value:
    if isinstance(value, (np.generic, np.ndarray)) and value.ndim == 0:
        value = value.item()
    if isinstance(value, Gst.Sample) or (value is None and takes_image(name)):
        return GObject.Value(Gst.Sample, value)
    if takes_image(name):
        if isinstance(value, (str, os.PathLike)):
            raise TypeError(f"{name} takes an array. Give a file as {name.removesuffix('sample')}location.")
        return GObject.Value(Gst.Sample, to_sample(value, name))
    if value is None:
        return GObject.Value(GObject.TYPE_STRING)
    if isinstance(value, bool):
        return GObject.Value(GObject.TYPE_BOOLEAN, value)
    if isinstance(value, int) and abs(value) < 2**63:
        return GObject.Value(GObject.TYPE_INT64, value)
    if isinstance(value, (int, float)):
        return GObject.Value(GObject.TYPE_DOUBLE, float(value))
    if isinstance(value, (str, os.PathLike)):
        return GObject.Value(GObject.TYPE_STRING, os.fsdecode(value))
    # No property takes this. The finder says so, but first it checks the name, which may be the real mistake.
    return GObject.Value(GObject.TYPE_PYOBJECT, value)


def to_properties(keywords: Mapping[str, object]) -> Gst.Structure:
    """Each value keeps its own type. None leaves a string or an image unset."""
    properties = Gst.Structure.new_empty("finder")
    for name, value in keywords.items():
        properties.set_value(name, _to_value(name, value))
    return properties
