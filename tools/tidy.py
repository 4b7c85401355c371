"""Run clang-tidy on the C files named on standard input: tidy.py BUILD STAMPS [COMMIT]

A file that has passed is not analysed again until its command changes, or a file that it includes. STAMPS is the
folder that remembers that. All files passed at COMMIT, so those that use nothing which has changed since are left out.
"""

import functools
import hashlib
import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, cwd=ROOT).stdout


@functools.cache
def resolve(build: Path, name: str) -> Path:
    return (build / name.strip()).resolve()


def read_inputs(build: Path) -> dict[str, list[Path]]:
    """For each object file, what the compiler read to make it."""
    records = (record.splitlines() for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"))
    return {lines[0].split(":")[0]: [resolve(build, line) for line in lines[1:]] for lines in records if lines}


@functools.cache
def hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def main(build: Path, stamps: Path, commit: str) -> int:
    compilations, inputs = json.loads((build / "compile_commands.json").read_text()), read_inputs(build)
    changed = {ROOT / name for name in output_of("git", "diff", "--name-only", commit or "HEAD").splitlines()}
    version, n_failed = output_of("clang-tidy", "--version"), 0
    stamps.mkdir(parents=True, exist_ok=True)
    for name in sys.stdin.read().splitlines():
        own = [entry for entry in compilations if (build / entry["file"]).resolve() == ROOT / name]
        used = {ROOT / name, ROOT / ".clang-tidy"}.union(*(inputs.get(entry["output"], ()) for entry in own))
        if commit and not used & changed:
            continue
        commands = [entry["command"].replace(str(ROOT), "") for entry in own]
        stamp = stamps / hashlib.sha256(repr((version, commands, sorted(map(hash_file, used)))).encode()).hexdigest()
        if stamp.exists():
            continue
        done = subprocess.run(["clang-tidy", "--quiet", "-p", build, name], capture_output=True, text=True, cwd=ROOT)
        if done.returncode == 0:
            stamp.touch()
        else:
            print(done.stdout + done.stderr)
            n_failed += 1
    return min(n_failed, 1)


sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), "".join(sys.argv[3:])))
