"""Reads the order of a folder's frames, and their channels, slices and positions, from the numbers in their names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Optional

from ._choice import MAX_LISTED, Series, pick_series
from ._formats import STILL_ENDINGS, TIFF_ENDINGS
from ._ome import list_ome_set
from ._refusal import FileError

# As microscopes label the numbers, in t003_z01_c2.tif or img_channel001_position000_time000000003_z000.tif.
LABELS = {
    "channel": re.compile(r"(?<![a-z])(?:c|ch|chan|channel|w)[_-]?(\d+)", re.IGNORECASE),
    "z": re.compile(r"(?<![a-z])(?:z|slice)[_-]?(\d+)", re.IGNORECASE),
    "series": re.compile(r"(?<![a-z])(?:s|xy|pos|position|series)[_-]?(\d+)", re.IGNORECASE),
}
# A date such as 20240131 is past this, and so are the seconds since 1970.
MAX_COUNTER = 10**7


def _numbers_in(path: Path) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", path.name)]


def _list_pictures(folder: Path) -> list[Path]:
    names = sorted(folder.iterdir())
    paths = [path for path in names if path.name.lower().endswith(STILL_ENDINGS) and not path.name.startswith(".")]
    if not (paths := [path for path in paths if not path.is_dir()]):
        raise FileError(f"{folder} has no pictures. Give a folder of files such as frame1.png, or one file.")
    # The first file of an OME-TIFF set stands for the others. Files are only opened while they turn out to be in sets.
    members: set[Path] = set()
    for path in paths:
        if path.name.lower().endswith(TIFF_ENDINGS) and path not in members:
            if len(files := list_ome_set(path)) == 1:
                break
            members.update(files[1:])
    return [path for path in paths if path not in members]


def list_series(folder: Path) -> list[tuple[str, list[Path]]]:
    """The pictures of one position whose names differ only in their numbers, with frame2 before frame10."""
    paths, found = _list_pictures(folder), defaultdict(list)
    for path in sorted(paths, key=_numbers_in):
        found[re.sub(r"\d+", "#", path.stem.lower()) + path.suffix.lower()].append(path)
    if len(found) == len(paths):
        # No names are alike, so the pictures of each format go in the alphabet's order.
        endings = sorted({path.suffix.lower() for path in paths})
        return [(f"*{ending}", [path for path in paths if path.suffix.lower() == ending]) for ending in endings]
    parts = [(name, part) for name in sorted(found) for part in split_by(found[name], "series")]
    return [(name if part is found[name] else part[0].name, part) for name, part in parts]


def choose_series(folder: Path, series: Series) -> tuple[list[Path], Series, list[str]]:
    """The longest series, unless another comes near it, and a note on what is left out, but for stray pictures.

    A choice that the names do not answer is returned, since it may mean a dataset or an extension in each file.
    """
    names, groups = zip(*list_series(folder))
    longest = max(map(len, groups))
    likely = [number for number, paths in enumerate(groups) if 2 * len(paths) > longest]
    if len(likely) > 1 or series in names:
        return groups[pick_series(folder, series, names, likely)], None, []
    chosen = groups[likely[0]]
    others = [each for each in groups if each is not chosen and (each[1:] or chosen[0].stem.startswith(each[0].stem))]
    if not others:
        return chosen, series, []
    note = f"{folder}: Leaving out {sum(map(len, others))} of its pictures, such as {others[0][0].name}."
    return chosen, series, [f"{note} They are not named like {chosen[0].name}."]


def split_by(paths: list[Path], keyword: str) -> list[list[Path]]:
    """The files of each channel, slice or position. A label counts only if it repeats: c1.png, c2.png may be frames."""
    groups = defaultdict(list)
    for path in paths:
        groups[tuple(map(int, LABELS[keyword].findall(path.stem)))].append(path)
    return [groups[key] for key in sorted(groups)] if 1 < len(groups) < len(paths) else [paths]


def _find_counter(paths: Sequence[Path]) -> Optional[Sequence[int]]:
    """The one number that changes from name to name, unless it is a date or a time of day."""
    changing = [column for column in zip(*map(_numbers_in, paths)) if len(set(column)) > 1]
    if len(changing) != 1 or len(set(counter := changing[0])) < len(paths) or counter[-1] >= MAX_COUNTER:
        return None
    is_clock = all(re.search(rf"(?<!\d)(?={n:06}(?!\d))[0-2]\d[0-5]\d[0-5]\d", p.name) for n, p in zip(counter, paths))
    return None if is_clock and counter[0] >= 10000 and counter[0] // 100 != counter[-1] // 100 else counter


def number_files(folder: Path, paths: Sequence[Path]) -> tuple[Sequence[int], int, list[str]]:
    """Each file's number, counted in the usual step between names; that step; and a note that names the gaps."""
    counter = _find_counter(paths) or range(len(paths))
    steps = [after - before for before, after in zip(counter, counter[1:])]
    step = min(steps, default=1)
    if len(set(steps)) < 2:
        return range(len(paths)), step, []
    # Steps that are uneven, or seldom the smallest, are those of a clock.
    if any(each % step for each in steps) or 4 * steps.count(step) < len(steps):
        note = f"The numbers in the names of {folder} rise unevenly, so they give only the order of its frames."
        return range(len(paths)), 1, [note]
    numbers = [(number - counter[0]) // step for number in counter]
    gaps = [(before + step, after - step) for before, after in zip(counter, counter[1:]) if after - before > step]
    listed = ", ".join(str(first) if first == last else f"{first} to {last}" for first, last in gaps[:MAX_LISTED])
    listed += f" and {len(gaps) - MAX_LISTED} more gaps" * (len(gaps) > MAX_LISTED)
    missing = numbers[-1] + 1 - len(numbers)
    note = f"{folder} lacks {missing} of its numbered files: {listed}. The other frames keep their numbers."
    return numbers, step, [note]
