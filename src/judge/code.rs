//! The student's own code in a program, for reports to show and compare.

use std::borrow::Cow;
use std::path::Path;

use crate::bundle::{Bundle, BundleFile, Kind};
use crate::files::digest::{Digest, Key};
use crate::files::text;
use crate::model::{Code, SourceText};

/// Without its sources, of which a class has too many to keep.
pub fn of(bundle: &Bundle) -> Code {
    let files = own_code(bundle);
    let mut digests: Vec<_> = files.iter().map(|file| Digest::of(&file.bytes).to_string()).collect();
    digests.sort_unstable();
    let bytes = files.iter().filter_map(|file| text_of(file)).map(|text| text.len()).sum();
    Code { digest: Key::lasting("code").setting(&digests).finish().to_string(), bytes, sources: Vec::new() }
}

pub fn sources(bundle: &Bundle) -> Vec<SourceText> {
    let source =
        |file: &BundleFile| Some(SourceText { name: file.own_name.display().to_string(), text: text_of(file)?.into() });
    own_code(bundle).into_iter().filter_map(source).collect()
}

/// What the author wrote, without data and notes. The lead is first.
fn own_code(bundle: &Bundle) -> Vec<&BundleFile> {
    let others = bundle.files.iter().filter(|file| file.name != bundle.lead().name && !file.is_data_or_note());
    [bundle.lead()].into_iter().chain(others).filter(|file| !file.is_provided()).collect()
}

/// The shell line that its author would start the program with.
pub fn command_by_hand(bundle: &Bundle) -> String {
    let (entry, word) = (&bundle.entry().own_name, |path: &Path| text::shell_word(&path.to_string_lossy()));
    match (&bundle.lines, &bundle.kind) {
        (Some(lines), _) => lines.run.clone(),
        (_, Kind::Code(language)) if language.run[0].contains('{') => word(&Path::new(".").join(bundle.lead().stem())),
        (_, Kind::Code(language)) if bundle.class.is_empty() => format!("{} {}", language.run[0], word(entry)),
        (_, Kind::Code(language)) => format!("{} {}", language.run[0], text::shell_word(&bundle.class)),
        (_, Kind::Script(_) | Kind::Binary) => word(&Path::new(".").join(entry)),
    }
}

/// A binary has none. Only a source that declares its encoding is still in that.
fn text_of(file: &BundleFile) -> Option<Cow<'_, str>> {
    (!file.bytes.contains(&0)).then(|| text::decode_as_declared(&file.bytes))
}
