//! Reads the history and the files of a git repository, without changing it or running anything of its owner's.
//!
//! Only `rev-list`, `ls-tree` and `cat-file` are used. They touch no index or working tree, and so know no hooks or
//! filters. Fetching what a partial clone lacks is the one way in which they could run a command, and that is off.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use regex::regex;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{text, tree};

const MAX_TREE_BYTES: u64 = 1 << 30;
const MAX_LISTING_BYTES: u64 = 64 << 20;
const MAX_SECONDS: u32 = 120;
const LFS_POINTER: &[u8] = b"version https://git-lfs.";
const ENVIRONMENT: [(&str, &str); 9] = [
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_GRAFT_FILE", "/dev/null/none"),
    // An older git knows no `GIT_NO_LAZY_FETCH`. With these it finds no command to fetch with, and may use none.
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_EXEC_PATH", "/dev/null"),
    ("PATH", "/dev/null"),
    ("LC_ALL", "C"),
];

pub struct Repository<'a> {
    /// The path of the `git` program.
    pub git: &'a Path,
    /// The `.git` folder.
    pub folder: PathBuf,
}

pub struct Revision {
    pub id: String,
    pub tree: String,
    /// In seconds since 1970.
    pub committed: i64,
    pub written: i64,
    /// The commits that the branch stood at before this one. A pull joins two copies of the branch, and so has two.
    /// Any other merge has one, as the branch that it brings in counts only from then on.
    pub predecessors: Vec<String>,
}

/// The files of a commit.
pub struct Snapshot {
    pub zip: File,
    /// The paths of submodules, and of files that Git LFS keeps elsewhere.
    pub missing: Vec<String>,
}

struct TreeEntry<'a> {
    mode: u32,
    id: &'a str,
    /// A submodule has none.
    size: Option<u64>,
}

impl Repository<'_> {
    /// Runs git, and gives what it prints to `read`.
    fn run<T>(&self, arguments: &[&str], input: Stdio, read: impl FnOnce(ChildStdout) -> Result<T>) -> Result<T> {
        let mut errors = tempfile::tempfile()?;
        let mut command = Command::new(self.git);
        command.env_clear().envs(ENVIRONMENT).env("GIT_DIR", &self.folder);
        command.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]).args(arguments);
        // SAFETY: `alarm` is async-signal-safe. It outlasts `exec`, and ends a git that a repository keeps waiting.
        unsafe { command.pre_exec(|| Ok(_ = libc::alarm(MAX_SECONDS))) };
        let mut child = command.stdin(input).stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
        let outcome = read(child.stdout.take().expect("the output is piped"));
        let status = child.wait()?;
        if !status.success() && (outcome.is_ok() || status.code().is_some()) {
            let mut said = Vec::new();
            errors.rewind().and_then(|()| errors.take(4096).read_to_end(&mut said))?;
            let said = String::from_utf8_lossy(&said);
            let cause = said.lines().find_map(|line| line.strip_prefix("fatal: ")).or(said.lines().next());
            bail!("{}", cause.map_or(format!("git ended with {status}"), |cause| text::shorten(cause, 200)));
        }
        outcome
    }

    fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.run(arguments, Stdio::null(), |output| {
            let mut bytes = Vec::new();
            output.take(MAX_LISTING_BYTES).read_to_end(&mut bytes)?;
            ensure!((bytes.len() as u64) < MAX_LISTING_BYTES, "it has too many commits or files");
            Ok(bytes)
        })
    }

    /// The commits of the current branch. The first is its last.
    pub fn history(&self) -> Result<Vec<Revision>> {
        let listing = match self.output(&["rev-list", "--topo-order", "--format=%H,%T,%ct,%at,%P,%f", "HEAD", "--"]) {
            Err(_) if self.output(&["rev-list", "--max-count=1", "--all"]).is_ok_and(|any| any.is_empty()) => {
                Vec::new()
            }
            listing => listing?,
        };
        let revision = |line: &str| {
            let [id, tree, committed, written, parents, subject] = line.split(',').collect::<Vec<_>>()[..] else {
                return None;
            };
            let is_pull =
                regex!(r"^Merge-(branch-.+-of-|remote-tracking-branch-origin-(main|master)\b)").is_match(subject);
            let predecessors = parents.split_whitespace().take(if is_pull { 2 } else { 1 }).map(Into::into).collect();
            let (committed, written) = (committed.parse().ok()?, written.parse().ok()?);
            Some(Revision { id: id.into(), tree: tree.into(), committed, written, predecessors })
        };
        let lines = str::from_utf8(&listing)?.lines().filter(|line| !line.starts_with("commit "));
        lines.map(|line| revision(line).context("a commit has no date")).collect()
    }

    /// Whether the clone lacks the older commits.
    pub fn is_shallow(&self) -> bool {
        self.folder.join("shallow").exists()
    }

    /// Packs the files as they were committed, so that the reader of zips can unpack them within its limits.
    pub fn snapshot(&self, revision: &Revision) -> Result<Snapshot> {
        let listing = self.output(&["ls-tree", "-r", "-z", "--long", "--full-tree", &revision.tree])?;
        let records = listing.split(|&byte| byte == 0).filter(|record| !record.is_empty());
        let parsed = records.map(parse_entry).collect::<Option<Vec<_>>>().context("some of its files are missing")?;
        let names = text::decode_names(parsed.iter().map(|(_, path)| *path));
        let entries: Vec<_> = parsed.iter().map(|(entry, _)| entry).zip(names).collect();
        let bytes = entries.iter().filter_map(|(entry, _)| entry.size).fold(0, u64::saturating_add);
        let most = tree::MAX_FILES;
        ensure!(bytes <= MAX_TREE_BYTES && entries.len() <= most, "it holds more than 1 GiB or {most} files");

        let mut ids = BufWriter::new(tempfile::tempfile()?);
        entries
            .iter()
            .filter(|(entry, _)| entry.size.is_some())
            .try_for_each(|(entry, _)| writeln!(ids, "{}", entry.id))?;
        let mut ids = ids.into_inner()?;
        ids.rewind()?;
        self.run(&["cat-file", "--batch", "--buffer"], ids.into(), |output| pack(entries, BufReader::new(output)))
    }
}

