#!/usr/bin/env python3
"""Turn NAME.gpu into a C file that defines gpu_program_NAME: OpenCL source and a CUDA fatbin."""

import argparse
import re
import subprocess
from pathlib import Path

INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def flatten(path: Path, root: Path, seen: list[Path]) -> str:
    """The source with each of its includes pasted in once: a driver has no files to read."""
    if path in seen:
        return ""
    seen.append(path)

    def paste(match: re.Match[str]) -> str:
        beside = path.parent / match[1]
        return flatten((beside if beside.exists() else root / match[1]).resolve(), root, seen)

    return INCLUDE.sub(paste, path.read_text())


def compile_cuda(nvcc: str, archs: list[str], source: Path, root: Path, fatbin: Path) -> bytes:
    targets = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]
    targets.append(f"-gencode=arch=compute_{archs[-1]},code=compute_{archs[-1]}")
    subprocess.run([nvcc, "-x", "cu", "--fatbin", "--fmad=false", f"-I{root}", *targets,
                    "-o", str(fatbin), str(source)], check=True)
    return fatbin.read_bytes()


def c_array(name: str, data: bytes) -> str:
    rows = (",".join(map(str, data[start:start + 64])) for start in range(0, len(data), 64))
    return f"_Alignas(16) static const unsigned char {name}[] = {{\n" + ",\n".join(rows) + "};\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "output", "depfile", "--include"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--nvcc")
    parser.add_argument("--archs", default="")
    args = parser.parse_args()

    seen: list[Path] = []
    source = flatten(args.source.resolve(), args.include, seen)
    text = '#include "kernels/kernel.h"\n' + c_array("source", source.encode() + b"\0")
    if args.nvcc:
        text += c_array("image", compile_cuda(args.nvcc, args.archs.split(","), args.source,
                                              args.include, args.output.with_suffix(".fatbin")))
    name, image = args.source.stem, "image" if args.nvcc else "NULL"
    text += f'const GpuProgram gpu_program_{name} = {{"{name}", (const char *)source, {image}}};\n'
    args.output.write_text(text)
    paths = " ".join(str(path).replace(" ", "\\ ") for path in seen)
    args.depfile.write_text(f"{args.output}: {paths}\n")


if __name__ == "__main__":
    main()
