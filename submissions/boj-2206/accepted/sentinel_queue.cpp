// Breadth-first search with a sentinel border in place of bounds checks, a 3-D visited array and std::queue.
#include <cstdio>
#include <queue>

struct State {
    int r, c, broken, length;
};

int n, m;
char grid[1002][1002];  // The border keeps its zero bytes.
bool visited[1002][1002][2];
const int dr[] = {1, 0, -1, 0}, dc[] = {0, 1, 0, -1};

int search() {
    std::queue<State> todo;
    todo.push({1, 1, 0, 1});
    visited[1][1][0] = true;
    while (!todo.empty()) {
        auto [r, c, broken, length] = todo.front();
        todo.pop();
        if (r == n && c == m) return length;
        for (int d = 0; d < 4; d++) {
            int nr = r + dr[d], nc = c + dc[d];
            if (grid[nr][nc] == '0' && !visited[nr][nc][broken]) {
                visited[nr][nc][broken] = true;
                todo.push({nr, nc, broken, length + 1});
            } else if (grid[nr][nc] == '1' && !broken && !visited[nr][nc][1]) {
                visited[nr][nc][1] = true;
                todo.push({nr, nc, 1, length + 1});
            }
        }
    }
    return -1;
}

int main() {
    if (scanf("%d %d", &n, &m) != 2) return 1;
    for (int r = 1; r <= n; r++)
        if (scanf("%s", grid[r] + 1) != 1) return 1;
    printf("%d\n", search());
}
