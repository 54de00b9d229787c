# A recursive search that revisits a state whenever it finds a shorter way. Python stops it 1,000 calls deep.
n, m = map(int, input().split())
grid = [input() for _ in range(n)]
best = {}


def visit(r, c, broken, length):
    if not (0 <= r < n and 0 <= c < m):
        return
    broken += grid[r][c] == "1"
    if broken > 1 or best.get((r, c, broken), length + 1) <= length:
        return
    best[r, c, broken] = length
    for nr, nc in ((r + 1, c), (r, c + 1), (r - 1, c), (r, c - 1)):
        visit(nr, nc, broken, length + 1)


visit(0, 0, 0, 1)
goals = [(n - 1, m - 1, broken) for broken in (0, 1)]
print(min((best[goal] for goal in goals if goal in best), default=-1))
