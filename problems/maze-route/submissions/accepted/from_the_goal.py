"""Searches from the goal, and so prints other routes than the answer files have."""

import sys

MOVES = {"R": (0, 1), "D": (1, 0), "L": (0, -1), "U": (-1, 0)}

maze = sys.stdin.read().split()[2:]
unseen = {
    (r, c) for r, row in enumerate(maze) for c, cell in enumerate(row) if cell == "."
}
routes = {(len(maze) - 1, len(maze[0]) - 1): ""}
while routes and (0, 0) not in routes:
    unseen.difference_update(routes)
    routes = {
        (row - down, column - right): move + route
        for (row, column), route in routes.items()
        for move, (down, right) in MOVES.items()
        if (row - down, column - right) in unseen
    }
print(routes.get((0, 0), "NONE"))
