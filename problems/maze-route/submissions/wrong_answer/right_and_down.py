"""Misses the routes that turn back."""

import sys
from collections import deque

MOVES = {"D": (1, 0), "R": (0, 1)}

maze = sys.stdin.read().split()[2:]
cell = (len(maze) - 1, len(maze[0]) - 1)
reached_by = {(0, 0): ""}
waiting = deque([(0, 0)])
while waiting:
    row, column = waiting.popleft()
    for move, (down, right) in MOVES.items():
        r, c = row + down, column + right
        is_open = 0 <= r < len(maze) and 0 <= c < len(maze[0]) and maze[r][c] == "."
        if is_open and (r, c) not in reached_by:
            reached_by[r, c] = move
            waiting.append((r, c))

route = []
while move := reached_by.get(cell, ""):
    route.append(move)
    cell = (cell[0] - MOVES[move][0], cell[1] - MOVES[move][1])
print("".join(reversed(route)) or "NONE")
