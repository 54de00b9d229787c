//! The result of one case: the ruling on its passes, with what explains a failure.

use std::collections::HashSet;

use super::case::checking::Expected;
use super::case::encoding;
use super::case::passes::{all_passes, despite_sandbox, untidy_input};
use super::case::run::{Contestant, Runnable};
use super::data::Defect;
use super::diagnose::inspection::Inspection;
use super::diagnose::leniency;
use super::failure;
use super::session::Stop;
use super::tools::Tools;
use crate::build::Program;
use crate::checker::Ruling;
use crate::model::{CaseResult, Detail, Excerpt, SkipReason, Verdict, milliseconds};

/// An AC that used this much of its time is flagged.
const NEAR_LIMIT: f64 = 0.8;

pub fn attempt(tools: &Tools, contestant: &Contestant, expected: &Expected, stop: Stop) -> Result<CaseResult, Defect> {
    let on_case = contestant.on(tools, expected.case)?;
    let contestant = on_case.as_ref().unwrap_or(contestant);
    let (mut ruling, seen) = despite_sandbox(tools, contestant, expected, stop)?;
    let is_failure = ruling.verdict.is_failure();
    let (mut accepted_with, mut wrong_exit_code) = (Vec::new(), None);
    if is_failure {
        if let (Runnable::Program(program), Some((execution, output))) = (&contestant.runnable, &seen.exited) {
            accepted_with = leniency::accepting(tools, expected, output, &execution.stderr.text());
            wrong_exit_code = Some(output.exit_code).filter(|&code| !expected.allows(code));
            // An exit code that the case allows may still be that of a crash.
            if ruling.rejects()
                && output.exit_code != 0
                && let Some((verdict, message)) =
                    failure::verdict(&tools.builder, program, &contestant.limits, execution, false)?
                && (verdict != Verdict::Re || failure::shows_crash(execution))
            {
                ruling = Ruling::new(verdict, message);
            }
            // A program that gives up, or ends with the wrong exit code, often says why.
            let shows_nothing = ruling.actual.is_none() && ruling.expected.is_none();
            if shows_nothing && !output.text.is_blank() && !tools.problem.is_dialogue() {
                ruling.actual = output.text.shown();
            }
        }
        failure::rule_out_full_disk(&tools.builder, &contestant.limits)?;
        if let Runnable::Program(program) = &contestant.runnable {
            if matches!(ruling.verdict, Verdict::Wa | Verdict::Pe | Verdict::Pc) {
                failure::rule_out_machine(program, seen.shortage.as_ref(), || ruling.message.clone())?;
                rule_out_garbled_source(program, &mut ruling)?;
            }
            if let Some(name) = program.own_input.as_ref().filter(|_| program.own_input != tools.problem.input_file) {
                ruling.reword(|message| format!("{message}; it may have read its own {name} instead of its input"));
            }
        }
        encoding::rule_out_utf16(tools.problem, "input", &expected.input)?;
        let passes = |contestant: &Contestant, expected| {
            all_passes(tools, contestant, expected, stop).is_ok_and(|(ruling, _)| ruling.verdict == Verdict::Ac)
        };
        let cause = untidy_input(tools, contestant, expected, ruling.verdict, passes);
        ruling.reword(|message| format!("{message}{cause}"));
    }
    if tools.problem.rewards_speed && matches!(ruling.verdict, Verdict::Ac | Verdict::Pc) {
        reward_speed(&mut ruling, seen.cpu.div_duration_f64(contestant.limits.time));
    }
    let mut detail = Detail {
        output_digest: ruling.output_digest.take(),
        student_message: ruling.student_message.take().filter(|_| is_failure),
        stderr: seen.stderr.filter(|_| is_failure),
        transcript: (!seen.transcripts.is_empty()).then(|| seen.transcripts.join("\n---\n")),
        accepted_with,
        wrong_exit_code,
        lacks_output_file: seen.lacks_output_file,
        ..Detail::default()
    };
    detail.show_expected(ruling.expected.take());
    detail.show_actual(ruling.actual.take());
    if tools.session.is_for_author() {
        Inspection { tools, contestant, expected, printed: &seen.printed, stop }.add_to(&mut ruling, &mut detail);
    }
    Ok(CaseResult {
        name: expected.case.name.clone(),
        verdict: ruling.verdict,
        skip_reason: (ruling.verdict == Verdict::Skip).then_some(SkipReason::NoAnswer),
        cpu_ms: milliseconds(seen.cpu),
        wall_ms: milliseconds(seen.wall),
        memory_kib: seen.memory >> 10,
        message: ruling.message,
        found_messages: ruling.found_messages,
        share: ruling.share,
        points: ruling.points,
        rerun: seen.rerun,
        near_limit: !is_failure && seen.cpu >= contestant.limits.time.mul_f64(NEAR_LIMIT),
        busy_machine: seen.busy_machine,
        detail: (detail != Detail::default()).then(|| detail.into()),
        ..CaseResult::default()
    })
}

/// Past half of the time limit, the percentage falls evenly to 1 at the limit, as in the Polish olympiad.
fn reward_speed(ruling: &mut Ruling, part_of_limit: f64) {
    if part_of_limit > 0.5 {
        let percent = 1.0 + ((ruling.share.unwrap_or(1.0) * 100.0 - 1.0) * (1.0 - part_of_limit) * 2.0).trunc();
        let message = format!("took over half of the time limit, which leaves {percent}% of the points");
        *ruling = Ruling { share: Some(percent / 100.0), ..Ruling::new(Verdict::Pc, message) };
    }
}

/// A wrong guess at a source's encoding garbles what the program prints beyond ASCII.
fn rule_out_garbled_source(program: &Program, ruling: &mut Ruling) -> anyhow::Result<()> {
    let beyond_ascii = |shown: &Option<Excerpt>| -> HashSet<char> {
        shown.iter().flat_map(|excerpt| excerpt.text.chars()).filter(|character| !character.is_ascii()).collect()
    };
    let (printed, wanted) = (beyond_ascii(&ruling.actual), beyond_ascii(&ruling.expected));
    let Some(guess) = program.encoding_guess.as_ref().filter(|_| !printed.is_empty()) else { return Ok(()) };
    let advice = format!("the source is not UTF-8, and was read as {}: if that is wrong, save it as UTF-8", guess.name);
    anyhow::ensure!(!(guess.is_weak && !wanted.is_empty() && printed.is_disjoint(&wanted)), "{advice}");
    ruling.reword(|message| format!("{message}; {advice}"));
    Ok(())
}
