//! Precompiles a language's one large header, such as `bits/stdc++.h`.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};

use super::Workshop;
use super::footprint::Footprint;
use super::sources::SourceFile;
use super::table::Language;
use crate::files::digest::Digest;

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
    ) -> Option<PathBuf> {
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
            return slot.folder.get().cloned();
        }
        let entry = cache.find_or_make("headers", toolchain, build).ok()?;
        Some(slot.folder.get_or_init(|| entry.folder).clone())
    }
}

#[derive(Default)]
pub struct Header {
    is_claimed: std::sync::atomic::AtomicBool,
    folder: std::sync::OnceLock<PathBuf>,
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
