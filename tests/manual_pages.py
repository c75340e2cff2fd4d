"""What the manual and the help show to their readers.

In a page, an indented block holds shell commands, and any other block is fenced and names its
language.
"""

import functools
import re

from harness import ROOT, weft

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/tasks/*.md")), *sorted(ROOT.glob("docs/*.md")),
         *sorted(ROOT.glob("bench/**/README.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def name_of(page):
    return str(page.relative_to(ROOT))


def prose_of(page):
    return FENCED.sub("", page.read_text())


def blocks_of(page, language):
    return [text for named, text in FENCED.findall(page.read_text()) if named == language]


def shell_lines_of(page):
    """The lines of its indented blocks, and then the whole commands that its sentences quote."""
    text = re.sub(r" *\\\n +", " ", prose_of(page))
    lines = [re.sub(r" +# .*", "", line) for line in re.findall(r"^    (\S.*)", text, re.M)]
    return lines + re.findall(r"`(weft [a-z]+ (?:[^`]* -o |[\w/]+\.)[^`]*)`", text)


@functools.cache
def commands():
    return re.findall(r"^  ([a-z]+)  ", weft("--help").stdout.decode(), re.M)


def help_of(command, topic=""):
    return weft(command, f"--help{topic}").stdout.decode()


def examples_of_the_help():
    return [line.strip() for command in commands()
            for line in help_of(command).partition("Examples:\n")[2].splitlines()]
