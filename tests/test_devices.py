"""GPUs that cannot run the kernels, or only within limits. mock_gpu/drivers.c plays the drivers."""

import os
import re

import pytest
from harness import BUILD, devices, run, tool

MOCKED = BUILD / "tests/mock_gpu"
SCALE = ("scale", "--down", "2", "--raw", "gray:4x2", "-", "-o", "-")
FRAME = bytes([10, 10, 50, 50] * 2)


def mocked(program, *words, status=0, stdin=b"", **settings):
    steering = {f"MOCK_{name.upper()}": str(value) for name, value in settings.items()}
    return run(MOCKED / program, *words, status=status, stdin=stdin, env=os.environ | steering)


@pytest.fixture
def oldest():
    """The oldest generation that the build has CUDA kernels for."""
    arch = int(re.findall(r"ARCH (\d+)", (BUILD / "src/kernels/cuda_arch.h").read_text())[0])
    if not arch:
        pytest.skip("the build has no CUDA kernels")
    return arch


@pytest.fixture
def opencl(monkeypatch):
    """PoCL compiles a kernel again for each size of work-group, and these run for only a moment."""
    if not any(name.startswith("opencl") for name in devices()):
        pytest.skip("there is no OpenCL device")
    monkeypatch.setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable")


def check_passed_over(device, cause, **settings):
    result = mocked("weft", *SCALE, stdin=FRAME, **settings)
    assert result.stdout == bytes([10, 50])
    (line,) = [line for line in result.stderr.splitlines() if device in line]
    assert re.search(f"{device}.*{cause}.*; .*; using cpu:\\w+ instead$", line)
    refused = mocked("weft", *SCALE, "--device", device, stdin=FRAME, status=1, **settings)
    assert re.search(f"{device}.*{cause}.*; \\w", refused.stderr.splitlines()[-1])
    assert not refused.stdout


@pytest.mark.parametrize("settings, cause", [
    ({"cuda_cards": "87:209"}, "sm_87 cannot load .* mock error 209"),
    ({"cuda_cards": "120:222"}, "sm_120 cannot load .* mock error 222"),
    ({"cuda_cards": "21:0"}, "sm_21 is older"),
    ({"cuda_cards": "90:0", "cuda_init": 803}, "does not start: mock error 803")])
def test_auto_passes_over_a_card_and_naming_it_gives_the_cause(oldest, settings, cause):
    check_passed_over("cuda", cause, **settings)


@pytest.mark.parametrize("settings, cause", [
    ({"group_size": 16}, "work-groups of 16"),
    ({"kernel_group_size": 8}, "work-groups of 8"),
    ({"local_bytes": 16384}, "16 KiB of local memory"),
    ({"no_compiler": 1}, "cannot build .* mock compiler")])
def test_auto_passes_over_an_opencl_gpu_and_naming_it_gives_the_cause(opencl, settings, cause):
    check_passed_over("opencl", cause, opencl_gpu=1, **settings)


def test_the_list_marks_what_is_unusable_and_auto_takes_the_next_card(oldest):
    result = mocked("weft", "devices", cuda_cards="87:209 90:0")
    first, second, *others = result.stdout.decode().splitlines()
    assert re.match(r"cuda:0 .*\(unusable: .*mock error 209", first)
    assert re.match(r"cuda:1 .*\(auto\)$", second)
    assert others and not any("(" in line for line in others)
    assert result.stderr.endswith("using cuda:1 instead\n")


@pytest.mark.parametrize("cards", ["", "90:0", "90:0 87:209"])
def test_auto_is_silent_if_it_passes_nothing_over(cards):
    assert mocked("weft", "devices", cuda_cards=cards).stderr == ""


def test_a_job_that_opens_its_own_device_logs_the_choice(oldest, tmp_path):
    said = mocked("job", tmp_path / "out.png", tmp_path / "missing.png", status=1,
                  cuda_cards="87:209").stderr
    assert re.match(r"cuda:0: .*; using cpu:\w+ instead\n.*missing.png", said)


def test_every_program_has_ptx_for_the_oldest_generation_of_nvcc(oldest):
    known = re.findall(r"compute_(\d+)", tool("nvcc", "--list-gpu-arch").stdout.decode())
    assert oldest == min(map(int, known))
    commands = re.findall(r"COMMAND = .*embed_gpu\.py.*", (BUILD / "build.ninja").read_text())
    assert commands and all(f"--ptx={oldest}" in command for command in commands)


def test_the_demosaic_fits_small_work_groups_and_32_kib(opencl):
    said = mocked("weft-check", "--device", "opencl", "--rounds", 12, "demosaic_ahd", opencl_gpu=1,
                  group_size=128, local_bytes=32768).stdout
    assert b"ok demosaic_ahd on opencl" in said


@pytest.mark.slow
def test_kernels_that_allow_less_than_their_device_give_the_same_bytes(opencl):
    said = mocked("weft-check", "--device", "opencl", "--rounds", 3, "stitch", "edges",
                  opencl_gpu=1, kernel_group_size=32).stdout
    assert b"ok stitch on opencl" in said
