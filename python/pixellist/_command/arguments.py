"""The command line. Most of its options come from the library's table, as the keywords of a Finder do."""

import argparse
import difflib
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Optional, Union

from .._library import VERSION, Option, OptionType, Step, library

DESCRIPTION = """\
Finds the spots, or the moving objects, in the frames of a FITS, TIFF, SER, HDF5
or .npy file, a video, a picture or a folder, and writes a row for each.

  pixellist stars.fits --fit gaussian -o stars.csv --preview stars.png
  pixellist beads.ome.tif --dark --track -o beads.parquet
  pixellist street.mp4 --detect objects --rows summaries

An option that takes true or false means true when it stands alone."""
EPILOGUE = "The exit status is 0 if all frames are done, 1 after an error, and 2 for a wrong command line."
GROUPS = {
    Step.POINTS: "selecting pixels",
    Step.BLOBS: "blobs, and measuring them",
    Step.TRACKS: "tracks, with --track",
}
ONLY_FOR_ELEMENTS = ("post-messages", "roi-meta", "analytics-meta", "source")
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Job(NamedTuple):
    """`choice` has the keywords of open(), and `keywords` those of a Finder."""

    paths: list[str]
    output: Optional[Path]
    preview: Optional[Path]
    rows: str
    choice: dict[str, Any]
    keywords: dict[str, Any]


def _list_options() -> dict[str, Option]:
    rows = itertools.takewhile(bool, map(library.pxl_binding_get_option, itertools.count()))
    return {
        name: row[0]
        for row in rows
        if (name := row[0].name.decode()) not in ONLY_FOR_ELEMENTS
        and row[0].step <= Step.TRACKS
        and row[0].type != OptionType.IMAGE
    }


OPTIONS = _list_options()
SWITCHES = ["--dark", *(f"--{name}" for name, option in OPTIONS.items() if option.type == OptionType.BOOLEAN)]


def spell_as_options(text: str) -> str:
    """The library's messages name keywords and properties, which are options here."""
    text = re.sub(r"\b\w+=\w+ \((--[^)]+)\)", r"\1", text)
    names = "|".join(name.replace("-", "[-_]") for name in OPTIONS)
    return re.sub(rf'(?<![^ (])({names})="?([\w.-]*\w)"?', lambda at: f"--{at[1].replace('_', '-')} {at[2]}", text)


def _truth(text: str) -> bool:
    if text.lower() not in TRUTHS:
        raise argparse.ArgumentTypeError(f"it takes true or false, not {text!r}")
    return TRUTHS[text.lower()]


def _number(text: str) -> float:
    try:
        return int(text) if text.lstrip("-").isdecimal() else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"it takes a number such as 2 or 0.5, not {text!r}") from None


def _index_or_name(text: str) -> Union[int, str]:
    return int(text) if text.lstrip("-").isdecimal() else text


