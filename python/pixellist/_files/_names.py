"""Reads the order of a folder's frames, and their channels, slices and positions, from the numbers in their names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Optional

from ._choice import MAX_LISTED, Series, pick_series
from ._formats import STILL_ENDINGS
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


def list_series(folder: Path) -> dict[str, list[Path]]:
    """The pictures whose names differ only in their numbers, with frame2 before frame10."""
    found = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if path.name.lower().endswith(STILL_ENDINGS) and not path.name.startswith(".") and not path.is_dir():
            found[re.sub(r"\d+", "#", path.stem.lower()) + path.suffix.lower()].append(path)
    if not found:
        raise FileError(f"{folder} has no pictures. Give a folder of files such as frame1.png, or the path of one file.")
    return {name: sorted(paths, key=_numbers_in) for name, paths in sorted(found.items())}


def choose_series(folder: Path, series: Series) -> tuple[list[Path], list[str]]:
    """The longest series, unless another comes near it. The notes name what is left out, but for stray pictures."""
    found = list_series(folder)
    # Positions that are numbered in the names are series too.
    split = [(name, part) for name, paths in found.items() for part in split_by(paths, "series")]
    names = [name if part is found[name] else part[0].name for name, part in split]
    groups = [part for _, part in split]
    longest = max(map(len, groups))
    likely = [number for number, paths in enumerate(groups) if 2 * len(paths) > longest]
    chosen = groups[pick_series(folder, series, names, likely)]
    others = [
        paths for paths in groups if paths is not chosen and (len(paths) > 1 or chosen[0].stem.startswith(paths[0].stem))
    ]
    if series is not None or not others:
        return chosen, []
    count, example = sum(map(len, others)), others[0][0].name
    return chosen, [f"{folder}: Leaving out {count} of its pictures, such as {example}, since they are named otherwise."]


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


def number_frames(folder: Path, paths: Sequence[Path]) -> tuple[Sequence[int], list[str]]:
    """Each file's frame number, counted in the usual step between names, and a note that names the gaps."""
    counter = _find_counter(paths) or range(len(paths))
    steps = [after - before for before, after in zip(counter, counter[1:])]
    step = min(steps, default=1)
    # Steps that are uneven, or seldom the smallest, are those of a clock.
    if len(set(steps)) < 2 or any(each % step for each in steps) or 4 * steps.count(step) < len(steps):
        return range(len(paths)), []
    numbers = [(number - counter[0]) // step for number in counter]
    gaps = [(before + step, after - step) for before, after in zip(counter, counter[1:]) if after - before > step]
    listed = ", ".join(str(first) if first == last else f"{first} to {last}" for first, last in gaps[:MAX_LISTED])
    listed += f" and {len(gaps) - MAX_LISTED} more gaps" * (len(gaps) > MAX_LISTED)
    missing = numbers[-1] + 1 - len(numbers)
    return numbers, [f"{folder} lacks {missing} of its numbered files: {listed}. The other frames keep their numbers."]
