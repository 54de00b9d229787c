//! Whether an answer lacks its final newline by accident, which the `exact` checker forgives, or by design.

use std::io::{self, Read};

use super::checking::{Question, Ruling};
use super::{Data, Defect, Event, Judge};
use crate::files::text;
use crate::model::{Case, Checker, Comparison, Verdict};

/// `None` if it is empty.
fn ends_in_newline(data: &Data) -> io::Result<Option<bool>> {
    let mut source = text::plain(data.open()?);
    let (mut buffer, mut last) = ([0; 16 << 10], None);
    while let length @ 1.. = source.read(&mut buffer)? {
        last = Some(buffer[length - 1]);
    }
    Ok(last.map(|byte| byte == b'\n'))
}

impl Judge<'_> {
    /// One answer without a final newline is an editor's doing. Several, and none with one, are the problem's format.
    pub(super) fn omits_final_newline(&self, case: &Case) -> bool {
        let in_every_answer = || {
            let cases = self.problem.every_case();
            let mut count = 0;
            for ends in cases.filter_map(|case| ends_in_newline(&Data::File(case.answer.clone())).ok()?) {
                if ends {
                    return false;
                }
                count += 1;
            }
            if count > 1 && self.problem.reference.is_none() {
                self.session.tell(Event::Note(
                    "no answer ends in a newline, so no output may; to allow one, add it to an answer, or use --checker lines"
                        .into(),
                ));
            }
            count > 1
        };
        *self.problem.checker_of(case) == Checker::Compare(Comparison::Exact)
            && *self.answers_omit_final_newline.get_or_init(in_every_answer)
    }

    /// For an output that is right otherwise.
    pub(super) fn refuse_final_newline(&self, question: Question, output: &Data) -> Result<Option<Ruling>, Defect> {
        let is_extra = self.omits_final_newline(question.case)
            && ends_in_newline(output)? == Some(true)
            && ends_in_newline(question.answer)? == Some(false);
        if !is_extra {
            return Ok(None);
        }
        // The answers may only have lost theirs, which a reference can tell.
        if self.problem.reference.is_some() {
            let Ok(current) = self.stored_reference_answer(question.case, question.input) else { return Ok(None) };
            if ends_in_newline(&current)? == Some(true) {
                return Ok(None);
            }
        }
        let message = "the output ends in a newline, but no answer of this problem does";
        Ok(Some(Ruling::plain(Verdict::Pe, message.into())))
    }
}
