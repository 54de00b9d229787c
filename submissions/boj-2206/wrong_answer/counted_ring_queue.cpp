// A ring of 10,000 states with a count, which overwrites the oldest ones when the frontier outgrows it. Whether that
// loses the best route depends on the order of neighbours, so one map with a long queue does not catch it.
#include <cstdio>

struct State {
    int r, c, broken, length;
};

int n, m;
char grid[1000][1001];
bool visited[1000][1000][2];
const int RING = 10000;
State todo[RING];
const int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};

int search() {
    int taken = 0, added = 0;
    todo[added++] = {0, 0, 0, 1};
    visited[0][0][0] = true;
    while (taken < added) {
        auto [r, c, broken, length] = todo[taken++ % RING];
        if (r == n - 1 && c == m - 1) return length;
        for (int d = 0; d < 4; d++) {
            int nr = r + dr[d], nc = c + dc[d];
            if (nr < 0 || nr >= n || nc < 0 || nc >= m) continue;
            int nb = broken + (grid[nr][nc] == '1');
            if (nb > 1 || visited[nr][nc][nb]) continue;
            visited[nr][nc][nb] = true;
            todo[added++ % RING] = {nr, nc, nb, length + 1};
        }
    }
    return -1;
}

int main() {
    if (scanf("%d %d", &n, &m) != 2) return 1;
    for (int r = 0; r < n; r++)
        if (scanf("%s", grid[r]) != 1) return 1;
    printf("%d\n", search());
}
