#!/usr/bin/env python3
"""Draw the bars of one column of a Markdown table, as the docs show them.

    chart.py bench/ladder/README.md "| Rung |" 2 > bench/ladder/ladder.svg
    chart.py docs/performance.md "| Work | weft |" 4 > docs/speed.svg
"""

import sys
from html import escape
from itertools import takewhile
from pathlib import Path

LABELS, BARS, ROW = 330, 380, 22


def main() -> None:
    page, heading, column = Path(sys.argv[1]).read_text(), sys.argv[2], int(sys.argv[3])
    lines = takewhile(bool, page[page.index(heading):].splitlines())
    titles, _, *rows = ([cell.strip(" `") for cell in line.strip("|").split("|")] for line in lines)
    largest = max(float(row[column]) for row in rows)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{LABELS + BARS + 60}" '
          f'height="{ROW * (len(rows) + 1) + 8}" font-family="sans-serif" font-size="13">')
    print(f'<rect width="100%" height="100%" fill="white"/>'
          f'<text x="{LABELS}" y="16" font-weight="bold">{escape(titles[column])}</text>')
    for number, row in enumerate(rows, 1):
        label = f"{row[0]}: {row[1]}" if column == 2 else f"{row[0]}, beside {row[2]}"
        length, top = round(BARS * float(row[column]) / largest), ROW * number + 2
        print(f'<text x="{LABELS - 8}" y="{top + 13}" text-anchor="end">'
              f'{escape(label.replace("`", ""))}</text>'
              f'<rect x="{LABELS}" y="{top}" width="{length}" height="{ROW - 5}" fill="#3b6ea5"/>'
              f'<text x="{LABELS + length + 5}" y="{top + 13}">{row[column]}</text>')
    print("</svg>")


if __name__ == "__main__":
    main()
