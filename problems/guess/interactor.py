"""Replies to guesses. Called as testlib calls an interactor, with the input first."""

import re
import sys
from pathlib import Path

ACCEPTED, WRONG, MALFORMED = 0, 1, 2
MOST_GUESSES = 10


def play(highest: int, secret: int) -> tuple[int, str]:
    print(highest, flush=True)
    for count in range(1, MOST_GUESSES + 1):
        line = sys.stdin.buffer.readline(100)
        if not line:
            return WRONG, f"the output ended before guess {count}"
        if not re.fullmatch(rb"\s*\d+\s*", line) or not 1 <= int(line) <= highest:
            return MALFORMED, f"guess {count} is not a number from 1 to {highest}"
        if int(line) == secret:
            print("correct", flush=True)
            return ACCEPTED, f"found with guess {count}"
        print("higher" if secret > int(line) else "lower", flush=True)
    return WRONG, f"not found in {MOST_GUESSES} guesses"


def main() -> int:
    highest, secret = map(int, Path(sys.argv[1]).read_text().split())
    code, message = play(highest, secret)
    print(message, file=sys.stderr)
    return code


if __name__ == "__main__":
    sys.exit(main())