def _add_option(group: Any, name: str, option: Option) -> None:
    """The library checks the value, so that the command refuses what a Finder refuses."""
    text, shown, default = option.description.decode(), "N", f"{option.default_value:g}"
    reader: Any = _number
    if option.type == OptionType.CHOICE:
        choices = list(itertools.takewhile(lambda choice: choice.name, (option.choices[i] for i in itertools.count())))
        text += ". " + " ".join(f"{choice.name.decode()}: {choice.description.decode()}." for choice in choices)[:-1]
        reader, shown, default = str, "NAME", "spots" if name == "detect" else choices[0].name.decode()
    elif option.type == OptionType.BOOLEAN:
        reader, shown, default = _truth, "true|false", "true" if option.default_value else "false"
    elif option.type in (OptionType.TEXT, OptionType.FILE):
        reader, shown, default = str, "FILE" if option.type == OptionType.FILE else "TEXT", "none"
    if name == "channel":
        reader, shown = _index_or_name, "N|NAME"
        text = f"A number picks one of a file's channels, from 0. A name sets t{text[1:]}"
    if name == "track":
        text += ", and give each the id of its track"
    words = spell_as_options(f"{text}. Default: {default}").replace("%", "%%")
    group.add_argument(f"--{name}", type=reader, metavar=shown, help=words)


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "pixellist", "%(prog)s PATH... [-o OUT] [--preview OUT.png] [--track] [--dark] [--NAME VALUE]...",
        DESCRIPTION, EPILOGUE, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False,
    )
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="A file or a folder. With several, the table has a column named file")
    add("--version", action="version", version=f"pixellist {VERSION}")
    add("-o", "--output", metavar="OUT", help="A .csv, .parquet or .fits file. Default: CSV on standard output")
    add("--preview", type=Path, metavar="OUT.png", help="Draw what was found on the frame that has the most")
    add("--rows", choices=("blobs", "points", "tracks", "summaries"), help="What gets a row. Default: blobs")
    add("--dark", type=_truth, metavar="true|false", help="The spots are darker than their surroundings")
    add("--z", type=int, metavar="N", help="Of a file with slices and times, take this slice, from 0")
    add("--time", type=int, metavar="N", help="Or take the slices of this time")
    add("--series", type=_index_or_name, metavar="N|NAME", help="An HDF5 dataset, a FITS extension or a position")
    groups = {step: parser.add_argument_group(title) for step, title in GROUPS.items()}
    for name, option in OPTIONS.items():
        _add_option(groups.get(option.step, parser), name, option)
    return parser


def _join_values(words: Sequence[str]) -> Iterator[str]:
    """Gives each option its value, so that a switch takes no path for one, and -1e3 does not pass for an option."""
    left = list(words)
    while left and left[0] != "--":
        word = left.pop(0)
        if word.startswith("--"):
            name, sign, value = word.partition("=")
            word = name.replace("_", "-") + sign + value
        if word in SWITCHES:
            word += "=" + (left.pop(0) if left and left[0].lower() in ("true", "false") else "true")
        elif word.startswith("--") and word[2:] in OPTIONS and left and not left[0].startswith("--"):
            word += "=" + left.pop(0)
        yield word
    yield from left


def parse(words: Sequence[str]) -> Job:
    parser = _make_parser()
    given, rest = parser.parse_known_args(list(_join_values(words)))
    # Paths that stand between options are left over too.
    for word in itertools.takewhile(lambda word: word != "--", rest):
        if word.startswith("-"):
            name, known = word.partition("=")[0], ["--" + name.replace("_", "-") for name in vars(given)]
            near = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name, known, 1))
            parser.error(f"There is no option {name}.{near} --help lists them.")
    if not (paths := given.paths + [word for word in rest if word != "--"]):
        parser.error("Give the path of a file or a folder. --help lists the options.")

    values = {name.replace("-", "_"): getattr(given, name.replace("-", "_")) for name in OPTIONS}
    keywords = {"detect": "spots"} | {name: value for name, value in values.items() if value is not None}
    choice = {"z": given.z, "time": given.time, "series": given.series}
    if isinstance(given.channel, int):
        choice["channel"] = keywords.pop("channel")
    if given.dark and keywords.setdefault("compare", "below") != "below":
        parser.error("--dark means --compare below. Give only one of the two.")
    rows = given.rows or ("points" if given.blobs is False else "blobs")
    if rows != "points" and given.blobs is False:
        parser.error(f"--rows {rows} needs blobs. Leave out --blobs false.")
    if rows in ("tracks", "summaries") and not keywords.setdefault("track", True):
        parser.error(f"--rows {rows} needs tracks. Leave out --track false.")
    for name in keywords.keys() if not keywords.get("track") else ():
        if OPTIONS[name.replace("_", "-")].step == Step.TRACKS:
            parser.error(f"--{name.replace('_', '-')} is a setting of the tracker. Give --track too.")
    output = None if given.output in (None, "-") else Path(given.output)
    return Job(paths, output, given.preview, rows, choice, keywords)
