// Reads `MEBIBYTES ROUNDS`, touches that much memory, does that much arithmetic, and prints "done".
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    long mebibytes, rounds;
    if (scanf("%ld %ld", &mebibytes, &rounds) != 2) return 2;
    volatile char *memory = malloc(mebibytes << 20);
    for (long i = 0; i < mebibytes << 20; i += 4096) memory[i] = 1;
    unsigned long state = 1;
    while (rounds--) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    puts(state ? "done" : "impossible");
}
