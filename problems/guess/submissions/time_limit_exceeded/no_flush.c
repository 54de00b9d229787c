// Its guess stays in the buffer, so both sides wait for each other.
#include <stdio.h>

int main(void) {
    int low = 1, high;
    char reply[16];
    if (scanf("%d", &high) != 1) return 1;
    for (;;) {
        int guess = (low + high) / 2;
        printf("%d\n", guess);
        if (scanf("%15s", reply) != 1 || reply[0] == 'c') return 0;
        if (reply[0] == 'h') low = guess + 1;
        else high = guess - 1;
    }
}
