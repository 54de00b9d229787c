//! CSV as spreadsheets save it in any country: in any encoding, and divided by commas, semicolons or tabs.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use csv::StringRecord;
use unicode_normalization::UnicodeNormalization;

use super::text;

/// The last of those that fit equally well is chosen.
const DELIMITERS: [u8; 4] = *b"|,;\t";
const MAX_ROWS: usize = 50_000;
/// The headings are sought among so many rows.
pub const MAX_TITLE_ROWS: usize = 20;
/// Added as a last line, this ends up inside a cell if a quote was left open.
const END_MARK: &str = "\0";

#[derive(Debug)]
pub struct Row {
    /// Where it starts, from 1.
    pub line: usize,
    /// As they are in the file.
    pub cells: StringRecord,
}

impl Row {
    /// The words of a cell, on one line. There are none past the end of the row.
    pub fn words(&self, column: usize) -> String {
        self.cells.get(column).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// A cell with its line breaks, and without blanks at the ends of its lines.
    pub fn lines(&self, column: usize) -> String {
        let cell = self.cells.get(column).unwrap_or_default().replace("\r\n", "\n");
        cell.trim().split(['\n', '\r']).map(str::trim_end).collect::<Vec<_>>().join("\n")
    }

    /// A name, an id or a number, as the spreadsheet shows it.
    pub fn text(&self, column: usize) -> String {
        let cell = self.words(column);
        // `="007"` and `'007` are how a spreadsheet is told to keep zeros.
        let plain = cell.strip_prefix("=\"").or(cell.strip_prefix('"')).and_then(|rest| rest.strip_suffix('"'));
        plain.filter(|inner| !inner.contains('"')).unwrap_or(cell.trim_start_matches(['=', '\''])).nfc().collect()
    }

    /// How many cells are filled.
    pub fn width(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }
}

#[derive(Debug)]
pub struct Sheet {
    /// Without the empty ones.
    pub rows: Vec<Row>,
    pub delimiter: u8,
    pub has_utf8_bom: bool,
    pub has_crlf: bool,
}

impl Sheet {
    /// Unless the file states its delimiter, that is the one whose rows get the greatest `fit`.
    pub fn read<Fit: Ord>(path: &Path, fit: impl Fn(&[Row]) -> Fit) -> Result<Self> {
        let shown = path.display();
        let bytes = text::read_small(path).map_err(|error| anyhow!("cannot read {shown}: {error}"))?;
        let source = text::decode(&bytes);
        ensure!(!source.contains('\0'), "{shown} is not text; save it as CSV");
        ensure!(
            source.split(['\n', '\r']).filter(|line| line.contains(char::is_alphanumeric)).nth(MAX_ROWS).is_none(),
            "{shown} has more than {MAX_ROWS} rows, which is the limit"
        );
        let stated = source.trim_start_matches('"').strip_prefix("sep=").and_then(|rest| rest.bytes().next());
        let source = format!("{source}\n{END_MARK}");
        let readings = stated.map_or(DELIMITERS.to_vec(), |delimiter| vec![delimiter]).into_iter().map(|delimiter| {
            let mut rows = rows(&source, delimiter);
            let last = rows.pop().expect("the end mark makes a row");
            rows.drain(..usize::from(stated.is_some()).min(rows.len()));
            (delimiter, rows, last)
        });
        let (delimiter, rows, last) = readings.max_by_key(|(_, rows, _)| fit(rows)).expect("there is a delimiter");
        ensure!(last.cells.as_slice() == END_MARK, "{shown}, line {}: a quote is never closed", last.line);
        let has_utf8_bom = bytes.starts_with("\u{feff}".as_bytes());
        Ok(Self { rows, delimiter, has_utf8_bom, has_crlf: source.contains("\r\n") })
    }

    /// Reads a sheet from its headings on, without any titles above them. `known` counts a row's known headings.
    pub fn read_from_headings(path: &Path, known: impl Fn(&Row) -> usize) -> Result<Self> {
        let header = |rows: &[Row]| header(rows, |index| Some(known(&rows[index])));
        let mut sheet = Self::read(path, |rows| header(rows).map(|(_, known)| known))?;
        sheet.rows.drain(..header(&sheet.rows).map_or(0, |(index, _)| index));
        Ok(sheet)
    }
}

fn rows(source: &str, delimiter: u8) -> Vec<Row> {
    let bytes = source.as_bytes();
    let ends_line = |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(bytes);
    let (mut line, mut counted) = (1, 0);
    // The reader's own line numbers are those of the blank lines and line ends before a row.
    let row = |cells: StringRecord| {
        let offset = cells.position().map_or(0, |place| place.byte() as usize);
        let start = offset + bytes[offset..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += (counted..start).filter(ends_line).count();
        counted = start;
        Row { line, cells }
    };
    let is_filled = |cells: &StringRecord| cells.as_slice().contains(|c: char| !c.is_whitespace() && !",;".contains(c));
    // Text that is in memory and may have rows of any length cannot fail to parse.
    reader.into_records().flatten().filter(is_filled).map(row).collect()
}

/// The place of the first row with the most `known` headings, and their number. A title may be one such word too.
pub fn header(rows: &[Row], known: impl Fn(usize) -> Option<usize>) -> Option<(usize, usize)> {
    let headers = (0..rows.len().min(MAX_TITLE_ROWS)).filter_map(|index| Some((index, known(index)?)));
    headers.rev().max_by_key(|&(_, known)| known)
}

/// Text for a cell. A leading apostrophe keeps a spreadsheet from taking it for a formula.
pub fn guarded(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}

/// A writer of CSV that Excel opens as it is meant. Without the mark, it would take the system's legacy encoding.
pub fn writer(out: &mut dyn Write) -> io::Result<csv::Writer<&mut dyn Write>> {
    out.write_all("\u{feff}".as_bytes())?;
    Ok(csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out))
}

/// A maximum as a course site writes it, with a thousand as `1,000.00` or `1.000,00`.
pub fn amount(cell: &str) -> Option<f64> {
    let plain = cell.rfind(['.', ',']).map(|at| cell[..at].replace(['.', ','], "") + &cell[at..]);
    number(&plain.as_deref().unwrap_or(cell).replace(' ', ""))
}

/// A number with a decimal point or comma. `1,000` and `7 5` could be read in two ways, and are not read.
pub fn number(cell: &str) -> Option<f64> {
    let is_unclear = cell.split_once(',').is_some_and(|(_, decimals)| decimals.len() == 3);
    let plain = cell.replace(',', ".").replace(['\u{2212}', '\u{2013}'], "-").replace("- ", "-").replace("+ ", "+");
    plain.trim().parse().ok().filter(|number: &f64| number.is_finite() && !is_unclear)
}
