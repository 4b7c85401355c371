"""Scores as Markdown."""

import sys
from collections.abc import Callable, Iterable, Sequence


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def print_sections(*sections: Callable[[], None]) -> None:
    """Those that the command line names, or else all."""
    by_name = {section.__name__: section for section in sections}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"No section is named {', '.join(unknown)}. There are: {', '.join(by_name)}")
    for name in sys.argv[1:] or by_name:
        by_name[name]()
