"""Follows the route. Called as testlib calls a checker: input, output, answer."""

import sys
from pathlib import Path

ACCEPTED, WRONG, MALFORMED, BROKEN, POINTS = 0, 1, 2, 3, 7
MOVES = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}


def flaw(maze: list[str], route: str) -> str | None:
    row = column = 0
    for number, move in enumerate(route, 1):
        row, column = row + MOVES[move][0], column + MOVES[move][1]
        if not (0 <= row < len(maze) and 0 <= column < len(maze[0])):
            return f"move {number} leaves the maze"
        if maze[row][column] == "#":
            return f"move {number} hits the wall in row {row + 1}, column {column + 1}"
    if (row, column) != (len(maze) - 1, len(maze[0]) - 1):
        return f"the route ends in row {row + 1}, column {column + 1}"
    return None


def judge(maze: list[str], output: list[str], best: str) -> tuple[int, str]:
    if output == ["NONE"]:
        if best == "NONE":
            return ACCEPTED, "there is no route"
        return WRONG, "there is a route"
    if len(output) != 1 or not set(output[0]) <= set(MOVES):
        return MALFORMED, "expected one word of U, D, L and R, or NONE"
    route = output[0]
    if why := flaw(maze, route):
        return WRONG, why
    if best == "NONE" or len(route) < len(best):
        return BROKEN, "the output is better than the answer"
    if len(route) > len(best):
        return POINTS, f"points 0.5 {len(route)} moves, but {len(best)} are enough"
    return ACCEPTED, f"{len(route)} moves"


def main() -> int:
    case, output, answer = (
        Path(name).read_text(errors="replace").split() for name in sys.argv[1:4]
    )
    code, message = judge(case[2:], output, answer[0])
    print(message, file=sys.stderr)
    return code


if __name__ == "__main__":
    sys.exit(main())
