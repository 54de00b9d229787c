//! The large header that a program starts with, such as `bits/stdc++.h`: precompiled where it is used, and supplied
//! where it is missing.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::build::headers;
use crate::bundle::Bundle;
use crate::files::cache::Cache;
use crate::files::digest::Digest;
use crate::language::{Footprint, Language};

pub const GNU_HEADER: &str = "bits/stdc++.h";
const STAND_IN: &str = include_str!("stdc++.h");
/// It lies on the include path, so its name must be one that no program includes.
const SOURCE: &str = "precompiled-by-judgekit.h";
/// Most of the time of a C++ program that includes its headers one by one goes to this one.
const STREAMS: &str = "iostream";
/// With these, the names without a dot or a slash are the standard's. Other headers may be edited at any time.
const C_HEADERS: [&str; 5] = ["ctype.h", "math.h", "stdio.h", "stdlib.h", "string.h"];

/// The system headers that a source includes before anything else, so that no macro or pragma can change their meaning.
fn leading_includes(text: &str) -> Vec<&str> {
    static NEXT: LazyLock<Regex> = LazyLock::new(|| {
        // A backslash at the end of a comment would take the next line into it.
        let line_comment = r"//(?:[^\r\n]*[^\\\s])?";
        let skipped = format!(r"\s+|{line_comment}[ \t]*[\r\n]|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/");
        let include = format!(r"#[ \t]*include[ \t]*<([\w./+]+)>[ \t]*(?:{line_comment}[ \t]*)?[\r\n]");
        Regex::new(&format!(r"\A(?:{skipped})*{include}")).expect("the pattern is valid")
    });
    let mut rest = text;
    let next = || {
        let found = NEXT.captures(rest)?;
        rest = &rest[found.get(0)?.end()..];
        Some(found.get(1)?.as_str())
    };
    std::iter::from_fn(next).collect()
}

/// The first includes of every source of a program, up to the large one.
#[derive(Debug, PartialEq)]
pub struct Prefix(Vec<String>);

impl Prefix {
    pub fn of(language: &Language, bundle: &Bundle) -> Option<Self> {
        let large = language.precompiled_header.as_deref()?;
        let mut prefixes = bundle.sources().map(|file| Self::of_source(&file.text(), large));
        let first = prefixes.next()??;
        prefixes.all(|other| other.as_ref() == Some(&first)).then_some(first)
    }

    fn of_source(text: &str, large: &str) -> Option<Self> {
        let is_standard = |name: &&str| *name == large || !name.contains(['.', '/']) || C_HEADERS.contains(name);
        let names: Vec<_> = leading_includes(text).into_iter().take_while(is_standard).collect();
        let place = |wanted| names.iter().position(|name| *name == wanted);
        let last = place(large).or_else(|| place(STREAMS).filter(|_| large == GNU_HEADER))?;
        Some(Self(names[..=last].iter().map(|&name| name.into()).collect()))
    }

    /// Which build precompiles it. The smaller header repays that more slowly.
    pub fn made_by_build(&self) -> u64 {
        if self.0.last().is_some_and(|last| last == STREAMS) { 3 } else { 2 }
    }

    /// Writes its text into `folder`, and returns the options that precompile it there.
    ///
    /// The result is named after the first header, as that is where the compiler looks for it. The includes that
    /// follow in the source then find their headers already read.
    pub fn prepare(&self, language: &Language, folder: &Path) -> Result<Vec<OsString>> {
        let first = &self.0[0];
        let stub = folder.join(first);
        fs::create_dir_all(stub.parent().unwrap_or(folder))?;
        // The compiler falls back to this where it cannot use the precompiled form. The pragma hides pedantic warnings.
        fs::write(&stub, format!("#pragma GCC system_header\n#include_next <{first}>\n"))?;
        // A compile error shows this name in the place of the source's, where it tells how a header was reached.
        let includes: String = self.0.iter().map(|name| format!("#include <{name}>\n")).collect();
        fs::write(folder.join(SOURCE), format!("#line 1 \"<first includes>\"\n{includes}"))?;
        let is_flag = |word: &&String| {
            word.starts_with("-I/") || (word.starts_with('-') && !matches!(word.get(..2), Some("-o" | "-l" | "-I")))
        };
        let flags = language.compile.iter().filter(is_flag).map(OsString::from);
        Ok(flags.chain(["-x", "c++-header", SOURCE, "-o", &format!("{first}.gch")].map(OsString::from)).collect())
    }
}

/// Empty if a file of the program would take the place of a header that was precompiled in `folder`.
pub fn options(folder: &Path, language: &Language, bundle: &Bundle) -> Vec<OsString> {
    let stated = language.compile.windows(2).filter_map(|pair| match pair[1].strip_prefix("-I") {
        _ if ["-I", "-isystem"].contains(&&*pair[0]) => Some(Path::new(&pair[1])),
        joined => joined.map(Path::new),
    });
    let stated = stated.map(|folder| bundle.root.join(folder.strip_prefix(".").unwrap_or(folder)));
    let searched: Vec<_> = stated.chain(bundle.followed.search_path.iter().cloned()).collect();
    let mut spellings = bundle.files.iter().flat_map(|file| {
        let below = searched.iter().filter_map(|folder| file.name.strip_prefix(folder).ok());
        below.chain([&*file.name])
    });
    let read = headers::listed_in(folder);
    let is_shadowed = spellings.any(|name| read.iter().any(|header| header.is_absolute() && header.ends_with(name)));
    if is_shadowed { Vec::new() } else { vec!["-I".into(), folder.into()] }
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

    fn prefix(text: &str) -> String {
        Prefix::of_source(text, GNU_HEADER).map(|prefix| prefix.0.join(" ")).unwrap_or_default()
    }

    #[test]
    fn only_comments_and_standard_headers_may_come_before_the_large_one() {
        let after = |before: &str| prefix(&format!("{before}# include <bits/stdc++.h>\r\n"));
        assert_eq!([after(""), after("// by me\n//\n\n/** a\n b */ ")], [GNU_HEADER; 2]);
        assert_eq!(after("#include <iostream> // cin\n#include<math.h>\n"), "iostream math.h bits/stdc++.h");
        for before in [
            "#define _GLIBCXX_DEBUG\n",
            "#pragma GCC optimize(\"Ofast\")\n",
            "// goes on \\\n",
            "// a\r#define A\n",
            "// ",
            "/* ",
            "/* a */ int b; /* c */",
            "#include <vector> ",
            "#include <testlib.h>\n",
            "#include \"own.h\"\n",
        ] {
            assert_eq!(after(before), "", "{before}");
        }
    }

    #[test]
    fn without_the_whole_library_the_prefix_ends_at_iostream() {
        assert_eq!(prefix("#include <map>\n#include <iostream>\n#include <set>\n"), "map iostream");
        assert_eq!(prefix("#include <cstdio>\n#include <map>\n"), "");
    }
}
