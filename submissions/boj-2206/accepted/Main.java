// Breadth-first search over (cell, wall broken), with an ArrayDeque.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayDeque;
import java.util.StringTokenizer;

public class Main {
    static final int[] DR = {1, 0, -1, 0}, DC = {0, 1, 0, -1};

    static int search(char[][] grid, int n, int m) {
        int[][][] dist = new int[2][n][m];
        ArrayDeque<int[]> todo = new ArrayDeque<>();
        dist[0][0][0] = 1;
        todo.add(new int[] {0, 0, 0});
        while (!todo.isEmpty()) {
            int[] state = todo.poll();
            int r = state[0], c = state[1], broken = state[2];
            if (r == n - 1 && c == m - 1) return dist[broken][r][c];
            for (int d = 0; d < 4; d++) {
                int nr = r + DR[d], nc = c + DC[d];
                if (nr < 0 || nr >= n || nc < 0 || nc >= m) continue;
                int nb = broken + grid[nr][nc] - '0';
                if (nb > 1 || dist[nb][nr][nc] != 0) continue;
                dist[nb][nr][nc] = dist[broken][r][c] + 1;
                todo.add(new int[] {nr, nc, nb});
            }
        }
        return -1;
    }

    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        StringTokenizer header = new StringTokenizer(in.readLine());
        int n = Integer.parseInt(header.nextToken()), m = Integer.parseInt(header.nextToken());
        char[][] grid = new char[n][];
        for (int r = 0; r < n; r++) grid[r] = in.readLine().toCharArray();
        System.out.println(search(grid, n, m));
    }
}
