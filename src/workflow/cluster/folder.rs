//! The work folder of one run: its job script, and a report and a log for each shard.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::files::atomic;
use crate::files::digest::{Digest, Key};
use crate::grades::stored::{self, Named};
use crate::judge::SessionOptions;
use crate::model::{Fingerprints, Part, Shard};

pub struct WorkFolder {
    /// The path is absolute.
    pub path: PathBuf,
    pub count: usize,
    fingerprints: Fingerprints,
    _lock: File,
}

/// What a task has left behind so far.
pub enum Found {
    Report(Box<Named>),
    /// The report is unusable for this reason, and waiting would not help.
    Useless(&'static str),
    /// There is no whole report, though a network file system may yet show one.
    Nothing,
}

fn abbreviated(key: &Key) -> String {
    key.finish().to_string().chars().take(16).collect()
}

impl WorkFolder {
    /// Runs that would give the same results share a folder, one at a time.
    pub fn open(home: &Path, fingerprints: Fingerprints, count: usize, options: &SessionOptions) -> Result<Self> {
        let languages = options.languages.as_ref().map(|path| fs::read(path).map(Digest::of).ok());
        let rest = (count, options.sandbox, options.transcript, languages);
        let path = home.join(abbreviated(Key::new("cluster").setting(&fingerprints).setting(&rest)));
        let path = fs::create_dir_all(&path)
            .and_then(|()| path.canonicalize())
            .with_context(|| format!("cannot create {}", path.display()))?;
        let lock = File::create(path.join("lock")).with_context(|| format!("cannot write in {}", path.display()))?;
        // Some cluster file systems have no locks, which is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another judgekit is already grading this class in {}", path.display());
        }
        Ok(Self { path, count, fingerprints, _lock: lock })
    }

    pub fn shards(&self) -> RangeInclusive<usize> {
        1..=self.count
    }

    pub fn part(&self, number: usize) -> Part {
        Part { number, count: self.count }
    }

    /// Jobs are found by name, since a run can die between submitting one and noting its id.
    pub fn job_name(&self) -> String {
        format!("judgekit-{}", abbreviated(Key::new("job").path(&self.path)))
    }

    pub fn script(&self) -> PathBuf {
        self.path.join("job.sh")
    }

    pub fn log(&self, number: usize) -> PathBuf {
        self.path.join(format!("{number}.log"))
    }

    fn report(&self, number: usize) -> PathBuf {
        self.path.join(format!("{number}.json"))
    }

    fn marker(&self, number: usize) -> PathBuf {
        self.path.join(format!("{number}.expected"))
    }

    /// Notes that a report is on its way, so that a later run waits for it too.
    pub fn expect(&self, number: usize) -> Result<()> {
        atomic::write(&self.marker(number), "")
    }

    pub fn is_expected(&self, number: usize) -> bool {
        self.marker(number).exists()
    }

    pub fn stop_expecting(&self, number: usize) {
        // A marker that stays costs a later run only a wait.
        let _ = fs::remove_file(self.marker(number));
    }

    pub fn forget(&self, number: usize) -> Result<()> {
        self.stop_expecting(number);
        let report = self.report(number);
        match fs::remove_file(&report) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove {}", report.display())),
        }
    }

    /// Opening a folder makes an NFS client check what it remembers of missing files.
    pub fn refresh(&self) {
        let _ = fs::read_dir(&self.path);
    }

    pub fn find(&self, number: usize) -> Found {
        let Ok((name, report)) = stored::read(&self.report(number)) else { return Found::Nothing };
        let is_ours = |shard: &Shard| shard.part == self.part(number) && shard.fingerprints == self.fingerprints;
        if report.interrupted {
            Found::Useless("its task was interrupted")
        } else if report.judgekit != env!("CARGO_PKG_VERSION") || !report.shard.as_ref().is_some_and(is_ours) {
            Found::Useless("its task saw other files than this run did")
        } else {
            Found::Report(Box::new((name, report)))
        }
    }
}
