//! Excerpts of files in a terminal: plain, or with line numbers and side by side.

use std::io::{self, Write};
use std::ops::Range;

use regex::regex;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::model::{Extent, Mark};
use crate::report::style::{self, Cell, ERROR, FAINT, PLAIN, paint};

/// In a narrower terminal, one pane is below the other.
const WIDE_COLUMNS: usize = 100;
const INDENT: &str = "  ";
/// Starts the further rows of a line that has no number.
const CONTINUED: &str = "  ↪ ";
const GAP: &str = "    ";

pub struct Pane<'a> {
    pub title: &'a str,
    pub text: &'a str,
    pub extent: Option<Extent>,
    pub mark: Option<Mark>,
}

impl Pane<'_> {
    /// Writes the excerpt without line numbers, and says if lines are left out before or after it.
    pub fn write_plain(&self, columns: usize, out: &mut dyn Write) -> io::Result<()> {
        let first_line = self.extent.map_or(1, |extent| extent.first_line);
        let start = if first_line > 1 { format!(", from line {first_line}") } else { String::new() };
        writeln!(out, "  {}", paint(FAINT, &style::one_line(&format!("{}{start}:", self.title))))?;
        // Without line numbers, carets look like a part of the text, so only a long one gets them.
        let is_long = self.text.lines().count() > 3 || self.text.len() > columns;
        for (number, line) in (first_line..).zip(if self.text.is_empty() { "(nothing)" } else { self.text }.lines()) {
            let mark = self.mark.filter(|mark| mark.line == number && is_long);
            for row in rows(line, mark, ["    ", CONTINUED, "    "], columns) {
                writeln!(out, "{}", row.text)?;
            }
        }
        if self.extent.is_some_and(|extent| extent.has_more) {
            writeln!(out, "    {}", paint(FAINT, "(more lines follow)"))?;
        }
        Ok(())
    }

    fn numbered(&self, columns: usize) -> Vec<Cell> {
        let mut all = vec![Cell::new(FAINT, &format!("{}:", self.title))];
        let Some(extent) = self.extent.filter(|extent| !self.text.is_empty() || extent.has_more) else {
            all.push(Cell::new(FAINT, "  (nothing)"));
            return all;
        };
        let lines: Vec<_> = (extent.first_line..).zip(self.text.split('\n')).collect();
        let digits = lines.last().map_or(1, |(number, _)| number.to_string().len());
        let gutter = |number: &str| format!("  {number:>digits$} | ");
        all.extend((extent.first_line > 1).then(|| Cell::new(FAINT, "  (earlier lines left out)")));
        for (number, line) in lines {
            let (mark, blank) = (self.mark.filter(|mark| mark.line == number), gutter(""));
            all.extend(rows(line, mark, [&gutter(&number.to_string()), &blank, &blank], columns));
        }
        all.extend(extent.has_more.then(|| Cell::new(FAINT, "  (more lines follow)")));
        all
    }
}

/// A line in rows of at most `columns`, with carets below its mark. The margins are those of the first row, of the
/// further rows and of the carets.
fn rows(line: &str, mark: Option<Mark>, [first, further, below]: [&str; 3], columns: usize) -> Vec<Cell> {
    let offset = |characters| line.char_indices().nth(characters).map_or(line.len(), |(offset, _)| offset);
    let marked = mark.map(|mark| offset(mark.start)..offset(mark.start.saturating_add(mark.length)));
    let (mut rows, mut start) = (Vec::new(), 0);
    loop {
        let end = start + row_length(&line[start..], columns.saturating_sub(first.width()));
        let is_here = |marked: &Range<usize>| match marked.is_empty() {
            true => marked.start >= start && (marked.start < end || end == line.len()),
            false => marked.start < end && marked.end > start,
        };
        let here = marked.clone().filter(is_here).map(|marked| marked.start.max(start)..marked.end.min(end));
        let part = here.clone().unwrap_or(end..end);
        let (before, wrong, after) = (&line[start..part.start], &line[part.clone()], &line[part.end..end]);
        let margin = if start == 0 { first } else { further };
        rows.push(Cell::of_parts([(FAINT, margin), (PLAIN, before), (ERROR, wrong), (PLAIN, after)]));
        if here.is_some() {
            let carets = " ".repeat(before.width()) + &"^".repeat(wrong.width().max(1));
            rows.push(Cell::of_parts([(FAINT, below), (ERROR, &*carets)]));
        }
        if end == line.len() {
            return rows;
        }
        start = end;
    }
}