/// Reads `MODE TYPE ID SIZE`, a tab, and a path.
fn parse_entry(record: &[u8]) -> Option<(TreeEntry<'_>, &[u8])> {
    let tab = memchr::memchr(b'\t', record)?;
    let fields: Vec<_> = str::from_utf8(&record[..tab]).ok()?.split_whitespace().collect();
    let [mode, kind, id, size] = fields[..] else { return None };
    let size = if kind == "commit" { None } else { Some(size.parse().ok()?) };
    Some((TreeEntry { mode: u32::from_str_radix(mode, 8).ok()?, id, size }, &record[tab + 1..]))
}

/// `contents` has a line about each file, the file, and a line feed.
fn pack(entries: Vec<(&TreeEntry, String)>, mut contents: impl BufRead) -> Result<Snapshot> {
    const LINK_MODE: u32 = 0o120_000;
    let (mut zip, mut missing) = (ZipWriter::new(BufWriter::new(tempfile::tempfile()?)), Vec::new());
    for (entry, name) in entries {
        let Some(size) = entry.size else {
            missing.push(name);
            continue;
        };
        let (mut line, mut start) = (String::new(), Vec::new());
        contents.read_line(&mut line)?;
        ensure!(line.ends_with(&format!(" blob {size}\n")), "{name} is missing from the repository");
        let mut file = contents.by_ref().take(size);
        file.by_ref().take(4096).read_to_end(&mut start)?;
        missing.extend(start.starts_with(LFS_POINTER).then(|| name.clone()));
        let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        if entry.mode == LINK_MODE {
            zip.add_symlink(name, text::decode_name(&start), stored)?;
            io::copy(&mut file, &mut io::sink())?;
        } else {
            zip.start_file(name, stored.unix_permissions(entry.mode))?;
            io::copy(&mut start.chain(file), &mut zip)?;
        }
        contents.skip_until(b'\n')?;
    }
    Ok(Snapshot { zip: zip.finish()?.into_inner()?, missing })
}
