#include <stdio.h>

int main(int argc, char **argv) {
    FILE *source = argc > 1 ? fopen(argv[1], "r") : stdin;
    if (!source) {
        printf("cannot open %s\n", argv[1]);
        return 1;
    }
    int words = 0;
    for (char first; fscanf(source, " %c", &first) == 1; words++) fscanf(source, "%*[^ \t\n]");
    printf("%d\n", words);
}
