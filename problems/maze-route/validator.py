"""Exits with 0 if standard input is a maze as the statement describes it."""

import re
import sys

found = re.fullmatch(r"([1-9]\d*) ([1-9]\d*)\n((?:[.#]+\n)+)", sys.stdin.read())
if not found:
    sys.exit("expected two numbers, then rows of . and #")
rows, columns, maze = int(found[1]), int(found[2]), found[3].split()
if not (2 <= rows <= 200 and 2 <= columns <= 200):
    sys.exit("the sides must be from 2 to 200")
if [len(row) for row in maze] != [columns] * rows:
    sys.exit(f"expected {rows} rows of {columns} cells")
if "#" in (maze[0][0], maze[-1][-1]):
    sys.exit("both ends must be open")
