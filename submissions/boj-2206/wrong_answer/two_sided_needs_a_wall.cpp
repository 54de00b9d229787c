// Joins distances from both ends through each wall, and forgets the route that breaks none.
#include <algorithm>
#include <cstdio>
#include <queue>
#include <utility>

const int INF = 100000000;
int n, m;
char grid[1000][1001];
int from_start[1000][1000], from_goal[1000][1000];
const int dr[] = {1, 0, -1, 0}, dc[] = {0, 1, 0, -1};

void flood(int (*dist)[1000], int first_r, int first_c) {
    for (int r = 0; r < n; r++) std::fill(dist[r], dist[r] + m, INF);
    std::queue<std::pair<int, int>> todo;
    todo.push({first_r, first_c});
    dist[first_r][first_c] = 1;
    while (!todo.empty()) {
        auto [r, c] = todo.front();
        todo.pop();
        for (int d = 0; d < 4; d++) {
            int nr = r + dr[d], nc = c + dc[d];
            if (nr < 0 || nr >= n || nc < 0 || nc >= m) continue;
            if (grid[nr][nc] == '1' || dist[nr][nc] <= dist[r][c] + 1) continue;
            dist[nr][nc] = dist[r][c] + 1;
            todo.push({nr, nc});
        }
    }
}

int through_wall(int r, int c) {
    int before = INF, after = INF;
    for (int d = 0; d < 4; d++) {
        int nr = r + dr[d], nc = c + dc[d];
        if (nr < 0 || nr >= n || nc < 0 || nc >= m) continue;
        before = std::min(before, from_start[nr][nc]);
        after = std::min(after, from_goal[nr][nc]);
    }
    return before + 1 + after;
}

int search() {
    flood(from_start, 0, 0);
    flood(from_goal, n - 1, m - 1);
    int best = INF;
    for (int r = 0; r < n; r++)
        for (int c = 0; c < m; c++)
            if (grid[r][c] == '1') best = std::min(best, through_wall(r, c));
    return best < INF ? best : -1;
}

int main() {
    if (scanf("%d %d", &n, &m) != 2) return 1;
    for (int r = 0; r < n; r++)
        if (scanf("%s", grid[r]) != 1) return 1;
    printf("%d\n", search());
}
