#!/usr/bin/python3
"""Prints how well spots are measured, and found in other people's data, as Markdown tables: spots.py [SECTION...]

It needs the build in its environment, as tools/score provides. public.py says where the data is looked for."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pixellist

import public
import synthetic
from quality import SEED, pair_up
from spot_peers import PEERS
from synthetic import Array
from tables import print_sections, print_table

Field = tuple[Array, Array]
OURS: dict[str, dict[str, Any]] = {
    "`detect=spots`": {},
    "With `fit=gaussian`": {"fit": "gaussian"},
    "With `fit=crowded gain=1`": {"fit": "crowded", "gain": 1},
}
# In pixels. It is 250 nm for the molecules.
MATCHING_DISTANCE = 2.5


class FitScore(NamedTuple):
    """The rms error of one coordinate, the flux over the true one, true over reported errors, and the share fitted."""

    error: float
    flux: float
    place_honesty: float
    flux_honesty: float
    fwhm: float
    share: float


def score_fits(fields: Sequence[Field], flux: float, **keywords: Any) -> FitScore:
    tables, truths = [], []
    for frame, places in fields:
        rows = pixellist.table(pixellist.find(frame, **{"detect": "spots", "fit": "gaussian", **keywords}))
        rows = rows[~rows["fit_failed"]]
        pairs = pair_up(np.c_[rows["x"], rows["y"]], places)
        tables.append(rows[list(pairs.values())])
        truths.append(places[list(pairs)])
    found = np.concatenate(tables)
    misses = np.c_[found["x"], found["y"]] - np.concatenate(truths)
    return FitScore(
        float(np.sqrt(np.mean(misses**2))),
        float(found["flux"].mean() / flux),
        float(np.std(misses / np.c_[found["x_error"], found["y_error"]])),
        float(np.std((found["flux"] - flux) / found["flux_error"])),
        float(np.median(found["fwhm"])),
        len(found) / sum(len(places) for _, places in fields),
    )


def fits() -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for flux in (1000, 10000, 100000):
            fields = [synthetic.lone_stars(np.random.default_rng([SEED, i]), flux) for i in range(10)]
            for gain in (1, 0):
                own = score_fits(fields, flux, gain=gain)
                ratios = (own.error / synthetic.least_error(flux), own.flux, own.place_honesty, own.flux_honesty)
                yield f"{flux:,}", gain or "estimated", f"{own.error:.4f}", *(f"{ratio:.3f}" for ratio in ratios)

    def pair_row(flux: int) -> tuple[object, ...]:
        fields = [synthetic.star_pairs(np.random.default_rng([SEED, i]), 4, flux) for i in range(4)]
        own = score_fits(fields, flux, gain=1)
        return f"{flux:,}", f"{own.error:.4f}", f"{own.place_honesty:.3f}"

    header = ("Electrons", "`gain`", "Error, px", "Over the bound", "Flux over the truth")
    print_table("Lone stars", (*header, "True over reported error: place", "flux"), rows())
    print_table("Pairs 4 px apart", ("Electrons", "Error, px", "True over reported"), map(pair_row, (3000, 20000)))


def our_spots(stack: Iterable[Array], keywords: dict[str, Any]) -> list[Array]:
    finder = pixellist.Finder(detect="spots", **keywords)
    return [np.c_[blobs["x"], blobs["y"]] for blobs in (finder(frame).blobs for frame in stack)]


def jaccard(found: Sequence[Array], fields: Sequence[Field]) -> tuple[float, float]:
    """In percent, with the RMSE of the matches in nm."""
    misses, n_all = [], 0
    for own, (_, truth) in zip(found, fields):
        pairs = pair_up(own, truth, MATCHING_DISTANCE) if len(own) and len(truth) else {}
        misses += [np.sum((own[index] - truth[true]) ** 2) for true, index in pairs.items()]
        n_all += len(own) + len(truth) - len(pairs)
    return 100 * len(misses) / n_all, public.NANOMETRES_PER_PIXEL * float(np.sqrt(np.mean(misses or [0])))


def molecules() -> None:
    def cell(name: str, fields: Sequence[Field]) -> str:
        stack = np.array([frame for frame, _ in fields])
        sweep = [our_spots(stack, OURS[name])] if name in OURS else PEERS[name](stack)
        scores = [jaccard(found, fields) for found in sweep]
        return "{:.1f} ({:.0f})".format(*max(scores)) if scores else "not run"

    if not (sets := {name: fields for name in public.MOLECULES if (fields := public.molecules(name))}):
        return public.skip("the molecules")
    rows = ((name, *(cell(name, fields) for fields in sets.values())) for name in [*OURS, *PEERS])
    print_table("Molecules: Jaccard index in percent (RMSE in nm)", ("Finder", *sets), rows)


def stars() -> None:
    """The catalogue has only bright stars, so of a peer's settings that find as many the one with fewest spots wins."""
    if not (field := public.spitzer()):
        return public.skip("the Spitzer image")
    image, catalogue = field
    # Not all peers take NaN.
    filled = np.nan_to_num(image, nan=np.nanmedian(image))

    def row(name: str) -> tuple[object, ...]:
        sweep = [our_spots([image], OURS[name])] if name in OURS else PEERS[name](filled[None])
        counts = [(len(pair_up(found, catalogue)), -len(found)) for found, in sweep if len(found)]
        best = max(counts, default=None)
        return (name, f"{best[0]} of {len(catalogue)}", f"{-best[1]:,}") if best else (name, "not run", "")

    print_table("Spitzer", ("Finder", "Catalogue stars", "All spots"), map(row, [*list(OURS)[:2], *PEERS]))


def scatter(found: Sequence[Array], beads: Array) -> float:
    """The rms scatter of one coordinate. It is infinite unless nine beads in ten are found in every frame."""
    pairs = [pair_up(places, beads) if len(places) else {} for places in found]
    steady = [bead for bead in range(len(beads)) if all(bead in own for own in pairs)]
    if len(steady) < 0.9 * len(beads):
        return np.inf
    places = [[places[own[bead]] for bead in steady] for places, own in zip(found, pairs)]
    return float(np.sqrt(np.var(places, 0, ddof=1).mean()))


def beads() -> None:
    if (stack := public.stuck_beads()) is None:
        return public.skip("the stuck beads")
    (truth,) = our_spots([stack.mean(0)], {"sigma": 10})

    def row(name: str) -> tuple[object, ...]:
        assert stack is not None
        sweep = [our_spots(stack, OURS[name])] if name in OURS else PEERS[name](stack)
        best = min((scatter(found, truth) for found in sweep), default=None)
        return name, "not run" if best is None else f"{best:.3f}"

    print_table(f"{len(truth)} stuck beads", ("Finder", "Scatter, px"), map(row, [*list(OURS)[:2], *PEERS]))


if __name__ == "__main__":
    print_sections(fits, molecules, stars, beads)
