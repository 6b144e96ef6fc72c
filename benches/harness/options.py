"""The command line that the benchmarks share."""

import argparse
from collections.abc import Collection
from pathlib import Path

from .process import ROOT


def new_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--no-build", action="store_true", help="time the binaries as they are")
    return parser


def add_parts(parser: argparse.ArgumentParser, name: str, known: Collection[str]) -> None:
    def part(word: str) -> str:
        if word not in known:
            raise argparse.ArgumentTypeError(f"{word} is not one of {', '.join(known)}")
        return word

    about = f"any of {', '.join(known)}; all by default"
    parser.add_argument(name, nargs="*", type=part, default=list(known), help=about)


def add_peers(parser: argparse.ArgumentParser) -> None:
    about = "where to install the other programs"
    parser.add_argument("--peers", type=full_path, default=ROOT / ".peers", help=about)


def full_path(word: str) -> Path:
    """Some programs are run in other folders."""
    return Path(word).resolve()


def count(word: str) -> int:
    if int(word) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(word)
