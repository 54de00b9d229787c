#include <assert.h>

int median(int a, int b, int c) {
    assert(a != b && b != c && a != c);
    int low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}
