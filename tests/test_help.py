"""The help, the man page, the completion and the manual all follow the tables of options."""

import re
import sys

import abi
import pytest
from harness import ROOT, WEFT, run, weft
from manual_pages import PAGES, commands, help_of

OPTION = r"(?<![\w-])--?[a-z][a-z-]*"


@pytest.fixture(scope="module")
def tables():
    """The choices of each option of each command."""
    found = {}
    for _, command, option, *choice in map(str.split, abi.command_entries(WEFT)):
        found.setdefault(command, {}).setdefault(option, []).extend(choice)
    return found


def completions(*lines):
    """What bash offers at the end of each command line."""
    script = f". {ROOT}/packaging/weft.bash\n" + "".join(
        f"COMP_WORDS=(weft {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _weft {WEFT}; "
        "echo ${COMPREPLY[*]}\n" for line in lines)
    return [set(line.split()) for line in run("bash", "-c", script).stdout.decode().splitlines()]


def test_the_short_help_names_every_option_in_a_group_that_explains_it():
    for command in commands():
        short, whole = help_of(command), help_of(command, "=all")
        assert short.count("\n") <= 56 and max(map(len, whole.splitlines())) <= 80, command
        listed = short.partition("explains them:\n")[2].partition("\n\n")[0]
        explained = ""
        for group, names in re.findall(r"^  (\w+) +(.*(?:\n   .*)*)", listed, re.M):
            text = help_of(command, f"={group}")
            assert re.findall(r"^  (-[\w-]+)", text, re.M) == names.split()
            explained += "\n" + text
        assert explained + "\nExamples:" in whole
        assert not re.search("^  -", whole.partition(explained)[0], re.M)
    assert "no such group" in weft("stitch", "--help=colours", status=2).stderr


def test_the_parser_takes_every_choice_that_the_help_shows(tables):
    for command, options in tables.items():
        weft(command, "--help", *(f"{option}={choice}" for option, choices in options.items()
                                  for choice in choices))


def test_the_man_page_explains_every_option(tables):
    page = run(sys.executable, ROOT / "packaging/manual.py", WEFT).stdout.decode()
    page = page.replace("\\-", "-").replace("\\&", "")
    sections = dict(re.findall(r'^\.SH "WEFT (\w+)"\n(.*?)^\.fi', page, re.M | re.S))
    assert list(sections) == [command.upper() for command in commands()]
    for command, options in tables.items():
        text = sections[command.upper()]
        for group, other in re.findall(r"^(\w+): as for weft (\w+)\.$", text, re.M):
            text += "\n" + re.search(rf"^{group}:\n(  .*\n)+", sections[other.upper()], re.M)[0]
        headings = " ".join(re.findall(r"^  (-[\w-]+(?:, --[\w-]+)?)", text, re.M))
        assert set(re.findall(OPTION, headings)) == set(options), command


def test_completion_offers_every_command_option_and_choice(tables):
    assert completions("''") == [set(commands())]
    assert completions(*(f"{command} -" for command in tables)) == list(map(set, tables.values()))
    owners = {(option, choice): command for command, options in tables.items()
              for option, choices in options.items() for choice in choices}
    offered = completions(*(f"{command} {option} {choice[0]}"
                            for (option, choice), command in owners.items()))
    assert [pair for pair, words in zip(owners, offered, strict=True) if pair[1] not in words] == []
    assert completions("stitch --projection pan", "scale --pix-fmt nv", "stitch --rig ''") == [
        {"panini"}, {"nv12"}, set()]


def test_the_manual_has_every_option_and_no_other(tables):
    options = {option for options in tables.values() for option in options}
    text = "".join(page.read_text() for page in PAGES)
    aliases = {"--output", "--quiet", "--verbose", "-h"}
    assert options - aliases - set(re.findall(OPTION, text)) == set()
    of_other_programs = {"--auto-features", "--config-settings", "--spoil", "--time"}
    assert set(re.findall(r"(?<=`)--[a-z-]+", text)) - options <= of_other_programs
