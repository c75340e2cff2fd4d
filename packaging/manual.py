#!/usr/bin/env python3
"""manual.py WEFT: prints the man page, which is made of the program's own help."""

import re
import subprocess
import sys


def help_of(*words: str) -> str:
    return subprocess.check_output([sys.argv[1], *words], text=True)


def verbatim(text: str) -> str:
    lines = text.replace("\\", "\\e").replace("-", "\\-").splitlines()
    return "\n".join([".nf", *(f"\\&{line}" for line in lines), ".fi"])


def main() -> None:
    summary, _, overview = help_of("--help").partition("\n\n")
    print(f'.TH WEFT 1 "" "{help_of("--version").strip()}"')
    print(".SH NAME\n" + summary.replace(":", " \\-", 1))
    print(".SH SYNOPSIS\n" + verbatim(overview))
    for command in re.findall(r"^  ([a-z]+)  ", overview, re.MULTILINE):
        print(f'.SH "WEFT {command.upper()}"\n' + verbatim(help_of(command, "--help")))
    print('.SH "EXIT STATUS"\n0 when done, 1 on failure and 2 on wrong usage.')


if __name__ == "__main__":
    main()
