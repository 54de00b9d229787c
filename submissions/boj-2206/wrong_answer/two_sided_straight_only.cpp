// Joins distances from both ends only across opposite sides of a wall, so it cannot turn inside one.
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
    int best = INF;
    for (int d = 0; d < 4; d++) {
        int ar = r - dr[d], ac = c - dc[d], br = r + dr[d], bc = c + dc[d];
        if (std::min({ar, ac, br, bc}) < 0 || std::max(ar, br) >= n || std::max(ac, bc) >= m) continue;
        best = std::min(best, from_start[ar][ac] + 1 + from_goal[br][bc]);
    }
    return best;
}

int search() {
    flood(from_start, 0, 0);
    flood(from_goal, n - 1, m - 1);
    int best = from_start[n - 1][m - 1];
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
