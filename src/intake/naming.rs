//! What the name of an entry says about what it is.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::identity::{Identity, group, number};
use super::options::Options;
use super::platform;
use super::upload::HandedFile;
use crate::files::tree;
use crate::grades::{Roster, is_course_word};
use crate::model::ClassLayout;

const NOTES: [&str; 9] =
    ["readme", "license", "notes", "roster", "grades", "gradebook", "index", "report", "submission_metadata"];
/// A program has entries with these names, and a class rarely does.
const PROGRAM_STEMS: [&str; 6] = ["main", "__main__", "src", "makefile", "cmakelists", "cargo"];
/// This is as often the instructor's file among the students' as it is a student's among their own.
const SOLUTION: &str = "solution";

/// So many words of a name are searched for that of a problem.
const MOST_WORDS: usize = 20;

/// People seldom write the word in capitals, as Canvas does.
pub fn is_marked_late(entry: &str) -> bool {
    entry.contains("_LATE_")
}

pub struct NameReader<'a> {
    pub pattern: Option<Regex>,
    is_source: &'a dyn Fn(&Path) -> bool,
    program_names: &'a [String],
    pub has_several_programs: bool,
    pub roster: Option<&'a Roster>,
}

impl<'a> NameReader<'a> {
    pub fn new(options: &'a Options, roster: Option<&'a Roster>, is_source: &'a dyn Fn(&Path) -> bool) -> Result<Self> {
        let compile = |text: &str| {
            let regex = crate::files::text::users_regex(&text.nfc().collect::<String>());
            let regex = regex.map_err(|error| anyhow!("--name-pattern {text:?} is not a regex: {error}"))?;
            ensure!(regex.captures_len() > 1, "--name-pattern {text:?} needs a group, as in 'hw1_(?<name>[^.]+)'");
            Ok(regex)
        };
        let Options { name_pattern, program_names, has_several_programs, .. } = options;
        let pattern = name_pattern.as_deref().map(compile).transpose()?;
        Ok(Self { pattern, is_source, program_names, has_several_programs: *has_several_programs, roster })
    }

    /// As [`platform::identify`], but only for a name that a platform made, as far as one name and the roster can tell.
    /// A file such as `lab_3_20240001_sum.py` has the shape of Canvas's, and so has that of a group called Lab 3.
    pub fn by_platform(&self, entry: &str) -> Option<(ClassLayout, Identity)> {
        platform::identify(entry).filter(|(platform, who)| {
            *platform != ClassLayout::Canvas
                || !is_course_word(&who.name)
                || self.is_listed_for_canvas(who)
                || is_marked_late(entry)
        })
    }

    pub fn is_listed_for_canvas(&self, who: &Identity) -> bool {
        self.roster.zip(who.id.as_ref()).is_some_and(|(roster, id)| roster.lists_canvas_author(&who.name, id))
    }

    /// Whether a problem asks for a program of this name.
    pub fn is_asked_for(&self, stem: &str) -> bool {
        self.program_names.contains(&stem.to_lowercase())
    }

    pub fn marks_program(&self, stem: &str) -> bool {
        PROGRAM_STEMS.contains(&&*stem.to_lowercase()) || self.is_asked_for(stem)
    }

    pub fn suggests_program(&self, stem: &str) -> bool {
        self.marks_program(stem) || stem.eq_ignore_ascii_case(SOLUTION)
    }

    /// For an assignment: `ann_p1.py`, `Ann_p1 (2).py` and `p1-ann.py` are the work of `ann`.
    pub fn by_problem(&self, upload: &HandedFile) -> Option<Identity> {
        let stem = Some(self.stem(upload)).filter(|stem| self.has_several_programs && !self.is_asked_for(stem))?;
        let cuts: Vec<_> = stem.match_indices(['_', '-', ' ']).map(|(at, _)| at).take(MOST_WORDS).collect();
        let starts = [0].into_iter().chain(cuts.iter().map(|at| at + 1));
        let runs = starts.flat_map(|start| cuts.iter().copied().chain([stem.len()]).map(move |end| start..end));
        let problem = runs
            .filter(|run| stem.get(run.clone()).is_some_and(|part| self.is_asked_for(part)))
            .max_by_key(|run| run.len())?;
        let (owner, file) = match problem.start {
            0 => (
                stem[problem.end + 1..].split(" (").next()?,
                format!("{}{}", &stem[problem], &upload.name[stem.len()..]),
            ),
            start => (&stem[..start - 1], upload.name[start..].to_owned()),
        };
        (!owner.is_empty()).then(|| Identity::new(&owner.to_lowercase(), &file))
    }

    /// Also sees through the `.txt` that Windows editors add.
    pub fn is_source(&self, name: &str) -> bool {
        let path = Path::new(name);
        (self.is_source)(path) || (tree::has_extension(path, "txt") && (self.is_source)(&path.with_extension("")))
    }

    pub fn may_hold_program(&self, upload: &HandedFile) -> bool {
        upload.is_folder || upload.is_archive() || self.is_source(&upload.name)
    }

    /// A file about the class, rather than a student's.
    pub fn is_note(&self, upload: &HandedFile) -> bool {
        let path = Path::new(&upload.name);
        let is_table = ["csv", "tsv", "xls", "xlsx"].iter().any(|extension| tree::has_extension(path, extension));
        !self.may_hold_program(upload)
            && (is_table || NOTES.contains(&&*self.stem(upload).to_lowercase()))
            && platform::identify(&upload.name).is_none()
    }

    pub fn stem<'n>(&self, upload: &'n HandedFile) -> &'n str {
        let shorter = |name: &'n str| name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        match shorter(&upload.name) {
            _ if upload.is_folder => &upload.name,
            stem if self.is_source(stem) || stem.ends_with(".tar") => shorter(stem),
            stem => stem,
        }
    }

    pub fn by_pattern(&self, entry: &str) -> Option<Identity> {
        let found = self.pattern.as_ref()?.captures(entry)?;
        let name = group(&found, "name").or(found.get(1).map(|first| first.as_str())).filter(|n| !n.is_empty())?;
        Some(Identity {
            late: group(&found, "late").is_some(),
            attempt: number(&found, "attempt"),
            ..Identity::new(name, group(&found, "file").unwrap_or(entry))
        })
    }
}
