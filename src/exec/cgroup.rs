//! Reads the caps of the control groups that the judge is in, which is how containers and Slurm limit it.

use std::fs;
use std::path::{Path, PathBuf};

const MOUNT_POINT: &str = "/sys/fs/cgroup";
/// Version 1 writes "no cap" as a number near 2^63.
const NO_CAP: u64 = 1 << 62;

/// The folder of the judge's group and those above it, under either version.
fn groups(controller: &str) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for line in fs::read_to_string("/proc/self/cgroup").unwrap_or_default().lines() {
        let [_, controllers, path] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        if controllers.is_empty() || controllers == controller {
            let top = Path::new(MOUNT_POINT).join(controllers);
            folders.extend(Path::new(path.trim_start_matches('/')).ancestors().map(|group| top.join(group)));
        }
    }
    folders
}

fn number(group: &Path, file: &str) -> Option<u64> {
    fs::read_to_string(group.join(file)).ok()?.trim().parse().ok().filter(|&number| number < NO_CAP)
}

/// In bytes.
pub fn memory_cap() -> Option<u64> {
    let caps = |group: PathBuf| ["memory.max", "memory.high", "memory.limit_in_bytes"].map(|file| number(&group, file));
    groups("memory").into_iter().flat_map(caps).flatten().min()
}

/// The cap on processes and threads that is nearest to being reached, and how many there are.
pub fn task_cap() -> Option<(u64, u64)> {
    let cap = |group: PathBuf| Some((number(&group, "pids.max")?, number(&group, "pids.current")?));
    groups("pids").into_iter().filter_map(cap).min_by_key(|(most, used)| most.saturating_sub(*used))
}
