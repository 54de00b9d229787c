// Removes each wall in turn and searches again: right, but quadratic in the number of cells.
val dr = intArrayOf(1, 0, -1, 0)
val dc = intArrayOf(0, 1, 0, -1)

fun walk(grid: Array<CharArray>, dist: IntArray, todo: IntArray): Int {
    val n = grid.size
    val m = grid[0].size
    dist.fill(0)
    dist[0] = 1
    todo[0] = 0
    var head = 0
    var tail = 1
    while (head < tail) {
        val cell = todo[head++]
        if (cell == n * m - 1) return dist[cell]
        for (d in 0 until 4) {
            val nr = cell / m + dr[d]
            val nc = cell % m + dc[d]
            if (nr !in 0 until n || nc !in 0 until m || grid[nr][nc] == '1' || dist[nr * m + nc] != 0) continue
            dist[nr * m + nc] = dist[cell] + 1
            todo[tail++] = nr * m + nc
        }
    }
    return Int.MAX_VALUE
}

fun main() {
    val input = System.`in`.bufferedReader()
    val (n, m) = input.readLine().trim().split(" ").map { it.toInt() }
    val grid = Array(n) { input.readLine().toCharArray() }
    val dist = IntArray(n * m)
    val todo = IntArray(n * m)
    var best = walk(grid, dist, todo)
    for (row in grid) {
        for (c in 0 until m) {
            if (row[c] == '0') continue
            row[c] = '0'
            best = minOf(best, walk(grid, dist, todo))
            row[c] = '1'
        }
    }
    println(if (best == Int.MAX_VALUE) -1 else best)
}
