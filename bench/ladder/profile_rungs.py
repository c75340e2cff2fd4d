#!/usr/bin/env python3
"""Run each rung of the ladder once under Nsight Compute, and print a row for each kernel."""

import argparse
import csv
import re
import subprocess
from pathlib import Path

PIXELS = 7680 * 4320
# A column's title, the profiler's metric, and the factor that gives the title's unit.
COLUMNS = [
    ("us", "gpu__time_duration.sum", 1e-3),
    ("instructions a pixel", "smsp__inst_executed.sum", 32 / PIXELS),
    ("issue slots used, %", "sm__issue_active.avg.pct_of_peak_sustained_elapsed", 1),
    ("registers", "launch__registers_per_thread", 1),
    ("occupancy, %", "sm__warps_active.avg.pct_of_peak_sustained_active", 1),
    ("sectors a load", "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio", 1),
    ("L1 and shared busy, %", "l1tex__throughput.avg.pct_of_peak_sustained_elapsed", 1),
    ("shared loads a pixel", "smsp__inst_executed_op_shared_ld.sum", 32 / PIXELS),
    ("warps waiting for memory",
     "smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio", 1),
    ("MB read", "dram__bytes_read.sum", 1e-6),
    ("MB written", "dram__bytes_write.sum", 1e-6),
    ("memory busy, %", "dram__throughput.avg.pct_of_peak_sustained_elapsed", 1),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ladder", type=Path, help="build/bench/ladder/edges-ladder")
    metrics = ",".join(metric for _, metric, _ in COLUMNS)
    output = subprocess.run(
        ["ncu", "--clock-control", "none", "--csv", "--page", "raw", "--print-units", "base",
         "--metrics", metrics, parser.parse_args().ladder.resolve(), "--once"],
        check=True, stdout=subprocess.PIPE, text=True).stdout
    rungs = [number for number, count in re.findall(r"rung (\w+) has (\d) kernels", output)
             for _ in range(int(count))]
    _units, *kernels = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    print("| Rung | Kernel |", " | ".join(title for title, _, _ in COLUMNS), "|")
    print("|---" * (len(COLUMNS) + 2) + "|")
    for rung, kernel in zip(rungs, kernels, strict=True):
        figures = [float(kernel[metric].replace(",", "")) * factor for _, metric, factor in COLUMNS]
        print(f"| {rung} | {kernel['Kernel Name']} |", " | ".join(f"{x:.1f}" for x in figures), "|")


if __name__ == "__main__":
    main()
