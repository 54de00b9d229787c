"""Exits with 0 if standard input holds N and a secret from 1 to N."""

import re
import sys

found = re.fullmatch(r"([1-9]\d*) ([1-9]\d*)\n", sys.stdin.read())
if not found or not int(found[2]) <= int(found[1]) <= 1000:
    sys.exit("expected N up to 1000, and a secret from 1 to N")
