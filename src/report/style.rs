//! Colours, widths and numbers for terminals. All text from users passes through here.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::files::text::printable;
use crate::model::{LimitsReport, NO_MAXIMUM, Report, Standing, SubmissionReport, Verdict, show_size};

pub const PLAIN: Style = Style::new();
pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();

pub fn of_verdict(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GOOD,
        Verdict::Wa | Verdict::Pe | Verdict::Ce => ERROR,
        Verdict::Pc | Verdict::Tle | Verdict::Mle | Verdict::Ole => WARNING,
        Verdict::Re => AnsiColor::Magenta.on_default().bold(),
        Verdict::Je => AnsiColor::Cyan.on_default().bold(),
        Verdict::Skip => FAINT,
    }
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

pub fn verdict(verdict: Verdict) -> String {
    paint(of_verdict(verdict), verdict.code())
}

pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

fn take_columns(characters: impl Iterator<Item = char>, columns: usize) -> Vec<char> {
    let mut used = 0;
    characters.take_while(|c| (used += c.width().unwrap_or(0), used <= columns).1).collect()
}

/// Cuts the end off what is wider than `columns`.
pub fn clip(text: &str, columns: usize) -> String {
    let text = one_line(text);
    if text.width() <= columns {
        return text;
    }
    take_columns(text.chars(), columns.saturating_sub(3)).into_iter().chain("...".chars()).collect()
}

/// Cuts the start off what is wider than `columns`.
pub fn clip_start(text: &str, columns: usize) -> String {
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    reversed(&clip(&reversed(&one_line(text)), columns))
}

/// Cuts the middle out of a name wider than `columns`, since names differ at either end. A path loses letters of its
/// folder before any of its file name.
pub fn clip_name(name: &str, columns: usize) -> String {
    let name = one_line(name);
    if name.width() <= columns {
        return name;
    }
    let room = columns.saturating_sub(2);
    let beside_file = name.rfind('/').and_then(|slash| room.checked_sub(name[slash..].width()));
    let start = beside_file.filter(|&left| left > 0).unwrap_or(room / 3);
    let end = take_columns(name.chars().rev(), room - start);
    take_columns(name.chars(), start).into_iter().chain("..".chars()).chain(end.into_iter().rev()).collect()
}

/// Breaks at spaces, and indents every line but the first.
pub fn wrap(text: &str, columns: usize, indent: &str) -> String {
    let mut wrapped = String::new();
    for (number, line) in printable(text).lines().enumerate() {
        let mut used = 0;
        for (index, word) in line.split(' ').enumerate() {
            if (index == 0 && number > 0)
                || (used > 0 && number == 0 && used + 1 + word.width() > columns - indent.len())
            {
                wrapped.extend(["\n", indent]);
                used = 0;
            } else if index > 0 {
                wrapped.push(' ');
                used += 1;
            }
            wrapped.push_str(word);
            used += word.width();
        }
    }
    wrapped
}

pub struct Cell {
    /// The text is already styled and safe to print.
    pub text: String,
    pub width: usize,
}

impl Cell {
    pub fn new(style: Style, text: &str) -> Self {
        Self::of_parts([(style, text)])
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::new(PLAIN, text.as_ref())
    }

    pub fn verdict(verdict: Verdict) -> Self {
        Self::new(of_verdict(verdict), verdict.code())
    }

    pub fn of_parts<'a>(parts: impl IntoIterator<Item = (Style, &'a str)>) -> Self {
        let mut cell = Self { text: String::new(), width: 0 };
        for (style, text) in parts.into_iter().filter(|(_, text)| !text.is_empty()) {
            let text = one_line(text);
            cell.width += text.width();
            cell.text.push_str(&paint(style, &text));
        }
        cell
    }
}

/// Writes columns two spaces apart, aligned by their width on screen. The titles come in three runs: of the names, of
/// the figures, which are aligned to the right, and of the remarks.
pub fn write_table(out: &mut dyn Write, titles: [&[&str]; 3], rows: Vec<Vec<Cell>>) -> io::Result<()> {
    let figures = titles[0].len()..titles[0].len() + titles[1].len();
    let columns = titles.concat();
    let heading: Vec<_> = columns.iter().map(|title| Cell::new(FAINT, title)).collect();
    let rows: Vec<_> = [heading].into_iter().chain(rows).collect();
    let widest =
        |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &Cell| cell.width).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns.len()).map(widest).collect();
    for row in &rows {
        let mut line = String::new();
        for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
            let padding = " ".repeat(width - cell.width);
            let (before, after) = if figures.contains(&column) { (&*padding, "") } else { ("", &*padding) };
            line.extend([before, &cell.text, after, "  "]);
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

pub fn time(milliseconds: f64) -> String {
    match milliseconds {
        ..9.95 => format!("{milliseconds:.1} ms"),
        ..999.5 => format!("{milliseconds:.0} ms"),
        _ => format!("{:.2} s", milliseconds / 1000.0),
    }
}

pub fn memory(kib: u64) -> String {
    if kib == 0 { "-".into() } else { format!("{:.1} MiB", kib as f64 / 1024.0) }
}

pub fn limits(limits: &LimitsReport) -> String {
    format!("{} s, {}", limits.time_ms / 1000.0, show_size(limits.memory_kib << 10))
}

/// Shows a score with at most two decimals, and no trailing zeros.
pub fn score(score: f64) -> String {
    ((score * 100.0).round() / 100.0 + 0.0).to_string()
}

/// Shows a score to one decimal, for a narrow column.
pub fn rounded(points: Option<f64>) -> String {
    points.map_or("-".into(), |points| score((points * 10.0).round() / 10.0))
}

/// What stands before a score that a full run might raise.
pub fn bound(standing: &Standing) -> &'static str {
    if standing.is_lower_bound { "at least " } else { "" }
}

/// The short form of [`bound`], for a table.
pub fn bound_mark(standing: &Standing) -> &'static str {
    if standing.is_lower_bound && standing.score.is_some() { ">=" } else { "" }
}

pub fn out_of(points: f64, most: f64) -> String {
    if most == NO_MAXIMUM { score(points) } else { format!("{}/{}", score(points), score(most)) }
}

/// The students' places in the report, in the order of the names that are shown.
pub fn shown_order(students: &[SubmissionReport]) -> Vec<usize> {
    let mut places: Vec<_> = (0..students.len()).collect();
    places.sort_by(|&a, &b| alphanumeric_sort::compare_str(students[a].shown_name(), students[b].shown_name()));
    places
}

pub fn shown_standings(report: &Report) -> impl Iterator<Item = Standing<'_>> {
    shown_order(report.students()).into_iter().map(|student| report.standing(student))
}

/// What summaries and the gradebook say of a run without containment.
pub const UNCONTAINED: &str = "not contained";

/// The caveat ends the summary line, which is all that some people read.
pub fn caveat(report: &Report) -> String {
    if report.is_uncontained() { format!("; {UNCONTAINED}") } else { String::new() }
}

pub fn without_colour(out: &mut dyn Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut styled = Vec::new();
    fill(&mut styled)?;
    out.write_all(&anstream::adapter::strip_bytes(&styled).into_vec())
}

#[cfg(test)]
mod tests {
    use super::clip_name;

    #[test]
    fn a_long_name_keeps_its_file_name_if_that_fits() {
        assert_eq!(clip_name("wrong_answer/depth_first.cpp", 23), "wrong../depth_first.cpp");
        assert_eq!(clip_name("wrong_answer/depth_first.cpp", 14), "wron..irst.cpp");
        assert_eq!(clip_name("제출물모음/김민수.py", 17), "제출../김민수.py");
    }
}
