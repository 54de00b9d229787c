//! Excerpts of files in a terminal: plain, or with line numbers and side by side.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::model::{Extent, Mark};
use crate::report::style::{self, Cell, ERROR, FAINT, PLAIN, paint};

/// In a narrower terminal, one pane is below the other.
const WIDE_COLUMNS: usize = 100;
const INDENT: &str = "  ";
const GAP: &str = "    ";

pub struct Pane<'a> {
    pub title: &'a str,
    pub text: &'a str,
    pub extent: Option<Extent>,
    pub mark: Option<Mark>,
}

impl Pane<'_> {
    /// Writes the excerpt without line numbers, and says if lines are left out before or after it.
    pub fn write_plain(&self, out: &mut dyn Write) -> io::Result<()> {
        let first_line = self.extent.map(|extent| extent.first_line).filter(|&line| line > 1);
        let start = first_line.map(|line| format!(", from line {line}"));
        let title = format!("{}{}:", self.title, start.unwrap_or_default());
        writeln!(out, "  {}", paint(FAINT, &style::one_line(&title)))?;
        for line in if self.text.is_empty() { "(nothing)" } else { self.text }.lines() {
            writeln!(out, "    {}", style::one_line(line))?;
        }
        if self.extent.is_some_and(|extent| extent.has_more) {
            writeln!(out, "    {}", paint(FAINT, "(more lines follow)"))?;
        }
        Ok(())
    }

    fn numbered(&self) -> Vec<Cell> {
        let mut rows = vec![Cell::new(FAINT, &format!("{}:", self.title))];
        let Some(extent) = self.extent.filter(|extent| !self.text.is_empty() || extent.has_more) else {
            rows.push(Cell::new(FAINT, "  (nothing)"));
            return rows;
        };
        let lines: Vec<_> = (extent.first_line..).zip(self.text.split('\n')).collect();
        let digits = lines.last().map_or(1, |(number, _)| number.to_string().len());
        let gutter = |number: &str| format!("  {number:>digits$} | ");
        rows.extend((extent.first_line > 1).then(|| Cell::new(FAINT, "  (earlier lines left out)")));
        for (number, line) in lines {
            let mark = self.mark.filter(|mark| mark.line == number);
            let offset = |characters| line.char_indices().nth(characters).map_or(line.len(), |(offset, _)| offset);
            let (start, end) =
                mark.map_or((0, 0), |mark| (offset(mark.start), offset(mark.start.saturating_add(mark.length))));
            let (before, marked, after) = (&line[..start], &line[start..end], &line[end..]);
            let number = gutter(&number.to_string());
            rows.push(Cell::of_parts([(FAINT, &*number), (PLAIN, before), (ERROR, marked), (PLAIN, after)]));
            if mark.is_some() {
                let carets = " ".repeat(before.width()) + &"^".repeat(marked.width().max(1));
                rows.push(Cell::of_parts([(FAINT, &*gutter("")), (ERROR, &*carets)]));
            }
        }
        rows.extend(extent.has_more.then(|| Cell::new(FAINT, "  (more lines follow)")));
        rows
    }
}

/// As many of the last panes as fit stand side by side, so that the answer and the output stay together.
pub fn write_numbered(panes: &[Pane], columns: usize, out: &mut dyn Write) -> io::Result<()> {
    let panes: Vec<_> = panes.iter().map(Pane::numbered).collect();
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
