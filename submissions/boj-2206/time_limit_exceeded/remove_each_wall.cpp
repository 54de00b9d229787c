// Removes each wall in turn and searches again: right, but quadratic in the number of cells.
#include <algorithm>
#include <cstdio>
#include <queue>
#include <utility>

const int INF = 100000000;
int n, m;
char grid[1000][1001];
int dist[1000][1000];
const int dr[] = {1, 0, -1, 0}, dc[] = {0, 1, 0, -1};

int walk() {
    for (int r = 0; r < n; r++) std::fill(dist[r], dist[r] + m, INF);
    std::queue<std::pair<int, int>> todo;
    todo.push({0, 0});
    dist[0][0] = 1;
    while (!todo.empty()) {
        auto [r, c] = todo.front();
        todo.pop();
        for (int d = 0; d < 4; d++) {
            int nr = r + dr[d], nc = c + dc[d];
            if (nr < 0 || nr >= n || nc < 0 || nc >= m || grid[nr][nc] == '1' || dist[nr][nc] != INF) continue;
            dist[nr][nc] = dist[r][c] + 1;
            todo.push({nr, nc});
        }
    }
    return dist[n - 1][m - 1];
}

int search() {
    int best = walk();
    for (int r = 0; r < n; r++)
        for (int c = 0; c < m; c++) {
            if (grid[r][c] == '0') continue;
            grid[r][c] = '0';
            best = std::min(best, walk());
            grid[r][c] = '1';
        }
    return best < INF ? best : -1;
}

int main() {
    if (scanf("%d %d", &n, &m) != 2) return 1;
    for (int r = 0; r < n; r++)
        if (scanf("%s", grid[r]) != 1) return 1;
    printf("%d\n", search());
}
