//! A language's one large header, such as `bits/stdc++.h`: precompiled where it is used, and supplied where it is missing.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};

use super::bundle::Bundle;
use super::definition::Language;
use super::footprint::Footprint;
use crate::files::cache::{Cache, Cached};
use crate::files::digest::Digest;
use crate::files::memo::Memo;

pub const GNU_HEADER: &str = "bits/stdc++.h";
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

/// The header that the language precompiles, if this program can use it in that form.
pub fn usable_header<'a>(language: &'a Language, bundle: &Bundle) -> Option<&'a str> {
    let header = language.precompiled_header.as_deref()?;
    let is_overridden = bundle.files.iter().any(|file| file.name.ends_with(header));
    (!is_overridden && bundle.sources().all(|file| starts_with_include(&file.text(), header))).then_some(header)
}

#[derive(Default)]
struct Slot {
    is_claimed: AtomicBool,
    folder: OnceLock<Cached>,
}

/// By toolchain.
#[derive(Default)]
pub struct Precompiled(Memo<Digest, Arc<Slot>>);

impl Precompiled {
    /// A folder to search first for the header, if it is ready. `compile` runs the compiler with options in a folder.
    ///
    /// Precompiling costs as much as three plain builds, so it waits for a second user. Other builds go on
    /// meanwhile, without it.
    pub fn find(
        &self,
        header: &str,
        language: &Language,
        toolchain: Digest,
        cache: &Cache,
        compile: impl Fn(Vec<OsString>, &Path) -> Result<bool>,
    ) -> Option<Cached> {
        let wanted = cache.place("wanted", toolchain).ok()?;
        if fs::File::create_new(wanted).is_ok() {
            return None;
        }
        let build = |folder: &Path| -> Result<()> {
            let stub = folder.join(header);
            fs::create_dir_all(stub.parent().unwrap_or(folder))?;
            // The compiler falls back to this where it cannot use the precompiled form.
            fs::write(&stub, format!("#include_next <{header}>\n"))?;
            fs::write(folder.join("all.h"), format!("#include <{header}>\n"))?;
            let is_flag = |word: &&String| word.starts_with('-') && !matches!(word.get(..2), Some("-o" | "-l" | "-I"));
            let flags = language.compile.iter().filter(is_flag).map(OsString::from);
            let rest = ["-x", "c++-header", "all.h", "-o", &format!("{header}.gch")].map(OsString::from);
            ensure!(compile(flags.chain(rest).collect(), folder)?);
            Ok(())
        };
        let slot = self.0.get(toolchain, Default::default);
        if slot.is_claimed.swap(true, Ordering::Relaxed) {
            return slot.folder.get().cloned();
        }
        let made = cache.find_or_make("headers", toolchain, build).ok()?;
        Some(slot.folder.get_or_init(|| made).clone())
    }

    pub fn forget_deleted(&self) {
        self.0.forget(|slot| slot.folder.get().is_some_and(|folder| !folder.is_present()));
    }
}

/// Only GCC's library has `bits/stdc++.h`. This gives another compiler one of ours.
pub fn supply_gnu_header(footprint: &mut Footprint, cache: &Cache) -> Result<()> {
    let cached = cache.find_or_make("headers", Digest::of(STAND_IN), |folder| {
        fs::create_dir(folder.join("bits"))?;
        Ok(fs::write(folder.join(GNU_HEADER), STAND_IN)?)
    })?;
    // A variable works with any compile line, where an option might not.
    footprint.environment.insert("CPLUS_INCLUDE_PATH".into(), cached.folder.clone().into());
    footprint.paths.insert(cached.folder);
    Ok(())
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
