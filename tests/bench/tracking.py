"""How the time for linking grows with ten times the spots."""

import functools
import importlib
from typing import TYPE_CHECKING, Any

import real  # noqa: F401  It puts the scores' scenes on the path.
from scenes import Array, Scene

if TYPE_CHECKING:
    from run import Run

tracks_scenes: Any = importlib.import_module("tracks_scenes")

# A kind of spots, the room of 5,000 and that of 50,000, and a max-distance.
CASES = [
    ("swarm", "1920x1080", "1920x1080", 0),
    ("dust", "1920x1080", "1920x1080", 0),
    ("dust", "607x342", "1920x1080", 0),
    ("dust", "300x300", "950x950", 0),
    ("dust", "300x300", "950x950", 10000),
]


@functools.lru_cache(2)
def film(kind: str, n_spots: str, room: str) -> list[Array]:
    return list(getattr(tracks_scenes, kind)(int(n_spots), *map(int, room.split("x"))))


class Crowd(Scene):
    """Its content is such as "dust 5000 300x300"."""

    def __post_init__(self) -> None:
        self.frames = film(*self.content.split())
        self.height, self.width = self.frames[0].shape


def measure(run: "Run", name: str, n_spots: int, max_distance: int) -> None:
    run.expect_nothing()
    for way, threads in (("threads", 0), ("one thread", 1)):
        who = f"{n_spots}, {way}"
        figures = run.measure("tracking", who, width=run.scene.width, max_distance=max_distance, threads=threads)
        run.rows[-1]["scene"] = name
        assert 0.9 < figures["tracks"] / n_spots < 1.5, f"{figures['tracks']} tracks for {name}"


def tracking(run: "Run") -> None:
    for kind, *rooms, max_distance in CASES:
        name = f"link {kind} {rooms[0]}" + (" far" if max_distance else "")
        for _ in run.rounds():
            for n_spots, room in zip((5000, 50000), rooms):
                run.use("GRAY8", "1080p", f"{kind} {n_spots} {room}", Crowd)
                measure(run, name, n_spots, max_distance)
