"""The pixellist command: from files to a table and a picture."""

import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Optional

from .._errors import PixelListWarning
from .._files import open_recording
from .._finder import Finder
from .._show import import_matplotlib
from .arguments import Job, parse, spell_as_options
from .preview import save_preview
from .run import FAILURES, CannotWrite, Run
from .targets import check_targets, make_writer
from .writer import Writer

WRONG_COMMAND_LINE = 2
# As in a shell, the status after a signal is this plus its number.
SIGNALLED = 128


def _list_files(job: Job) -> Iterator[Path]:
    """Those that the inputs' frames come from. An input that cannot be opened says so when its turn comes."""
    for path in job.paths:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                with open_recording(path, **job.choice) as recording:
                    yield from recording.files
        except FAILURES:
            yield from Path(path).iterdir() if Path(path).is_dir() else ()


def _stop_at_signals(run: Run) -> None:
    """The first signal lets the present frame end, and the files be closed. A second one ends the program at once."""

    def note(number: int, _: Any) -> None:
        run.signal = number
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, note)


def _take_inputs(job: Job, run: Run) -> None:
    """Each has a finder of its own. The files of one OME recording all open as the whole of it, which counts once."""
    done: set[frozenset[Path]] = set()
    for path in job.paths:
        if run.signal:
            return
        try:
            with open_recording(path, **job.choice) as recording:
                files = frozenset(file.resolve() for file in recording.files)
                if len(files) == 1 or files not in done:
                    done.add(files)
                    run.take_input(path, recording, Finder(**job.keywords))
        except FAILURES as error:
            run.fail(error, path)


def _write_table(job: Job, run: Run, writer: Writer) -> Optional[OSError]:
    """Returns why the table could not be written to its end."""
    try:
        try:
            _take_inputs(job, run)
        finally:
            writer.close()
    except CannotWrite as error:
        assert isinstance(error.__cause__, OSError)
        return error.__cause__
    except OSError as error:
        return error
    return None


def _do(job: Job) -> int:
    try:
        # Only a file that exists can be an input, and opening all inputs for that takes time.
        may_replace = any(target and target.exists() for target in (job.output, job.preview))
        check_targets(job, _list_files(job) if may_replace else ())
        writer = make_writer(job)
        if job.preview:
            import_matplotlib("figure")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            Finder(**job.keywords)
    except FAILURES as error:
        print(f"pixellist: error: {spell_as_options(str(error))}", file=sys.stderr)
        return WRONG_COMMAND_LINE if isinstance(error, (TypeError, ValueError)) else 1

    run = Run(job, writer)
    warnings.simplefilter("ignore")
    warnings.simplefilter("default", PixelListWarning)
    warnings.showwarning = lambda message, *_, **__: run.say(f"warning: {message}")
    _stop_at_signals(run)
    failure = _write_table(job, run, writer)
    if isinstance(failure, BrokenPipeError):
        return SIGNALLED + signal.SIGPIPE

    place = job.output or "standard output"
    kept = f"The {writer.n_rows:,} finished rows are kept in {place}."
    if failure:
        run.fail(OSError(f"Writing {place} failed: {failure.strerror}. {kept} Make room, or write elsewhere."))
        return 1
    if job.preview and run.n_frames:
        try:
            save_preview(job.preview, run.panels, job.keywords.get("compare") == "below")
        except OSError as error:
            run.fail(OSError(f"Writing {job.preview} failed: {error.strerror}. {kept}"))
    if run.signal:
        run.say(f"Interrupted after {run.describe()}. {kept}")
        return SIGNALLED + run.signal
    if run.n_frames:
        run.say(f"{run.describe()}.{f' {kept}' * run.has_failed}")
    return int(run.has_failed)


def main(words: Optional[Sequence[str]] = None) -> int:
    """Returns the exit status."""
    try:
        return _do(parse(sys.argv[1:] if words is None else words))
    except KeyboardInterrupt:
        print("pixellist: Interrupted before any row was written.", file=sys.stderr)
        return SIGNALLED + signal.SIGINT
