//! The cache: compiled programs, generated cases and stored results. It may be deleted or damaged at any time, so
//! every entry carries a digest of its contents, and one that does not match is made again.

use std::collections::HashMap;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use etcetera::BaseStrategy;
use walkdir::WalkDir;

use super::digest::Digest;
use super::tree::{self, Inode, TemporaryFolder};

/// The cache folder may be one that the user also keeps other things in; only this part of it is ours.
const STORE: &str = "judgekit-store-1";
const LOCK: &str = "lock";
const DRAFTS: &str = "drafts";
const CONTENT: &str = "content";
const SEAL: &str = "digest";
/// The kinds of entry that hold results, are needed to find them, or tell which reports judgekit wrote.
const RECORDS: [&str; 3] = ["results", "includes", "written"];

pub const DEFAULT_CAP: u64 = 2 << 30;

pub fn default_location() -> Option<PathBuf> {
    let chosen = std::env::var_os("JUDGEKIT_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir().join("judgekit")))
}

/// Where a record lies, for a command that has not opened the cache.
pub fn record_path(kind: &str, key: Digest) -> Option<PathBuf> {
    Some(default_location()?.join(STORE).join(kind).join(key.to_string()))
}

pub struct Cache {
    root: PathBuf,
    /// Held shared while judging, and alone while deleting.
    lock: Mutex<File>,
    cap: u64,
    grown: AtomicBool,
    /// Something was deleted from it or changed in it while it was open.
    disturbed: Arc<AtomicBool>,
    /// The files of the entries that were handed out, each as it was when its entry's digest was last checked.
    stamps: Mutex<HashMap<PathBuf, Option<Stamp>>>,
    _stand_in: Option<TemporaryFolder>,
}

/// A finished folder in the cache.
#[derive(Clone, Debug)]
pub struct Cached {
    pub folder: PathBuf,
    digest: Digest,
    inode: Option<Inode>,
    stamps: Arc<[(PathBuf, Option<Stamp>)]>,
    disturbed: Arc<AtomicBool>,
}

/// A file's size, and the time of its last change.
type Stamp = (u64, i64, i64);

fn stamp_of(path: &Path) -> Option<Stamp> {
    path.symlink_metadata().ok().map(|file| (file.len(), file.ctime(), file.ctime_nsec()))
}

impl Cached {
    /// Whether it still holds what it did when it was handed out. That is quick to tell while nothing has touched it.
    pub fn is_intact(&self) -> bool {
        let is_untouched = || self.stamps.iter().all(|(path, stamp)| stamp_of(path) == *stamp);
        // A worker goes on seeing a deleted folder, even once another has taken its name.
        let is_intact = tree::inode(&self.folder) == self.inode
            && (is_untouched() || Digest::of_tree(&self.folder).is_ok_and(|digest| digest == self.digest));
        self.disturbed.fetch_or(!is_intact, Ordering::Relaxed);
        is_intact
    }
}

pub fn create_private(folder: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

fn create_and_lock(root: &Path) -> std::io::Result<File> {
    create_private(&root.join(DRAFTS))?;
    let lock = File::create(root.join(LOCK))?;
    // Some network file systems cannot lock. There, nothing is ever trimmed.
    let _ = lock.lock_shared();
    Ok(lock)
}

impl Cache {
    /// Falls back to a temporary folder, and then also returns why.
    pub fn open(cap: u64) -> Result<(Self, Option<String>)> {
        let usual = default_location().context("no home folder").and_then(|location| {
            Self::at(&location, cap).with_context(|| format!("cannot use the cache in {}", location.display()))
        });
        match usual {
            Ok(cache) => Ok((cache, None)),
            Err(error) => {
                let folder = TemporaryFolder::new().with_context(|| format!("{error:#}"))?;
                let mut cache = Self::at(folder.path(), cap)?;
                cache._stand_in = Some(folder);
                Ok((cache, Some(format!("{error:#}; nothing will be kept from this run"))))
            }
        }
    }

    fn at(location: &Path, cap: u64) -> Result<Self> {
        fs::create_dir_all(location)?;
        let root = fs::canonicalize(location)?.join(STORE);
        let lock = Mutex::new(create_and_lock(&root)?);
        tempfile::tempfile_in(root.join(DRAFTS))?;
        let (grown, disturbed, stamps) = Default::default();
        Ok(Self { root, lock, cap, grown, disturbed, stamps, _stand_in: None })
    }

    /// Whether the cache was deleted or damaged since it was opened. This also starts a deleted one afresh.
    pub fn was_disturbed(&self) -> bool {
        let mut lock = self.lock.lock().expect("no panic holds this lock");
        if lock.metadata().is_ok_and(|file| file.nlink() == 0) {
            self.disturbed.store(true, Ordering::Relaxed);
            if let Ok(new) = create_and_lock(&self.root) {
                *lock = new;
            }
        }
        self.disturbed.load(Ordering::Relaxed)
    }

    /// Whether this is a file of an entry, and has changed since the entry was handed out.
    pub fn has_changed(&self, path: &Path) -> bool {
        let known = self.stamps.lock().expect("no panic holds this lock").get(path).copied();
        let has_changed = known.is_some_and(|stamp| stamp_of(path) != stamp);
        self.disturbed.fetch_or(has_changed, Ordering::Relaxed);
        has_changed
    }

    /// The entry at `place`, unless it is damaged. `digest` is that of its contents, if they have just been read.
    fn entry(&self, place: &Path, digest: Option<Digest>) -> Option<Cached> {
        let (folder, seal) = (place.join(CONTENT), fs::read(place.join(SEAL)).ok()?);
        let files = WalkDir::new(&folder).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
        let stamps: Arc<[_]> = files.map(|file| (file.path().to_owned(), stamp_of(file.path()))).collect();
        let digest = digest.or_else(|| Digest::of_tree(&folder).ok()).filter(|digest| seal == digest.as_ref())?;
        self.stamps.lock().expect("no panic holds this lock").extend(stamps.iter().cloned());
        Some(Cached { inode: tree::inode(&folder), folder, digest, stamps, disturbed: self.disturbed.clone() })
    }

    /// The folder that the user knows it by.
    pub fn location(&self) -> &Path {
        self.root.parent().unwrap_or(&self.root)
    }

    /// One of its folders, made again if it is gone.
    fn shelf(&self, kind: &str) -> Result<PathBuf> {
        let shelf = self.root.join(kind);
        if !shelf.is_dir() {
            let _ = fs::remove_file(&shelf);
            create_private(&shelf).with_context(|| format!("cannot create {}", shelf.display()))?;
        }
        Ok(shelf)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The place of a file or folder that its user keeps sound by other means.
    pub fn place(&self, kind: &str, key: Digest) -> Result<PathBuf> {
        self.shelf(kind)?;
        let place = self.existing(kind, key);
        self.grown.fetch_or(!place.exists(), Ordering::Relaxed);
        Ok(place)
    }

    /// [`Self::place`] for reading only. What lies there counts as just used.
    pub fn existing(&self, kind: &str, key: Digest) -> PathBuf {
        let place = self.root.join(kind).join(key.to_string());
        let _ = File::open(&place).and_then(|used| used.set_modified(SystemTime::now()));
        place
    }

    pub fn find(&self, kind: &str, key: Digest) -> Option<Cached> {
        self.entry(&self.place(kind, key).ok()?, None)
    }

    pub fn remove(&self, kind: &str, key: Digest) -> Result<()> {
        tree::remove(&self.place(kind, key)?).with_context(|| format!("cannot write in {}", self.root.display()))
    }

    /// An empty folder, which [`Cache::keep`] turns into an entry.
    pub fn draft(&self) -> Result<Unfinished> {
        let place = TemporaryFolder::inside(&self.shelf(DRAFTS)?)?;
        let folder = place.path().join(CONTENT);
        fs::create_dir(&folder).with_context(|| format!("cannot write in {}", self.root.display()))?;
        Ok(Unfinished { folder, place })
    }

    pub fn keep(&self, kind: &str, key: Digest, draft: Unfinished) -> Result<Cached> {
        let place = self.place(kind, key)?;
        let keep = || -> std::io::Result<Cached> {
            let digest = Digest::of_tree(&draft.folder)?;
            fs::write(draft.place.path().join(SEAL), digest)?;
            if fs::rename(draft.place.path(), &place).is_err() {
                // Either another judge was quicker, or what lies there is damaged.
                if let Some(theirs) = self.entry(&place, None) {
                    return Ok(theirs);
                }
                tree::remove(&place)?;
                fs::rename(draft.place.path(), &place)?;
            }
            self.entry(&place, Some(digest)).ok_or(std::io::ErrorKind::NotFound.into())
        };
        keep().with_context(|| format!("cannot write in {}", self.root.display()))
    }

    pub fn find_or_make(&self, kind: &str, key: Digest, fill: impl FnOnce(&Path) -> Result<()>) -> Result<Cached> {
        if let Some(entry) = self.find(kind, key) {
            return Ok(entry);
        }
        let draft = self.draft()?;
        fill(&draft.folder)?;
        self.keep(kind, key, draft)
    }

    /// Drops the least recently used entries until the rest fit under the cap. Records have the first claim on half of
    /// it, so that a few large programs cannot push out a class's results.
    fn trim(&self) -> Result<()> {
        tree::remove(&self.root.join(DRAFTS))?;
        let mut entries = Vec::new();
        for entry in WalkDir::new(&self.root).min_depth(2).max_depth(2) {
            let entry = entry?;
            entries.push((entry.metadata()?.modified()?, size_of_tree(entry.path()), entry.into_path()));
        }
        entries.sort_by(|a, b| b.cmp(a));
        let mut room = self.cap;
        let mut claim = |size: u64, left_free: u64| {
            let fits = size + left_free <= room;
            room -= if fits { size } else { 0 };
            fits
        };
        let is_record = |path: &Path| RECORDS.iter().any(|kind| tree::folder_of(path).ends_with(kind));
        entries.retain(|(_, size, path)| !(is_record(path) && claim(*size, self.cap / 2)));
        entries.retain(|(_, size, _)| !claim(*size, 0));
        entries.iter().try_for_each(|(_, _, path)| tree::remove(path))?;
        Ok(fs::create_dir_all(self.root.join(DRAFTS))?)
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        // The lock of a deleted cache says nothing about who uses the new one.
        let is_alone = |lock: &mut File| lock.metadata().is_ok_and(|file| file.nlink() > 0) && lock.try_lock().is_ok();
        if *self.grown.get_mut() && self.lock.get_mut().is_ok_and(is_alone) {
            let _ = self.trim();
        }
    }
}

pub struct Unfinished {
    pub folder: PathBuf,
    place: TemporaryFolder,
}

fn size_of_tree(path: &Path) -> u64 {
    let sizes = WalkDir::new(path).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    sizes.map(|metadata| metadata.len()).sum()
}

pub fn size(location: &Path) -> u64 {
    size_of_tree(&location.join(STORE))
}

/// Empties the cache at `location`, and returns the bytes freed.
pub fn clean(location: &Path) -> Result<u64> {
    let root = location.join(STORE);
    let lock = File::open(root.join(LOCK));
    if let Ok(Err(fs::TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
        bail!("another judgekit is using the cache in {}; try again when it has finished", location.display());
    }
    let freed = size(location);
    tree::remove(&root).with_context(|| format!("cannot remove {}", root.display()))?;
    Ok(freed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn make(cache: &Cache, name: &str, text: &str) -> Cached {
        cache.find_or_make("things", Digest::of(name), |folder| Ok(fs::write(folder.join("file"), text)?)).unwrap()
    }

    #[test]
    fn a_damaged_entry_is_made_again() {
        let location = tempfile::tempdir().unwrap();
        let cache = Cache::at(location.path(), DEFAULT_CAP).unwrap();
        let file = make(&cache, "a", "first").folder.join("file");
        make(&cache, "a", "second");
        assert_eq!(fs::read_to_string(&file).unwrap(), "first");
        fs::write(&file, "fir").unwrap();
        make(&cache, "a", "third");
        assert_eq!(fs::read_to_string(&file).unwrap(), "third");
    }

    #[test]
    fn results_outlast_newer_programs_that_fill_the_cache() {
        let location = tempfile::tempdir().unwrap();
        let cache = Cache::at(location.path(), 150_000).unwrap();
        let results = cache.place("results", Digest::of("class")).unwrap();
        fs::write(&results, "x".repeat(60_000)).unwrap();
        File::open(&results).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let program = make(&cache, "large", &"x".repeat(100_000));
        drop(cache);
        assert!(results.exists() && !program.is_intact());
    }

    #[test]
    fn the_least_recently_used_entry_goes_once_nobody_else_holds_the_cache() {
        let location = tempfile::tempdir().unwrap();
        let open = || Cache::at(location.path(), 150_000).unwrap();
        let (first, second) = (open(), open());
        let [old, new] = ["old", "new"].map(|name| make(&first, name, &"x".repeat(100_000)));
        File::open(old.folder.parent().unwrap()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        drop(first);
        assert!(old.is_intact() && clean(location.path()).is_err());
        make(&second, "small", "x");
        drop(second);
        assert!(!old.is_intact() && new.is_intact());
    }
}
