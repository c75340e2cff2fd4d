#!/usr/bin/env python3
"""Turn a text file NAME.EXT into a C file that defines the string embedded_NAME_EXT."""

import argparse
from pathlib import Path

from embed_gpu import c_array


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "output"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    name = "embedded_" + args.source.name.replace(".", "_")
    args.output.write_text(c_array("text", args.source.read_bytes())
                           + f"const char *const {name} = (const char *)text;\n")


if __name__ == "__main__":
    main()
