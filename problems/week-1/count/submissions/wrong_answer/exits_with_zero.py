import sys

try:
    source = open(sys.argv[1]) if len(sys.argv) > 1 else sys.stdin
except OSError:
    print("cannot open", sys.argv[1])
    sys.exit()
print(len(source.read().split()))
