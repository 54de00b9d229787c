# Breadth-first search, a level at a time, on a flat map with a border.
import sys

OPEN, WALL = b"01"


def search(n, m, rows):
    width = m + 1
    grid = b"#" * width + b"#".join(rows) + b"#" * (width + 1)
    goal = n * width + m - 1
    seen_intact, seen_broken = bytearray(len(grid)), bytearray(len(grid))
    seen_intact[width] = 1
    intact, broken, length = [width], [], 1
    while intact or broken:
        if seen_intact[goal] or seen_broken[goal]:
            return length
        next_intact, next_broken = [], []
        for cell in intact:
            for to in (cell + width, cell + 1, cell - width, cell - 1):
                if not seen_intact[to]:
                    seen_intact[to] = seen_broken[to] = 1
                    if grid[to] == OPEN:
                        next_intact.append(to)
                    elif grid[to] == WALL:
                        next_broken.append(to)
        for cell in broken:
            for to in (cell + width, cell + 1, cell - width, cell - 1):
                if not seen_broken[to] and grid[to] == OPEN:
                    seen_broken[to] = 1
                    next_broken.append(to)
        intact, broken, length = next_intact, next_broken, length + 1
    return -1


tokens = sys.stdin.buffer.read().split()
print(search(int(tokens[0]), int(tokens[1]), tokens[2:]))
