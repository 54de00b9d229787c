// Looks for the goal only among neighbours, so it misses the 1x1 map, where the start is the goal.
#include <cstdio>
#include <queue>

struct State {
    int r, c, broken;
};

int n, m;
char grid[1000][1001];
int dist[1000][1000][2];
const int dr[] = {1, 0, -1, 0}, dc[] = {0, 1, 0, -1};

int search() {
    std::queue<State> todo;
    todo.push({0, 0, 0});
    dist[0][0][0] = 1;
    while (!todo.empty()) {
        auto [r, c, broken] = todo.front();
        todo.pop();
        for (int d = 0; d < 4; d++) {
            int nr = r + dr[d], nc = c + dc[d];
            if (nr < 0 || nr >= n || nc < 0 || nc >= m) continue;
            int nb = broken + (grid[nr][nc] == '1');
            if (nb > 1 || dist[nr][nc][nb]) continue;
            dist[nr][nc][nb] = dist[r][c][broken] + 1;
            if (nr == n - 1 && nc == m - 1) return dist[nr][nc][nb];
            todo.push({nr, nc, nb});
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
