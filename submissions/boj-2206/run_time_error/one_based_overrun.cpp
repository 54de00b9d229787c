// Numbers rows and columns from 1, in a table that ends at 999.
#include <array>
#include <cstdio>
#include <queue>

struct State {
    int r, c, broken;
};

int n, m;
char grid[1000][1001];
std::array<std::array<int[2], 1000>, 1000> dist;
const int dr[] = {1, 0, -1, 0}, dc[] = {0, 1, 0, -1};

int search() {
    std::queue<State> todo;
    todo.push({1, 1, 0});
    dist[1][1][0] = 1;
    while (!todo.empty()) {
        auto [r, c, broken] = todo.front();
        todo.pop();
        if (r == n && c == m) return dist[r][c][broken];
        for (int d = 0; d < 4; d++) {
            int nr = r + dr[d], nc = c + dc[d];
            if (nr < 1 || nr > n || nc < 1 || nc > m) continue;
            int nb = broken + (grid[nr - 1][nc - 1] == '1');
            if (nb > 1 || dist.at(nr).at(nc)[nb]) continue;
            dist.at(nr).at(nc)[nb] = dist[r][c][broken] + 1;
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
