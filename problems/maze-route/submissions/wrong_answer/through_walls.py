"""As short as a route can be, but it ignores the walls."""

rows, columns = map(int, input().split())
print("D" * (rows - 1) + "R" * (columns - 1))
