"""The command line that the simulators share: `make` films a scene, and other verbs score."""

import argparse
from collections.abc import Iterable
from pathlib import Path


def parsers(description: str | None, layouts: Iterable[str], layout: str, width: int,
            source: str = "photo", scorers: Iterable[str] = ("score",), scored: str = "folder"
            ) -> tuple[argparse.ArgumentParser, argparse.ArgumentParser]:
    """Returns the whole parser, and that of `make`, to which a simulator adds its own options.

    `source` and `scored` name the first argument of `make` and of the scorers.
    """
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    verbs = parser.add_subparsers(dest="verb", required=True)
    maker = verbs.add_parser("make")
    maker.add_argument(source, type=Path)
    maker.add_argument("folder", type=Path)
    maker.add_argument("--layout", choices=layouts, default=layout)
    maker.add_argument("--width", type=int, default=width, help="of the panorama")
    maker.add_argument("--seed", type=int, default=1)
    for verb in scorers:
        scorer = verbs.add_parser(verb)
        scorer.add_argument(scored, type=Path)
        scorer.add_argument("panorama", type=Path)
    return parser, maker
