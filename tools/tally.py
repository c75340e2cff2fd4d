#!/usr/bin/env python3
"""Add up the results that .ci/run gathered in a folder; the exit status says if any failed."""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

# One line for each case of cmocka or of the checker.
CASE_LINES = {"passed": r"^(\[ +OK \]|ok) ", "skipped": r"^\[ +SKIPPED \] "}


def count_meson(report: Path) -> Counter[str]:
    totals: Counter[str] = Counter()
    for line in report.read_text().splitlines():
        program = json.loads(line)
        cases = {outcome: len(re.findall(pattern, program.get("stdout", ""), re.MULTILINE))
                 for outcome, pattern in CASE_LINES.items()}
        totals.update(cases)
        outcome = {"OK": "passed", "SKIP": "skipped"}.get(program["result"], "failed")
        if outcome == "failed" or not any(cases.values()):
            totals[outcome] += 1
    return totals


def count_pytest(report: Path) -> Counter[str]:
    totals: Counter[str] = Counter()
    for case in ElementTree.parse(report).iter("testcase"):
        tags = {child.tag for child in case}
        failed = tags & {"failure", "error"}
        totals["failed" if failed else "skipped" if "skipped" in tags else "passed"] += 1
    return totals


def main() -> int:
    folder = Path(sys.argv[1])
    totals: Counter[str] = Counter()
    print()
    for line in (folder / "steps").read_text().splitlines():
        outcome, seconds, name = line.split(maxsplit=2)
        print(f"{outcome:8}{seconds:>5} s  {name}")
        totals[outcome] += 1
    for report in folder.glob("*.json"):
        totals += count_meson(report)
    for report in folder.glob("*.xml"):
        totals += count_pytest(report)
    print(f"\n{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 1 if totals["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
