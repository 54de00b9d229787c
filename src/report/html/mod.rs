//! The HTML report: one file that holds the JSON report and the script that shows it.

mod data;
mod json;

use std::io::{self, BufWriter, Write};

use self::data::PageData;
use self::json::write_json;
use crate::model::Report;

const PAGE: &str = include_str!("page.html");
const STYLE: &str =
    concat!(include_str!("page.css"), include_str!("grid.css"), include_str!("detail.css"), include_str!("print.css"));
/// The parts share one scope, since modules cannot import each other within a single file.
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("script/text.js"),
    include_str!("script/address.js"),
    include_str!("script/rows.js"),
    include_str!("script/columns.js"),
    include_str!("script/maze.js"),
    include_str!("script/difference.js"),
    include_str!("script/syntax.js"),
    include_str!("script/source.js"),
    include_str!("script/detail.js"),
    include_str!("script/charts.js"),
    include_str!("script/grid.js"),
    include_str!("script/overview.js"),
    include_str!("script/doubts.js"),
    include_str!("script/sheet.js"),
    include_str!("script/main.js"),
);

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let nonce = nonce(report)?;
    let mut out = BufWriter::new(out);
    // Text and the names of slots alternate.
    for (index, piece) in PAGE.split("@@").enumerate() {
        match (index % 2, piece) {
            (1, "nonce") => out.write_all(nonce.as_bytes())?,
            (1, "style") => out.write_all(STYLE.as_bytes())?,
            (1, "script") => out.write_all(SCRIPT.as_bytes())?,
            (1, "report") => write_json(&PageData::of(report), &mut out)?,
            _ => out.write_all(piece.as_bytes())?,
        }
    }
    out.flush()
}

/// The Content-Security-Policy nonce: only scripts that carry it may run. It is the report's digest, which no text in
/// the report can hold, and which keeps the pages of equal reports equal.
fn nonce(report: &Report) -> io::Result<String> {
    let mut hasher = BufWriter::new(blake3::Hasher::new());
    serde_json::to_writer(&mut hasher, report)?;
    Ok(hasher.into_inner()?.finalize().to_hex()[..32].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{CaseResult, Code, Detail, ProblemReport, SourceText, SubmissionReport, Verdict};

    fn page_of(problem: ProblemReport) -> String {
        let empty = r#"{"version": 1, "judgekit": "1.0.0", "command": "grade", "sandbox": "namespaces",
            "host": {"name": "", "processor": ""}, "problems": []}"#;
        let report = Report { problems: vec![problem], ..serde_json::from_str(empty).unwrap() };
        let mut page = Vec::new();
        write(&report, &mut page).unwrap();
        String::from_utf8(page).unwrap()
    }

    #[test]
    fn any_text_comes_back_from_the_page_unchanged() {
        let name = "</script><!--<script>\\<\0\r\u{2028}@@script@@ 김철수";
        let page = page_of(ProblemReport { name: name.into(), ..ProblemReport::default() });
        let data = page.split_once(r#"id="report">"#).unwrap().1.split_once("</").unwrap().0;
        assert_eq!(serde_json::from_str::<Report>(data).unwrap().problems[0].name, name);
    }

    #[test]
    fn sources_give_way_to_keep_the_page_below_10_mib() {
        let text = "a<b\n".repeat(2600);
        let code =
            Code { digest: String::new(), bytes: text.len(), sources: vec![SourceText { name: "a".into(), text }] };
        let submissions = vec![SubmissionReport { code: Some(code), ..SubmissionReport::default() }; 500];
        let size = page_of(ProblemReport { submissions, ..ProblemReport::default() }).len();
        assert!((9 << 20..10 << 20).contains(&size), "{size}");
    }

    #[test]
    fn the_excerpts_of_later_failures_give_way_too() {
        let failure = |output: usize| {
            let detail = Detail { actual: Some(format!("{output:2000}")), ..Detail::default() };
            CaseResult { verdict: Verdict::Wa, detail: Some(detail.into()), ..CaseResult::default() }
        };
        let row = |student: usize| SubmissionReport {
            cases: (0..60).map(|case| failure(student * 100 + case)).collect(),
            ..SubmissionReport::default()
        };
        let page = page_of(ProblemReport { submissions: (0..100).map(row).collect(), ..ProblemReport::default() });
        assert!(page.len() < 10 << 20 && page.contains(r#""most_excerpts":20"#));
        assert!(page.contains(" 9919\"") && !page.contains(" 9920\""));
    }

    #[test]
    fn every_slot_is_filled_and_no_part_ends_its_element() {
        assert!(PAGE.split("@@").skip(1).step_by(2).all(|slot| ["nonce", "style", "script", "report"].contains(&slot)));
        assert!(!SCRIPT.contains("</") && !SCRIPT.contains("<!--") && !STYLE.contains("</"));
    }
}
