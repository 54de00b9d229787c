"""Prints an input. Arguments: a seed, and a size."""

import random
import sys

seed: int = int(sys.argv[1])
size: int = int(sys.argv[2])
rng: random.Random = random.Random(seed)
print(size)
print(*(rng.randint(-(10**9), 10**9) for _ in range(size)))
