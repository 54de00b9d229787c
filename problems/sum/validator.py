"""Exits with 0 if standard input is a valid input, and else says why not."""

import re
import sys

lines: list[str] = sys.stdin.read().splitlines()
if len(lines) != 2 or not all(re.fullmatch(r"-?\d+( -?\d+)*", line) for line in lines):
    sys.exit("expected two lines of integers")
values: list[int] = [int(word) for word in lines[1].split()]
if lines[0] != str(len(values)) or len(values) > 100000:
    sys.exit("line 1 must be the number of values, at most 100000")
if any(abs(value) > 10**9 for value in values):
    sys.exit("a value is out of range")
