//! The answers that a case has besides its output, `X.rc` and `X.err`, as the reference would have them.

use std::fs;
use std::path::PathBuf;

use super::case::checking::{Expected, check_stderr};
use super::case_data::{stale_answer, stale_exit_code};
use super::data::{Data, Defect, Output};
use super::grading::Judge;
use crate::model::{Case, Comparison, Draft, ExitCodes, Finding, FindingKind};

/// A file that is missing or stale.
pub struct EndingFile {
    path: PathBuf,
    content: Data,
    /// The defect to report if the file is not rewritten.
    pub fault: Defect,
}

impl EndingFile {
    pub fn write(&self, judge: &Judge) -> Result<(), Defect> {
        // Other cases may share the file that a link leads to.
        if self.path.is_symlink() {
            fs::remove_file(&self.path)?;
        }
        self.content.save(&self.path, judge.problem)?;
        judge.note(Finding::new(FindingKind::Written, &self.path, self.content.glimpse()));
        Ok(())
    }
}

pub fn exit_code_file(code: i32) -> Data {
    Data::Bytes(format!("{code}\n").into_bytes().into())
}

/// The files that the problem's settings want of this output, by extension.
pub fn files(problem: &Draft, output: &Output) -> Vec<(&'static str, Data)> {
    let code = (problem.exit_codes == ExitCodes::Reference).then(|| ("rc", exit_code_file(output.exit_code)));
    code.into_iter().chain(problem.check_stderr.then(|| ("err", output.stderr.clone()))).collect()
}

pub fn has_written_answers(judge: &Judge, case: &Case) -> bool {
    judge.problem.checker_of(case).comparison().is_some_and(Comparison::has_written_answers)
}

pub fn left_alone(judge: &Judge, stale: Defect) -> Defect {
    let message =
        format!("{}; answers for the {} checker are left to you to mend", stale.message, judge.problem.checker);
    Defect { message, ..stale }
}

/// What differs between the case's files and the reference's output.
pub fn changes(judge: &Judge, case: &Case, new: &Output) -> Result<Vec<EndingFile>, Defect> {
    let mut changes = Vec::new();
    for (extension, content) in files(judge.problem, new) {
        let path = case.companion(extension);
        let fault = match (extension, case.exit_code, &case.stderr) {
            ("rc", Some(old), _) if old == new.exit_code => continue,
            ("rc", Some(old), _) => stale_exit_code(case, old, new.exit_code),
            ("err", _, Some(file)) => {
                let old = Data::case_file(file, judge.problem);
                let expected =
                    Expected { stderr: Some(old.clone()), ..Expected::new(case, Data::empty(), Data::empty()) };
                let Some(ruling) = check_stderr(&judge.tools, &expected, new)? else { continue };
                let stale = stale_answer(&old, &content, &ruling.message).about(path.clone());
                if has_written_answers(judge, case) {
                    return Err(left_alone(judge, stale));
                }
                stale
            }
            ("err", ..) if judge.data.ensure_output_can_be_answer(case).is_err() => continue,
            _ => {
                let message = format!("there is no such file; the reference gives {}", content.glimpse());
                Defect::new(FindingKind::MissingAnswer, message).about(path.clone())
            }
        };
        changes.push(EndingFile { path, content, fault });
    }
    Ok(changes)
}
