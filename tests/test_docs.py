"""The commands and programs that the manual and the help show work, and the links lead somewhere.

Each shell line is run, unless PARSED or NOT_RUN gives the reason why it cannot be.
"""

import os
import re
import shlex
import sys

import pytest
from harness import BUILD, ROOT, WEFT, drivers_for, run, tool, weft
from manual_files import manual_files
from manual_pages import (FENCED, PAGES, blocks_of, examples_of_the_help, name_of, prose_of,
                          shell_lines_of)
from run import BENCHMARKS

# These go through their real parser, and no further.
PARSED = {
    r"^weft view ": "it needs a display; test_viewer.py gives it one",
    r"^weft .*(://|/dev/)": "it needs a camera or a server; test_live.py starts its own",
    r"^gst-launch-1.0 ": "it needs a display, and most need cameras",
    r"^(\w+=\S+ )?make ": "it builds, installs or takes minutes",
}
NOT_RUN = {
    r"^pip install ": "test_wheel.py installs the package in both ways",
    r"^build/tests/.* cuda$": "it needs a GPU; Meson's tests run the program on every device",
    r"^ninja -C build rewrite-hashes$": "it changes the source tree",
}
# The value is the test that runs the page's Python.
PYTHON_PAGES = {
    "README.md": "test_wheel.py", "docs/python.md": "test_wheel.py",
    "docs/tasks/program.md": "test_commands", "docs/gstreamer.md": "test_pipelines"}
ALL_LINES = [line for page in PAGES for line in shell_lines_of(page)]


def is_run(line):
    return not any(re.search(pattern, line) for pattern in PARSED | NOT_RUN)


def anchors_of(page):
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose_of(page), re.M)]


def links_of(page):
    return [((page.parent / target).resolve() if target else page, anchor)
            for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose_of(page))]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links(page):
    for path, anchor in links_of(page):
        assert path.exists() and (not anchor or anchor in anchors_of(path)), (path, anchor)


def test_every_page_is_in_the_index_and_every_page_that_the_source_names_exists():
    assert {page for page in PAGES if page.parent.name != "ladder"} - {
        path for path, _ in links_of(PAGES[0])} == {PAGES[0]}
    named = run("grep", "-rhoE", r"docs/[a-z0-9/-]+\.md", "--exclude-dir=releases",
                "--exclude-dir=__pycache__", "bench", "cli", "examples", "gstreamer", "include",
                "python", "src", "tests", "viewer", "pyproject.toml", cwd=ROOT)
    assert [name for name in named.stdout.decode().split() if not (ROOT / name).exists()] == []


def test_no_code_hides_from_these_tests():
    for page in PAGES:
        languages = {language for language, _ in FENCED.findall(page.read_text())}
        assert languages <= {"c", "python", "csv", "ini", "text"}, page
        assert ("python" in languages) == (name_of(page) in PYTHON_PAGES), page
    assert [pattern for pattern in PARSED | NOT_RUN
            if not any(re.search(pattern, line) for line in ALL_LINES)] == []


def test_c_is_quoted_from_the_examples():
    """test_install.py compiles and runs those."""
    examples = ["".join(path.read_text().split()) for path in ROOT.glob("examples/*.c")]
    blocks = [block for page in PAGES for block in blocks_of(page, "c")]
    assert blocks
    for block in blocks:
        pattern = ".*".join(map(re.escape, "".join(block.split()).split("...")))
        assert any(re.search(pattern, example) for example in examples), block


def output_of(line):
    found = re.search(r" -o (\w\S*)", line)
    return found[1] if found and "--dry-run" not in line else None


def new_lines(lines, earlier):
    """Leaves out a command that was shown earlier, unless another here uses its output."""
    inputs = {word for line in lines for word in line.split(" -o ")[0].split()}
    return [line for line in lines
            if is_run(line) and (line not in earlier or output_of(line) in inputs)]


