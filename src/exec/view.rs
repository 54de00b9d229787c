//! The part of the file system that a contained program sees.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What programs and compilers need of the system. `/etc` and `/usr` also hold secrets and people's projects, so
/// they are not granted whole.
const SYSTEM: &[&str] = &[
    "/bin",
    "/sbin",
    "/lib*",
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib*",
    "/usr/include",
    "/usr/share",
    "/usr/*-linux-*",
    "/usr/local/bin",
    "/usr/local/lib*",
    "/usr/local/include",
    "/usr/local/share",
    "/nix/store",
    "/gnu/store",
    "/etc/alternatives",
    "/etc/ld.so.*",
    "/etc/ld-musl-*",
    "/etc/localtime",
    "/etc/timezone",
    "/etc/locale.alias",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/group",
    "/etc/os-release",
    "/etc/ssl/openssl.cnf",
    "/etc/pki/tls/openssl.cnf",
    "/etc/crypto-policies",
    "/etc/java*",
    "/etc/python*",
    "/etc/pypy*",
    "/etc/perl",
    "/etc/mono",
    "/etc/fpc*",
];

const MAX_LINK_HOPS: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    /// Canonical paths, parents first and none inside another.
    pub(super) readable: Vec<OsString>,
    pub(super) writable: Vec<OsString>,
    /// The symbolic links that lead to those paths, with their targets.
    pub(super) links: Vec<(OsString, OsString)>,
    /// Granted folders that are not shown whole, since something in them is withheld, but may be listed.
    pub(super) listable: Vec<OsString>,
    /// Folders that exist but show nothing of their own.
    pub(super) empty: Vec<OsString>,
    pub(super) scratch_bytes: u64,
    /// Folders whose files the scratch folder seems to start with, the topmost first. Only `namespaces` has them.
    pub(super) layers: Vec<OsString>,
}

impl View {
    pub fn with_scratch(&self, scratch_bytes: u64) -> Self {
        Self { scratch_bytes, ..self.clone() }
    }

    pub fn with_more_scratch(&self, bytes: u64) -> Self {
        self.with_scratch(self.scratch_bytes + bytes)
    }

    pub fn with_layers<'a>(&self, layers: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self { layers: layers.into_iter().map(Into::into).collect(), ..self.clone() }
    }

    /// The same view, in which these canonical paths can be written too.
    pub fn with_writable<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self {
            writable: self.writable.iter().cloned().chain(paths.into_iter().map(Into::into)).collect(),
            ..self.clone()
        }
    }

    pub fn shows(&self, path: &Path) -> bool {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        self.readable.iter().chain(&self.writable).any(|root| path.starts_with(root))
    }
}

#[derive(Clone, Debug, Default)]
pub struct ViewBuilder {
    hidden: Arc<BTreeSet<PathBuf>>,
    /// Those of `hidden` whose names are no secret.
    withheld: Arc<BTreeSet<PathBuf>>,
    listable: BTreeSet<PathBuf>,
    readable: BTreeSet<PathBuf>,
    writable: BTreeSet<PathBuf>,
    links: BTreeMap<PathBuf, PathBuf>,
    empty: BTreeSet<PathBuf>,
}

impl ViewBuilder {
    /// The system's programs and libraries. No grant of a folder above a `hidden` path will show that path.
    pub fn system(hidden: impl IntoIterator<Item = PathBuf>) -> Self {
        let hidden = Arc::new(hidden.into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect());
        let mut builder = Self { hidden, ..Self::default() };
        for path in SYSTEM.iter().filter_map(|pattern| glob::glob(pattern).ok()).flatten().flatten() {
            builder.read(&path);
        }
        builder
    }

    /// Keeps these out of later grants.
    pub fn withhold(&mut self, paths: Vec<PathBuf>) {
        for path in paths.into_iter().filter_map(|path| fs::canonicalize(path).ok()) {
            Arc::make_mut(&mut self.withheld).insert(path.clone());
            Arc::make_mut(&mut self.hidden).insert(path);
        }
    }

