"""Starts GStreamer, and loads the C library and the plugin that were installed with this module."""

import ctypes
from pathlib import Path

import gi

__all__ = ["GLib", "GObject", "Gst", "GstPixelList"]

gi.require_version("Gst", "1.0")
from gi.repository import GLib, GObject, Gst  # noqa: E402


def _load_from(libdir: Path) -> None:
    """Once the library is loaded, the typelib finds it by its name alone."""
    ctypes.CDLL(str(libdir / "libgstpixellist-1.0.so.0"))
    Gst.Plugin.load_file(str(libdir / "gstreamer-1.0/libgstpixellist.so"))
    # Later versions of PyGObject search with a repository of their own, which this call does not reach.
    if gi.version_info < (3, 52):
        gi.require_version("GIRepository", "2.0")
        from gi.repository import GIRepository

        GIRepository.Repository.prepend_search_path(str(libdir / "girepository-1.0"))


Gst.init([])

# Meson installs this file where the prefix is not one that the system searches.
_libdir_file = Path(__file__).with_name("libdir.txt")
if _libdir_file.exists():
    _load_from(Path(_libdir_file.read_text().rstrip("\n")))

try:
    gi.require_version("GstPixelList", "1.0")
except ValueError:
    raise ImportError(
        "GstPixelList-1.0.typelib was not found. Add its folder to GI_TYPELIB_PATH; "
        'in a checkout, "meson devenv -C build" does that.'
    ) from None
from gi.repository import GstPixelList  # noqa: E402
