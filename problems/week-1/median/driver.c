#include <stdio.h>

int median(int a, int b, int c);

int main(void) {
    int a, b, c;
    while (scanf("%d %d %d", &a, &b, &c) == 3) printf("%d\n", median(a, b, c));
    return 0;
}
