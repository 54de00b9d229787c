// Breadth-first search over (cell, wall broken).
use std::collections::VecDeque;
use std::io::Read;

fn search(grid: &[&[u8]]) -> i32 {
    let (n, m) = (grid.len(), grid[0].len());
    let mut visited = vec![[false; 2]; n * m];
    let mut todo = VecDeque::new();
    visited[0][0] = true;
    todo.push_back((0usize, 0usize, 0, 1));
    while let Some((r, c, broken, length)) = todo.pop_front() {
        if (r, c) == (n - 1, m - 1) {
            return length;
        }
        for &(nr, nc) in &[(r + 1, c), (r, c + 1), (r.wrapping_sub(1), c), (r, c.wrapping_sub(1))] {
            if nr >= n || nc >= m {
                continue;
            }
            let nb = broken + usize::from(grid[nr][nc] == b'1');
            if nb <= 1 && !visited[nr * m + nc][nb] {
                visited[nr * m + nc][nb] = true;
                todo.push_back((nr, nc, nb, length + 1));
            }
        }
    }
    -1
}

fn main() {
    let mut input = String::new();
    std::io::stdin().read_to_string(&mut input).unwrap();
    let grid: Vec<&[u8]> = input.split_whitespace().skip(2).map(str::as_bytes).collect();
    println!("{}", search(&grid));
}
