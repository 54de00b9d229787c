//! Repacks a tar file as a zip, so that one careful reader unpacks both.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Read};

use anyhow::{Result, ensure};
use tar::EntryType;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{text, tree};

const MAX_BYTES: u64 = 1 << 30;

pub fn to_zip(tar: impl Read) -> Result<File> {
    let (mut zip, mut bytes) = (ZipWriter::new(BufWriter::new(tempfile::tempfile()?)), 0u64);
    let mut names = HashSet::new();
    // The reader keeps a long name in memory, and would take any size for that.
    for (count, entry) in tar::Archive::new(tar.take(MAX_BYTES)).entries()?.enumerate() {
        let mut entry = entry?;
        bytes = bytes.saturating_add(entry.size());
        let most = tree::MAX_FILES;
        ensure!(bytes <= MAX_BYTES && count < most, "it holds more than 1 GiB or {most} entries");
        let name = text::decode_name(&entry.path_bytes());
        let is_new = names.insert(name.clone());
        ensure!(is_new || entry.header().entry_type().is_dir(), "it holds {name} twice");
        let target = text::decode_name(&entry.link_name_bytes().unwrap_or_default());
        let way_to_top = "../".repeat(name.trim_start_matches("./").matches('/').count());
        let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        let options = stored.unix_permissions(entry.header().mode()?);
        match entry.header().entry_type() {
            EntryType::Directory if is_new => zip.add_directory(name, options)?,
            EntryType::Symlink => zip.add_symlink(name, target, options)?,
            EntryType::Link => zip.add_symlink(name, way_to_top + &target, options)?,
            EntryType::Regular | EntryType::GNUSparse => {
                zip.start_file(name, options)?;
                io::copy(&mut entry, &mut zip)?;
            }
            _ => {}
        }
    }
    Ok(zip.finish()?.into_inner()?)
}
