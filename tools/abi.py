#!/usr/bin/env python3
"""abi.py BUILD: prints each declaration and option that programs and scripts can rely on.

tests/abi.txt holds this output. Lines may be added to it, but none may be changed or removed.
A field's line gives its offset, its size and the offset of what follows it.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

INCLUDE = Path(__file__).resolve().parent.parent / "include"


def printing_statements(text: str, handed_out: list[str]) -> Iterator[str]:
    """Statements of C that print the values and layouts which the headers declare."""
    def show(name: str, *values: str) -> str:
        numbers = "".join(f", (long long)({value})" for value in values)
        return f'printf("{name}{" %lld" * len(values)}\\n"{numbers});'

    for name in re.findall(r"\b(WEFT_[A-Z0-9_]+)\b",
                           " ".join(re.findall(r"enum \w+ {(.*?)}", text, re.S))):
        yield show(name, name)
    for name in re.findall(r"#define (WEFT_(?:MAX|NO|SHADING|TRANSFER)_\w+) ", text):
        yield show(name, name)
    for name, body in re.findall(r"typedef struct (\w+) {(.*?)}", text, re.S):
        fields = re.findall(r"(\w+)(?:\[[^]]+\])*\s*[,;]", body)
        starts = [*(f"offsetof({name}, {field})" for field in fields), f"sizeof({name})"]
        # The next field's offset is recorded too. A new field in a struct's final padding would
        # leave its size unchanged, and the library would read bytes that older programs never set.
        for field, start, following in zip(fields, starts, starts[1:]):
            if field != "reserved":
                yield show(f"{name}.{field}", start, f"sizeof((({name} *)0)->{field})", following)
        if "size_t size;" not in body and name not in handed_out:
            yield show(name, f"sizeof({name})")


def library_entries(include: Path = INCLUDE) -> list[str]:
    headers = sorted(include.glob("weft/*.h"))
    prose = "".join(path.read_text() for path in headers)
    handed_out = re.findall(r"append\W+fields\. \*/\ntypedef struct (\w+)", prose)
    text = re.sub(r"/\*.*?\*/", "", prose, flags=re.S)
    callbacks = re.findall(r"typedef \w+ \(\*\w+\)\(.*?\)", text, re.S)
    with tempfile.TemporaryDirectory() as name:
        source, calls = Path(name, "entries.c"), Path(name, "calls")
        source.write_text("\n".join([*(f'#include "{path}"' for path in headers),
                                     "#include <stdio.h>", "int main(void) {",
                                     *printing_statements(text, handed_out), "}"]))
        subprocess.run(["gcc", f"-I{include}", "-aux-info", calls, source, "-o", f"{name}/entries"],
                       check=True)
        return (subprocess.check_output([f"{name}/entries"], text=True).splitlines()
                + re.findall(r"extern (.*\bweft_\w+ \(.*);", calls.read_text())
                + [" ".join(re.sub(r"\w+(?=,|\)$)", "", one).split()) for one in callbacks])


def command_entries(weft: Path) -> Iterator[str]:
    for command in re.findall(r"^  ([a-z]+)  ", subprocess.check_output([weft, "-h"], text=True),
                              re.M):
        text = subprocess.check_output([weft, command, "--help=all"], text=True)
        for names, value in re.findall(r"^  (-[\w-]+(?:, --[\w-]+)?)(?: (\S+))?", text, re.M):
            for name in names.split(", "):
                yield f"weft {command} {name}"
                yield from (f"weft {command} {name} {choice}" for choice in value.split("|")
                            if "|" in value and not choice[0].isupper())


def entries(build: Path) -> list[str]:
    return sorted({*library_entries(), *command_entries(build / "weft")})


if __name__ == "__main__":
    print("\n".join(entries(Path(sys.argv[1]))))
