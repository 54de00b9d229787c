//! The student's own code in a program, for reports to show and compare.

use crate::files::digest::{Digest, Key};
use crate::language::Bundle;
use crate::model::{Code, SourceText};

/// With its sources, however long they are.
pub fn of(bundle: &Bundle) -> Code {
    let mut files = bundle.own_code();
    let mut digests: Vec<_> = files.iter().map(|file| Digest::of(&file.bytes).to_string()).collect();
    digests.sort_unstable();
    let digest = Key::new("code").setting(&digests).finish().to_string();
    files.retain(|file| !file.bytes.contains(&0));
    let sources: Vec<_> = files
        .into_iter()
        .map(|file| SourceText { name: file.own_name.display().to_string(), text: file.text().into() })
        .collect();
    Code { digest, bytes: sources.iter().map(|source| source.text.len()).sum(), sources }
}
