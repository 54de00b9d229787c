//! Canvas turns `Main.java` into `Main-1.java` if its author has used the name before. But `lab-2.h` may be the name.
//! After many uses of a name, Canvas adds a UUID instead.

use std::collections::HashSet;

use regex::regex;

use super::identity::Handed;
use super::naming::NameReader;
use crate::files::text;

const MOST_BYTES_SEARCHED: u64 = 256 << 10;
/// Each file is sought in all the others.
const MOST_FILES_SEARCHED: usize = 100;

/// The stem, and the extension with its dot.
fn split(file: &str) -> (&str, &str) {
    file.split_at(file.rfind('.').unwrap_or(file.len()))
}

/// `boj-2206` has no such number.
fn without_number(stem: &str) -> Option<&str> {
    let (start, number) = stem.rsplit_once('-')?;
    let is_copy = (1..=2).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit());
    (is_copy && !start.is_empty()).then_some(start)
}

fn mentions(text: &str, name: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    text.match_indices(name).any(|(at, _)| !text[..at].ends_with(joins) && !text[at + name.len()..].starts_with(joins))
}

/// Takes the number off each of one student's files for which the others show that Canvas added it.
pub fn restore_names(work: &mut [Handed], naming: &NameReader) {
    let uuid = regex!(r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    work.iter_mut().for_each(|entry| entry.identity.file = uuid.replace_all(&entry.identity.file, "").into());
    let files: Vec<_> = work.iter().map(|entry| entry.identity.file.clone()).collect();
    let is_numbered = |file: &String| without_number(split(file).0).is_some();
    if files.len() > MOST_FILES_SEARCHED || !files.iter().any(is_numbered) {
        return;
    }
    let texts: Vec<_> = work.iter().map(|entry| text::decode_lines(&entry.upload.start(MOST_BYTES_SEARCHED))).collect();
    let names: HashSet<_> = files.iter().collect();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| is_numbered(file)) {
        let is_mentioned = |name: &str| texts.iter().enumerate().any(|(i, text)| i != index && mentions(text, name));
        let (own_stem, extension) = split(file);
        // A word that two files could stand for, as with `part-1.py` and `part-2.py`, says nothing.
        let has_namesake = |stem: &str| {
            let others = files.iter().filter(|other| *other != file).map(|other| split(other));
            others.into_iter().any(|(other, end)| end == extension && without_number(other) == Some(stem))
        };
        let is_meant = |stem: &&str| {
            let whole = format!("{stem}{extension}");
            is_mentioned(&whole)
                || naming.is_asked_for(stem)
                || (is_mentioned(stem) && !has_namesake(stem))
                || (*stem != own_stem && (names.contains(&whole) || naming.suggests_program(stem)))
        };
        if let Some(stem) = std::iter::successors(Some(own_stem), |stem| without_number(stem)).find(is_meant) {
            let name = format!("{stem}{extension}");
            let earlier = files.iter().find(|file| naming.is_asked_for(stem) && file.eq_ignore_ascii_case(&name));
            work[index].identity.file = earlier.cloned().unwrap_or(name);
        }
    }
}
