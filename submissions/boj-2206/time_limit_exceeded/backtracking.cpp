// Tries every route that could still beat the best so far, which takes exponential time.
#include <cstdio>

const int INF = 100000000;
int n, m, best = INF;
char grid[1000][1001];
bool on_route[1000][1000];
const int dr[] = {1, 0, -1, 0}, dc[] = {0, 1, 0, -1};

void extend(int r, int c, int broken, int length) {
    if (length >= best) return;
    if (r == n - 1 && c == m - 1) {
        best = length;
        return;
    }
    on_route[r][c] = true;
    for (int d = 0; d < 4; d++) {
        int nr = r + dr[d], nc = c + dc[d];
        if (nr < 0 || nr >= n || nc < 0 || nc >= m || on_route[nr][nc]) continue;
        int nb = broken + (grid[nr][nc] == '1');
        if (nb <= 1) extend(nr, nc, nb, length + 1);
    }
    on_route[r][c] = false;
}

int search() {
    extend(0, 0, 0, 1);
    return best < INF ? best : -1;
}

int main() {
    if (scanf("%d %d", &n, &m) != 2) return 1;
    for (int r = 0; r < n; r++)
        if (scanf("%s", grid[r]) != 1) return 1;
    printf("%d\n", search());
}
