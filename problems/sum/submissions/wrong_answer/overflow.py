# Overflows, as a 32-bit sum would.
input()
print((sum(map(int, input().split())) + 2**31) % 2**32 - 2**31)
