"""Prints a square maze, from a seed and the length of a side."""

import random
import sys

chance = random.Random(int(sys.argv[1]))
side = min(max(int(sys.argv[2]), 2), 200)
maze = [
    ["#" if chance.random() < 0.25 else "." for _ in range(side)] for _ in range(side)
]
maze[0][0] = maze[-1][-1] = "."
print(side, side)
for row in maze:
    print("".join(row))
