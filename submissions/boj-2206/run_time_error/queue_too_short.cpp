// The queue has a slot for each cell, but each cell has two states.
#include <array>
#include <cstdio>

struct State {
    int r, c, broken;
};

int n, m;
char grid[1000][1001];
int dist[1000][1000][2];
std::array<State, 1000 * 1000> todo;
const int dr[] = {1, 0, -1, 0}, dc[] = {0, 1, 0, -1};

int search() {
    int head = 0, tail = 0;
    todo.at(tail++) = {0, 0, 0};
    dist[0][0][0] = 1;
    while (head != tail) {
        auto [r, c, broken] = todo.at(head++);
        if (r == n - 1 && c == m - 1) return dist[r][c][broken];
        for (int d = 0; d < 4; d++) {
            int nr = r + dr[d], nc = c + dc[d];
            if (nr < 0 || nr >= n || nc < 0 || nc >= m) continue;
            int nb = broken + (grid[nr][nc] == '1');
            if (nb > 1 || dist[nr][nc][nb]) continue;
            dist[nr][nc][nb] = dist[r][c][broken] + 1;
            todo.at(tail++) = {nr, nc, nb};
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
