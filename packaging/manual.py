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
    # Commands share whole groups of options, and each is explained only under the first.
    first_with: dict[str, str] = {}
    for command in re.findall(r"^  ([a-z]+)  ", overview, re.MULTILINE):
        paragraphs = [
            text if first_with.setdefault(text, command) == command
            else f"{text.splitlines()[0]} as for weft {first_with[text]}."
            for text in help_of(command, "--help=all").split("\n\n")]
        print(f'.SH "WEFT {command.upper()}"\n' + verbatim("\n\n".join(paragraphs)))
    print('.SH "EXIT STATUS"\n0 when done, 1 on failure and 2 on wrong usage.')
    print('.SH "SEE ALSO"\nThe manual is in share/doc/weft, beside this page\'s share/man. '
          "Start with its folder tasks.")


if __name__ == "__main__":
    main()
