// Breadth-first search with the distances in a 3-D array, one layer for each state of the wall.
import java.util.ArrayDeque

val dr = intArrayOf(1, 0, -1, 0)
val dc = intArrayOf(0, 1, 0, -1)

data class State(val r: Int, val c: Int, val broken: Int)

fun search(grid: Array<CharArray>, n: Int, m: Int): Int {
    val dist = Array(2) { Array(n) { IntArray(m) } }
    val todo = ArrayDeque<State>()
    dist[0][0][0] = 1
    todo.add(State(0, 0, 0))
    while (todo.isNotEmpty()) {
        val (r, c, broken) = todo.poll()
        if (r == n - 1 && c == m - 1) return dist[broken][r][c]
        for (d in 0 until 4) {
            val nr = r + dr[d]
            val nc = c + dc[d]
            if (nr !in 0 until n || nc !in 0 until m) continue
            val nb = broken + (grid[nr][nc] - '0')
            if (nb > 1 || dist[nb][nr][nc] != 0) continue
            dist[nb][nr][nc] = dist[broken][r][c] + 1
            todo.add(State(nr, nc, nb))
        }
    }
    return -1
}

fun main() {
    val input = System.`in`.bufferedReader()
    val (n, m) = input.readLine().trim().split(" ").map { it.toInt() }
    val grid = Array(n) { input.readLine().toCharArray() }
    println(search(grid, n, m))
}
