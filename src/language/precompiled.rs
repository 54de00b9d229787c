//! A language's one large header, such as `bits/stdc++.h`: precompiled where it is used, and supplied where it is missing.

use std::ffi::OsString;
use std::fs;
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};

use super::Workshop;
use super::footprint::Footprint;
use super::sources::SourceFile;
use super::table::Language;
use crate::files::cache::Entry;
use crate::files::digest::Digest;

const GNU_HEADER: &str = "bits/stdc++.h";
const STAND_IN: &str = include_str!("stdc++.h");

/// Whether the include comes before anything else, so that no macro or pragma can give the header another meaning.
fn starts_with_include(mut text: &str, header: &str) -> bool {
    loop {
        text = text.trim_start();
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        text = if line.starts_with("//") && !line.trim_end().ends_with('\\') {
            rest
        } else if let Some((_, rest)) = text.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
            rest
        } else {
            return line.split_whitespace().collect::<String>().starts_with(&format!("#include<{header}>"));
        };
    }
}

impl Workshop<'_> {
    /// A folder to search first for the header, if these files can use a precompiled one and it is ready.
    ///
    /// Precompiling costs as much as three plain builds, so it waits for a second user. Other builds go on
    /// meanwhile, without it.
    pub(super) fn precompiled(
        &self,
        language: &Language,
        files: &[SourceFile],
        compiler: &OsString,
        toolchain: Digest,
        footprint: &Footprint,
    ) -> Option<Entry> {
        let header = language.precompiled_header.as_ref()?;
        let overridden = files.iter().any(|file| file.name.ends_with(header)) || !self.granted.is_empty();
        if overridden || !files.iter().filter(|file| file.is_code).all(|file| starts_with_include(&file.text, header)) {
            return None;
        }
        let cache = self.machinery.cache;
        let wanted = cache.place("wanted", toolchain).ok()?;
        if fs::File::create_new(wanted).is_ok() {
            return None;
        }
        let build = |folder: &std::path::Path| -> Result<()> {
            let stub = folder.join(header);
            fs::create_dir_all(stub.parent().unwrap_or(folder))?;
            // The compiler falls back to this where it cannot use the precompiled form.
            fs::write(&stub, format!("#include_next <{header}>\n"))?;
            fs::write(folder.join("all.h"), format!("#include <{header}>\n"))?;
            let is_flag = |word: &&String| word.starts_with('-') && !matches!(word.get(..2), Some("-o" | "-l" | "-I"));
            let flags = language.compile.iter().filter(is_flag).map(OsString::from);
            let rest = ["-x", "c++-header", "all.h", "-o", &format!("{header}.gch")].map(OsString::from);
            let words = [compiler.clone()].into_iter().chain(flags).chain(rest).collect();
            ensure!(self.run_compiler(words, language, footprint, folder)?.succeeded());
            Ok(())
        };
        let slot = self.headers.get(toolchain, Default::default);
        if slot.is_claimed.swap(true, Ordering::Relaxed) {
            return slot.entry.get().cloned();
        }
        let entry = cache.find_or_make("headers", toolchain, build).ok()?;
        Some(slot.entry.get_or_init(|| entry).clone())
    }

    /// Only GCC's library has `bits/stdc++.h`. If a compiler's `words` miss it, this adds ours and returns true.
    pub(super) fn supply_missing_header(&self, words: &str, footprint: &mut Footprint) -> Result<bool> {
        let misses_it =
            |line: &str| line.contains(GNU_HEADER) && (line.contains("not found") || line.contains("No such file"));
        if !words.lines().any(misses_it) {
            return Ok(false);
        }
        let entry = self.machinery.cache.find_or_make("headers", Digest::of(STAND_IN), |folder| {
            fs::create_dir(folder.join("bits"))?;
            Ok(fs::write(folder.join(GNU_HEADER), STAND_IN)?)
        })?;
        // A variable works with any compile line, where an option might not.
        footprint.environment.insert("CPLUS_INCLUDE_PATH".into(), entry.folder.clone().into());
        footprint.paths.insert(entry.folder);
        Ok(true)
    }
}

#[derive(Default)]
pub struct Header {
    is_claimed: std::sync::atomic::AtomicBool,
    entry: std::sync::OnceLock<Entry>,
}

impl Header {
    pub fn was_deleted(&self) -> bool {
        self.entry.get().is_some_and(|entry| !entry.is_present())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_may_come_before_the_include() {
        let usable =
            |before: &str| starts_with_include(&format!("{before}# include <bits/stdc++.h>\n"), "bits/stdc++.h");
        assert!(usable("") && usable("// by me\n\n/* a\n b */ "));
        for before in ["#define _GLIBCXX_DEBUG\n", "#pragma GCC optimize(\"Ofast\")\n", "// goes on \\\n", "// ", "/* "]
        {
            assert!(!usable(before), "{before}");
        }
    }
}
