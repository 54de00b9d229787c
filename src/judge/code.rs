//! The student's own code in a program, for reports to show and compare.

use std::borrow::Cow;

use crate::bundle::{Bundle, BundleFile};
use crate::files::digest::{Digest, Key};
use crate::model::{Code, SourceText};

/// Without its sources, of which a class has too many to keep.
pub fn of(bundle: &Bundle) -> Code {
    let files = bundle.own_code();
    let mut digests: Vec<_> = files.iter().map(|file| Digest::of(&file.bytes).to_string()).collect();
    digests.sort_unstable();
    let bytes = files.iter().filter_map(|file| text_of(file)).map(|text| text.len()).sum();
    Code { digest: Key::new("code").setting(&digests).finish().to_string(), bytes, sources: Vec::new() }
}

pub fn sources(bundle: &Bundle) -> Vec<SourceText> {
    let source =
        |file: &BundleFile| Some(SourceText { name: file.own_name.display().to_string(), text: text_of(file)?.into() });
    bundle.own_code().into_iter().filter_map(source).collect()
}

/// A binary has none.
fn text_of(file: &BundleFile) -> Option<Cow<'_, str>> {
    (!file.bytes.contains(&0)).then(|| file.text())
}
