"""No folder depends on one above it, and what Python says of the library is what its headers say."""

import re
import sys

import pytest
from conftest import BUILD, ROOT, run
from pixellist import _arrays, _library

LAYERS = ["kernels", "lib", "gst/pixellist", "gst/plugin"]
SEARCHED = [ROOT, ROOT / "kernels/common", *(ROOT / layer for layer in LAYERS)]


def find_layer(path):
    return next(number for number, layer in enumerate(LAYERS) if path.is_relative_to(ROOT / layer))


def test_no_folder_includes_one_above_it():
    sources = [path for layer in LAYERS for end in ("c", "h", "cl", "inc") for path in (ROOT / layer).rglob(f"*.{end}")]
    assert len(sources) > 200
    for source in sources:
        for name in re.findall(r'^#include [<"](.*)[>"]', source.read_text(), re.M):
            found = [(folder / name).resolve() for folder in (source.parent, *SEARCHED) if (folder / name).exists()]
            assert not found or find_layer(found[0]) <= find_layer(source), f"{source} includes {name}"
            assert not name.startswith("gst/") or find_layer(source) > 1, f"{source} includes {name}"


@pytest.mark.parametrize(
    "library, unwanted", [("lib/libpixellist.so", "gst|OpenCL"), ("gst/pixellist/libgstpixellist-1.0.so", "OpenCL")]
)
def test_a_library_links_nothing_that_its_users_may_lack(library, unwanted):
    names = [line.split()[0] for line in run("ldd", BUILD / library).stdout.splitlines()]
    assert "libglib-2.0.so.0" in names and not [name for name in names if re.search(unwanted, name)]


def test_without_an_opencl_loader_the_cpu_is_used(tmp_path):
    (tmp_path / "libOpenCL.so.1").touch()
    program = """if True:
        import numpy, pixellist
        finder = pixellist.Finder(threshold=0.5)
        print(finder(numpy.eye(9)).total, finder.stats["backend"], "libgst" in open("/proc/self/maps").read())
        pixellist.Finder(backend="opencl")
    """
    done = run(sys.executable, "-c", program, check=False, LD_LIBRARY_PATH=f"{tmp_path}:{BUILD}/lib")
    assert done.stdout == "9 cpu False\n" and "PixelListError: No OpenCL loader was found" in done.stderr


def read_enum(header, name):
    """The last words of its members' names, in their order."""
    text = re.sub(r"/\*.*?\*/", "", (ROOT / "lib" / header).read_text(), flags=re.S)
    return re.findall(r"\bPXL_[A-Z]+_(\w+)", re.search(r"\{([^{]*)\} " + name + ";", text)[1])


@pytest.mark.parametrize(
    "ours, header, name",
    [
        (_library.ErrorCode, "core/error.h", "PxlError"), (_library.WarningCode, "core/reporter.h", "PxlWarning"),
        (_library.GivenKind, "core/option-values.h", "PxlGivenKind"),
        (_library.ColumnType, "core/columns.h", "PxlColumnType"),
        (_library.Step, "core/options.h", "PxlStep"), (_library.OptionType, "core/options.h", "PxlOptionType"),
        (_library.ResultFlags, "core/result.h", "PxlResultFlags"),
    ],
)
def test_python_has_the_librarys_enums(ours, header, name):
    assert list(ours.__members__) == read_enum(header, name)


def test_python_has_the_librarys_sample_types():
    names = [re.sub(r"(.)\D*(\d+)", lambda it: f"{it[1]}{int(it[2]) // 8}", name).lower()
             for name in read_enum("real/array.h", "PxlSampleType")]
    assert list(_arrays.SAMPLE_TYPES) == names