    pub fn hides(&self, path: &Path) -> bool {
        fs::canonicalize(path).is_ok_and(|path| self.hidden.contains(&path))
    }

    /// Grants reading. A path that does not exist is ignored.
    pub fn read(&mut self, path: &Path) -> &mut Self {
        if let Some(path) = self.resolve(path) {
            self.read_around_hidden(path);
        }
        self
    }

    /// Grants reading one file that the user named as the program, even if it is hidden from other programs.
    pub fn read_file(&mut self, path: &Path) -> &mut Self {
        let file = self.resolve(path).filter(|path| path.is_file());
        self.readable.extend(file);
        self
    }

    pub fn write(&mut self, folder: &Path) -> &mut Self {
        let folder = self.resolve(folder);
        self.writable.extend(folder);
        self
    }

    /// Lets a program stand in `folder` without showing what is in it.
    pub fn enter(&mut self, folder: &Path) -> &mut Self {
        let folder = self.resolve(folder);
        self.empty.extend(folder);
        self
    }

    fn read_around_hidden(&mut self, path: PathBuf) {
        match self.hidden.range(path.clone()..).next().filter(|hidden| hidden.starts_with(&path)) {
            None => drop(self.readable.insert(path)),
            Some(hidden) if *hidden == path => {}
            Some(_) => {
                // Python finds modules by listing a folder, and Landlock can only allow that for all below it too.
                let mut inside = self.hidden.range(path.clone()..).take_while(|hidden| hidden.starts_with(&path));
                if inside.all(|hidden| self.withheld.contains(hidden) || hidden.is_file()) {
                    self.listable.insert(path.clone());
                }
                for child in fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path()) {
                    match fs::read_link(&child) {
                        Ok(target) => drop(self.links.insert(child, target)),
                        Err(_) => self.read_around_hidden(child),
                    }
                }
            }
        }
    }

    /// Like `canonicalize`, but remembers the links on the way.
    fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        let mut pending = std::path::absolute(path).ok()?;
        'restart: for _ in 0..MAX_LINK_HOPS {
            let mut resolved = PathBuf::new();
            let mut components = pending.components();
            while let Some(component) = components.next() {
                if component == Component::ParentDir {
                    self.empty.insert(resolved.clone());
                    resolved.pop();
                    continue;
                }
                resolved.push(component);
                if fs::symlink_metadata(&resolved).ok()?.is_symlink() {
                    let target = fs::read_link(&resolved).ok()?;
                    let next = resolved.parent()?.join(&target).components().chain(components).collect();
                    self.links.insert(resolved, target);
                    pending = next;
                    continue 'restart;
                }
            }
            return Some(resolved);
        }
        None
    }

    pub fn build(&self, scratch_bytes: u64) -> View {
        let mut readable: Vec<&PathBuf> = self.readable.iter().collect();
        readable.dedup_by(|inner, outer| inner.starts_with(outer));
        let uncovered =
            |path: &Path| !readable.iter().copied().chain(&self.writable).any(|root| path.starts_with(root));
        View {
            links: self.links.iter().filter(|(link, _)| uncovered(link)).map(|(a, b)| (a.into(), b.into())).collect(),
            empty: self.empty.iter().filter(|folder| uncovered(folder)).map(Into::into).collect(),
            readable: readable.into_iter().map(Into::into).collect(),
            listable: self.listable.iter().map(Into::into).collect(),
            writable: self.writable.iter().map(Into::into).collect(),
            scratch_bytes,
            layers: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grant_above_a_hidden_folder_shows_only_its_neighbours() {
        let top = tempfile::tempdir().unwrap();
        let at = |path: &str| top.path().join(path);
        for folder in ["course/cases", "course/lib", "tools"] {
            fs::create_dir_all(at(folder)).unwrap();
        }
        std::os::unix::fs::symlink("course/cases", at("shortcut")).unwrap();
        let view = ViewBuilder::system([at("course/cases")]).read(top.path()).build(0);
        assert!(view.shows(&at("tools")) && view.shows(&at("course/lib")));
        assert!(!view.shows(&at("course/cases")) && !view.shows(&at("shortcut")));
    }
}
