// Keeps no queue: finds the states at each distance by scanning the whole map.
#include <cstdio>

int n, m;
char grid[1000][1001];
int dist[1000][1000][2];
const int dr[] = {1, 0, -1, 0}, dc[] = {0, 1, 0, -1};

void expand(int r, int c, int broken) {
    for (int d = 0; d < 4; d++) {
        int nr = r + dr[d], nc = c + dc[d];
        if (nr < 0 || nr >= n || nc < 0 || nc >= m) continue;
        int nb = broken + (grid[nr][nc] == '1');
        if (nb <= 1 && !dist[nr][nc][nb]) dist[nr][nc][nb] = dist[r][c][broken] + 1;
    }
}

int search() {
    dist[0][0][0] = 1;
    for (int length = 1;; length++) {
        bool found = false;
        for (int r = 0; r < n; r++)
            for (int c = 0; c < m; c++)
                for (int broken = 0; broken < 2; broken++) {
                    if (dist[r][c][broken] != length) continue;
                    if (r == n - 1 && c == m - 1) return length;
                    found = true;
                    expand(r, c, broken);
                }
        if (!found) return -1;
    }
}

int main() {
    if (scanf("%d %d", &n, &m) != 2) return 1;
    for (int r = 0; r < n; r++)
        if (scanf("%s", grid[r]) != 1) return 1;
    printf("%d\n", search());
}