def new_lines_of(page):
    earlier = [line for other in PAGES[:PAGES.index(page)] for line in shell_lines_of(other)]
    return new_lines(shell_lines_of(page), earlier)


@pytest.fixture
def shell(tmp_path):
    """Runs a line among the manual's files, as if the build were installed."""
    run("cp", "-r", *manual_files().iterdir(), ROOT / "examples", tmp_path)
    libraries = [BUILD, *(path.parent for path in BUILD.glob("src/*/libweft*.so"))]
    environment = os.environ | {
        "PATH": f"{WEFT.parent}:{os.environ['PATH']}", "HOME": str(tmp_path),
        "PKG_CONFIG_PATH": str(BUILD / "meson-uninstalled"), "PYTHONPATH": str(BUILD / "python"),
        "CPATH": str(ROOT / "include"), "LD_LIBRARY_PATH": ":".join(map(str, libraries))}

    def written(name):
        paths = tmp_path.glob(name.replace("%s", "up").rstrip("/") + "*")
        return {(path, path.stat().st_mtime_ns) for path in paths}

    def run_line(line):
        output = output_of(line)
        before = output and written(output)
        # Standard input has one frame of the size that the examples give it.
        frame = bytes(1920 * 1080 * (3 if "nv12" in line else 4) // 2)
        run("bash", "-c", line, cwd=tmp_path, env=environment | drivers_for(line), stdin=frame)
        assert not output or written(output) - before, f"{line}\nwrote no {output}"

    return run_line


@pytest.mark.parametrize("page", filter(new_lines_of, PAGES), ids=name_of)
def test_commands(page, shell):
    for line in new_lines_of(page):
        shell(line)
    if PYTHON_PAGES.get(name_of(page)) == "test_commands":
        shell(shlex.join([sys.executable, "-c", "".join(blocks_of(page, "python"))]))


def test_the_examples_of_the_help(shell):
    for line in new_lines(examples_of_the_help(), ALL_LINES):
        shell(line)


def test_commands_that_cannot_run_are_parsed():
    lines = {line for line in ALL_LINES + examples_of_the_help()
             if line.startswith("weft ") and not is_run(line)}
    for line in lines:
        # With --help, weft parses every option and then opens nothing.
        assert b"Usage" in weft(*shlex.split(line)[1:], "--help").stdout


def test_make_has_the_targets_and_benchmarks():
    text = "".join(map(prose_of, PAGES))
    targets = set(re.findall(r"(?:`|^    (?:\S+=\S+ )?)make ([a-z-]+)", text, re.M))
    tool("make", "--dry-run", "GPU_CARD=none", "C_FILES=", *targets, cwd=ROOT)
    names = set(re.findall(r"(?:make bench ONLY=|bench/run\.py )([a-z-]+)", text)) - {"name"}
    assert names and [name for name in names
                      if not any(known.startswith(name) for known in BENCHMARKS)] == []


def test_pipelines():
    """Plain elements take the places of cameras, decoders and windows, and nothing plays."""
    from pipelines import Gst
    GstController = pytest.importorskip("gi.repository.GstController")
    lines = [line for line in ALL_LINES if line.startswith("gst-launch-1.0 ")]
    assert lines
    for line in lines:
        for pattern, plain in [(r"^\S+ ", ""), (r"v4l2src( device=\S+)?", "fakesrc"),
                               ("decodebin", "identity"), ("autovideosink", "fakesink")]:
            line = re.sub(pattern, plain, line)
        pipeline = Gst.parse_launch_full(line, None, Gst.ParseFlags.FATAL_ERRORS)
        stitch = pipeline.get_by_name("s")
        assert stitch.numsinkpads == line.count("s.sink_")
    controller, = blocks_of(ROOT / "docs/gstreamer.md", "python")
    exec(controller, {"Gst": Gst, "GstController": GstController, "stitch": stitch})
    assert stitch.get_control_binding("yaw").get_value(2 * Gst.SECOND) == 45
