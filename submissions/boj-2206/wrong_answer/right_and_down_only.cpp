// Dynamic programming over moves right and down, as if a route never had to turn back.
#include <algorithm>
#include <cstdio>

int n, m;
char grid[1000][1001];
int walls[1000][1000];  // The fewest walls on a way to each cell.

int search() {
    for (int r = 0; r < n; r++)
        for (int c = 0; c < m; c++) {
            if (r == 0 && c == 0) continue;
            int above = r ? walls[r - 1][c] : 2, beside = c ? walls[r][c - 1] : 2;
            walls[r][c] = std::min(above, beside) + (grid[r][c] == '1');
        }
    return walls[n - 1][m - 1] <= 1 ? n + m - 1 : -1;
}

int main() {
    if (scanf("%d %d", &n, &m) != 2) return 1;
    for (int r = 0; r < n; r++)
        if (scanf("%s", grid[r]) != 1) return 1;
    printf("%d\n", search());
}
