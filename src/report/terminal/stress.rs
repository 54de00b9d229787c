//! The text of `stress`: the smallest failing input, or that none was found.

use std::io::{self, Write};

use super::failure::{self, Reader};
use super::{cases, findings};
use crate::files::text::{counted, printable};
use crate::model::{ProblemReport, Verdict};
use crate::report::layout::Layout;
use crate::report::style;

pub fn write(problem: &ProblemReport, caveat: &str, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let Some(stress) = &problem.stress else { return Ok(()) };
    for submission in &problem.submissions {
        cases::write_warnings(submission, out)?;
        for case in problem.cases.iter().zip(&submission.cases) {
            failure::write(case, Reader::Author, layout.columns, out)?;
        }
        // The account of a JE has no input, but here nothing else tells which it was.
        if submission.verdict == Verdict::Je && stress.input.is_some() {
            failure::write_section("input", &stress.input, out)?;
            writeln!(out)?;
        }
        cases::write_hint(submission, layout.columns, out)?;
        findings::write(&problem.findings, layout, out)?;
        let distinct = stress.distinct.filter(|&distinct| distinct < stress.passed);
        let distinct = distinct.map(|count| format!("{count} distinct, ")).unwrap_or_default();
        let passed = format!("{} passed ({distinct}seed {})", counted(stress.passed as usize, "input"), stress.seed);
        let outcome = match (submission.verdict, stress.found_bytes, &stress.input) {
            (Verdict::Ac | Verdict::Skip, ..) if stress.compared_nothing => {
                format!("no crash found, and no output compared; {passed}")
            }
            (Verdict::Ac | Verdict::Skip, ..) => format!("no failure found; {passed}"),
            (_, Some(found), Some(input)) if (input.len() as u64) < found => {
                format!("found after {passed}, and shrunk from {found} to {} bytes", input.len())
            }
            (_, Some(_), _) => format!("found after {passed}"),
            _ => submission.message.clone(),
        };
        writeln!(out, "{}  {}{caveat}", style::verdict(submission.verdict), printable(&outcome))?;
    }
    Ok(())
}
