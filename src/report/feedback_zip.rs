//! The feedback as a zip. For Moodle, each file lies in the folder by which the importer finds its student.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};

use regex::regex;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::feedback;
use crate::files::names;
use crate::files::text::listed_names;
use crate::model::{ClassLayout, Report, SubmissionReport};

fn is_for_moodle(report: &Report) -> bool {
    report.has_moodle_ids || report.problems.first().is_some_and(|problem| problem.layout == Some(ClassLayout::Moodle))
}

/// The name and the number by which Moodle knows a row. Only the download has the number of a group, so it is used
/// unless the worksheet shows that there are none.
fn name_and_number<'a>(report: &Report, row: &'a SubmissionReport) -> Option<(&'a str, &'a str)> {
    let of_download = regex!(r"([^/]+?)_([0-9]+)_assignsubmission_").captures(&row.path);
    let of_download = of_download.map(|found| found.extract().1.into());
    match (&row.person.roster_name, &row.person.id) {
        (Some(name), Some(id)) if report.has_moodle_ids => Some((name, id)),
        // The worksheet has not borne out the number in this name, so it may be another student's.
        _ if report.has_moodle_ids => None,
        _ => of_download,
    }
}

/// Moodle divides a name at its underscores, and skips one that starts with a dot or a tilde.
fn plain_name(name: &str) -> String {
    let safe = names::safe_and_distinct([name.to_owned()].iter(), "").concat().replace('_', " ");
    Some(safe.trim_start_matches([' ', '.', '~', '-']).trim_end())
        .filter(|name| !name.is_empty())
        .unwrap_or("Student")
        .into()
}

/// The rows whose feedback Moodle cannot take, though they have work.
fn undelivered(report: &Report) -> Vec<usize> {
    let is_stray = |row: &SubmissionReport| !row.path.is_empty() && name_and_number(report, row).is_none();
    (0..report.students().len()).filter(|&student| is_stray(&report.students()[student])).collect()
}

pub fn warning(report: &Report) -> Option<String> {
    let names: Vec<_> = undelivered(report).iter().map(|&student| report.students()[student].shown_name()).collect();
    let advice = "Moodle will skip their feedback, which lies at the top of the zip for you to hand out";
    (is_for_moodle(report) && !names.is_empty()).then(|| format!("{}: {advice}", listed_names(&names, 20)))
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (mut zip, rows) = (ZipWriter::new(Cursor::new(Vec::new())), report.students());
    let mut folders: BTreeMap<&str, (&str, Vec<usize>)> = BTreeMap::new();
    let loose: Vec<_> = if is_for_moodle(report) {
        for (student, (name, number)) in
            rows.iter().enumerate().filter_map(|(place, row)| Some((place, name_and_number(report, row)?)))
        {
            folders.entry(number).or_insert((name, Vec::new())).1.push(student);
        }
        undelivered(report).into_iter().map(|student| (student, plain_name(&rows[student].name))).collect()
    } else {
        rows.iter().map(|row| row.name.clone()).enumerate().collect()
    };
    for (number, (name, students)) in folders {
        let folder = format!("{}_{number}_assignsubmission_file", plain_name(name));
        let first = &rows[students[0]].person;
        let is_of_team = students.iter().any(|&student| rows[student].person.id != first.id)
            || (first.team.is_some() && first.id.as_deref() != Some(number));
        if is_of_team {
            zip.start_file(format!("{folder}/feedback.txt"), SimpleFileOptions::default())?;
            feedback::write_for_team(report, &students, &mut zip)?;
        } else {
            let files = students.into_iter().map(|student| (student, "feedback".to_owned())).collect();
            add_files(&mut zip, report, &format!("{folder}/"), files)?;
        }
    }
    add_files(&mut zip, report, "", loose)?;
    out.write_all(&zip.finish()?.into_inner())
}

/// Adds each student's feedback to the folder, under the name beside their place.
fn add_files(
    zip: &mut ZipWriter<Cursor<Vec<u8>>>,
    report: &Report,
    folder: &str,
    files: Vec<(usize, String)>,
) -> io::Result<()> {
    for ((student, _), name) in files.iter().zip(names::safe_and_distinct(files.iter().map(|(_, name)| name), ".txt")) {
        zip.start_file(format!("{folder}{name}"), SimpleFileOptions::default())?;
        feedback::write(report, *student, zip)?;
    }
    Ok(())
}
