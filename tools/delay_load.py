#!/usr/bin/env python3
"""Write a stub of cli/delay_load.h for each function that an archive calls in these libraries."""

import argparse
import os
import re
import subprocess
from pathlib import Path


def read_elf(readelf: str, *words: str) -> str:
    return subprocess.check_output([readelf, "--wide", *words], text=True,
                                   env=os.environ | {"LC_ALL": "C"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readelf")
    parser.add_argument("output", type=Path)
    parser.add_argument("archive")
    parser.add_argument("libraries", nargs="+")
    args = parser.parse_args()

    called = set(re.findall(r" UND (\w+)", read_elf(args.readelf, "--symbols", args.archive)))
    lines = ['#include "delay_load.h"']
    for library in args.libraries:
        listing = read_elf(args.readelf, "--dynamic", "--dyn-syms", library)
        [soname] = re.findall(r"\(SONAME\).*\[(.+)\]", listing)
        defined = re.findall(r" FUNC +\w+ +DEFAULT +\d+ (\w+)", listing)
        lines += [f'DELAYED_CALL("{soname}", {name});' for name in sorted(called & set(defined))]
    args.output.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
