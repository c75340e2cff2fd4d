#!/usr/bin/env python3
"""Turn NAME.gpu into a C file that defines gpu_program_NAME: OpenCL source and a CUDA fatbin."""

import argparse
import re
import subprocess
from pathlib import Path

INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def flatten(path: Path, root: Path, seen: list[Path]) -> str:
    """Pastes each include into the source once, because an OpenCL driver cannot read files."""
    if path in seen:
        return ""
    seen.append(path)

    def paste(match: re.Match[str]) -> str:
        beside = path.parent / match[1]
        return flatten((beside if beside.exists() else root / match[1]).resolve(), root, seen)

    return INCLUDE.sub(paste, path.read_text())


def cuda_targets(machine_code: str, ptx: str) -> list[str]:
    """Takes two lists of generations, such as "75,80", and returns nvcc's options for them."""
    return [f"-gencode=arch=compute_{arch},code={kind}_{arch}"
            for kind, archs in (("sm", machine_code), ("compute", ptx))
            for arch in archs.split(",") if arch]


def compile_cuda(nvcc: str, targets: list[str], source: Path, root: Path, fatbin: Path) -> bytes:
    subprocess.run([nvcc, "-x", "cu", "--fatbin", "--fmad=false", "-Wno-deprecated-gpu-targets",
                    f"-I{root}", *targets, "-o", str(fatbin), str(source)], check=True)
    return fatbin.read_bytes()


def c_array(name: str, data: bytes) -> str:
    """A string literal, which a compiler reads many times as fast as a list of numbers."""
    rows = ('"\\x' + data[start:start + 64].hex(" ").replace(" ", "\\x") + '"'
            for start in range(0, len(data), 64))
    return f"_Alignas(16) static const unsigned char {name}[] =\n" + "\n".join(rows) + ";\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "output", "depfile", "--include"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--nvcc")
    parser.add_argument("--machine-code", default="")
    parser.add_argument("--ptx", default="")
    args = parser.parse_args()

    seen: list[Path] = []
    source = flatten(args.source.resolve(), args.include, seen)
    text = '#include "kernels/kernel.h"\n' + c_array("source", source.encode())
    if args.nvcc:
        targets = cuda_targets(args.machine_code, args.ptx)
        text += c_array("image", compile_cuda(args.nvcc, targets, args.source, args.include,
                                              args.output.with_suffix(".fatbin")))
    name, image = args.source.stem, "image" if args.nvcc else "NULL"
    text += f'const GpuProgram gpu_program_{name} = {{"{name}", (const char *)source, {image}}};\n'
    args.output.write_text(text)
    paths = " ".join(str(path).replace(" ", "\\ ") for path in seen)
    args.depfile.write_text(f"{args.output}: {paths}\n")


if __name__ == "__main__":
    main()