/// The bytes of the text that its first row takes. A row ends after a prompt if it can, or else after a space. The last
/// prompt may be the label of the answer, and stays with that.
fn row_length(text: &str, columns: usize) -> usize {
    let mut used = 0;
    let mut too_far = text.char_indices().skip_while(|(at, character)| {
        used += character.width().unwrap_or(0);
        used <= columns || *at == 0
    });
    let Some((limit, _)) = too_far.next() else { return text.len() };
    let mut prompts: Vec<_> = regex!(r"[:?>] ").find_iter(text).map(|found| found.end()).collect();
    let label = prompts.pop();
    let spaces = text[..limit].rmatch_indices(' ').map(|(at, _)| at + 1).filter(|&end| Some(end) != label);
    prompts.into_iter().rev().chain(spaces).find(|&end| end <= limit).unwrap_or(limit)
}

/// As many of the last panes as fit stand side by side, so that the answer and the output stay together.
pub fn write_numbered(panes: &[Pane], columns: usize, out: &mut dyn Write) -> io::Result<()> {
    let panes: Vec<_> = panes.iter().map(|pane| pane.numbered(columns.saturating_sub(INDENT.len()))).collect();
    let fits = |panes: &[Vec<Cell>]| {
        let width: usize = panes.iter().map(|pane| widest(pane) + GAP.len()).sum();
        columns >= WIDE_COLUMNS && INDENT.len() + width <= columns + GAP.len()
    };
    let (above, beside) = panes.split_at((0..panes.len()).find(|&first| fits(&panes[first..])).unwrap_or(panes.len()));
    above.chunks(1).chain([beside]).try_for_each(|panes| write_side_by_side(panes, out))
}

fn widest(pane: &[Cell]) -> usize {
    pane.iter().map(|row| row.width).max().unwrap_or(0)
}

fn write_side_by_side(panes: &[Vec<Cell>], out: &mut dyn Write) -> io::Result<()> {
    for row in 0..panes.iter().map(Vec::len).max().unwrap_or(0) {
        let mut line = INDENT.to_owned();
        for pane in panes {
            let (text, width) = pane.get(row).map_or(("", 0), |cell| (&cell.text, cell.width));
            line.extend([text, &" ".repeat(widest(pane) - width), GAP]);
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(line: &str, mark: Option<(usize, usize)>, columns: usize) -> String {
        let mark = mark.map(|(start, length)| Mark { line: 1, start, length });
        let rows: Vec<_> = rows(line, mark, ["", "+", ""], columns).into_iter().map(|row| row.text).collect();
        anstream::adapter::strip_str(&rows.join("|")).to_string()
    }

    #[test]
    fn a_line_breaks_after_a_prompt_and_keeps_a_label_with_its_value() {
        for (line, mark, columns, expected) in [
            ("Price: Paid: Change: -15", None, 22, "Price: Paid: |+Change: -15"),
            ("Your price? The change is 15", None, 20, "Your price? The |+change is 15"),
            ("the sum is: 15", None, 13, "the sum |+is: 15"),
            ("abcdefgh", Some((3, 3)), 4, "abcd|   ^|+efgh|^^"),
            ("벽벽벽", Some((3, 0)), 4, "벽벽|+벽|  ^"),
            ("", Some((0, 0)), 0, "|^"),
        ] {
            assert_eq!(shown(line, mark, columns), expected);
        }
    }
}
