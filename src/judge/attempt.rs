//! One program on one input, through all of its passes.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use rustix::time::{ClockId, clock_gettime};

use super::checking::{OUTPUT_LINES_SHOWN, Question, check_all};
use super::data::{Data, Defect, Output};
use super::inspection::{Inspection, Printed};
use super::run::{Contestant, Run, Runnable, run_fairly};
use super::session::Stop;
use super::tools::{Tools, solve};
use super::{encoding, failure, feed, leniency, stderr};
use crate::checker::{self, Ruling};
use crate::exec::{Ending, Execution, Shortage};
use crate::model::{
    Builtin, CaseResult, Detail, Excerpt, FindingKind, MAX_STDERR_BYTES, NO_OUTPUT_FILE, SkipReason, Tier, Verdict,
    milliseconds, show_size,
};

/// An AC that used this much of its time is flagged.
const NEAR_LIMIT: f64 = 0.8;
/// For a run that only seeks the cause of a TLE, so that a slow program does not cost twice.
const SHARE_OF_TIME_AFTER_TLE: u32 = 4;

/// How a pass ended.
enum Ended {
    /// Settled before any output is checked.
    Ruled(Ruling),
    /// With an interactor: its log, and its own ruling.
    WithOutput(Output, Option<Ruling>),
}

/// What runs showed besides their output.
#[derive(Default)]
struct Observed {
    cpu: Duration,
    wall: Duration,
    memory: u64,
    rerun: bool,
    busy_machine: bool,
    stderr: Option<String>,
    transcripts: Vec<String>,
    shortage: Option<Shortage>,
    needed_supervisor: bool,
    /// Of the last pass, if the program ended by itself.
    exited: Option<(Execution, Output)>,
    /// Of the last pass, if its author is to see it.
    printed: Printed,
}

impl Observed {
    /// Of the measurements of two passes, the higher stand.
    fn then(self, later: Self) -> Self {
        Self {
            cpu: self.cpu.max(later.cpu),
            wall: self.wall.max(later.wall),
            memory: self.memory.max(later.memory),
            rerun: self.rerun || later.rerun,
            transcripts: [self.transcripts, later.transcripts].concat(),
            shortage: later.shortage.or(self.shortage),
            needed_supervisor: self.needed_supervisor || later.needed_supervisor,
            ..later
        }
    }
}

pub fn attempt(tools: &Tools, contestant: &Contestant, question: &Question, stop: Stop) -> Result<CaseResult, Defect> {
    let (mut ruling, seen) = despite_sandbox(tools, contestant, question, stop)?;
    let is_failure = ruling.verdict.is_failure();
    let (mut accepted_with, mut wrong_exit_code) = (Vec::new(), None);
    if is_failure {
        if let (Runnable::Program(program), Some((execution, output))) = (&contestant.runnable, &seen.exited) {
            accepted_with = leniency::accepting(tools, question, output, &execution.stderr.text());
            wrong_exit_code = Some(output.exit_code).filter(|&code| !question.allows(code));
            // An exit code that the case allows may still be that of a crash.
            if ruling.rejects()
                && output.exit_code != 0
                && let Some((verdict, message)) =
                    failure::hidden_crash(&tools.builder, program, &contestant.limits, execution)?
            {
                ruling = Ruling::new(verdict, message);
            }
            // A program that gives up often says why.
            if ruling.verdict == Verdict::Re && !output.text.is_blank() && !tools.problem.is_dialogue() {
                ruling.actual = checker::preview(output.text.open()?, OUTPUT_LINES_SHOWN).ok();
            }
        }
        failure::rule_out_full_disk(&tools.builder, &contestant.limits)?;
        if let (Runnable::Program(program), Verdict::Wa | Verdict::Pe | Verdict::Pc) =
            (&contestant.runnable, ruling.verdict)
        {
            failure::rule_out_machine(program, seen.shortage.as_ref(), || ruling.message.clone())?;
            // A wrong guess garbles what the program prints beyond ASCII.
            if let Some(guess) = &program.encoding_guess
                && ruling.actual.as_ref().is_some_and(|shown| !shown.text.is_ascii())
            {
                ruling.reword(|message| format!("{message}; {guess}: if that is wrong, save it as UTF-8"));
            }
        }
        if let Runnable::Program(program) = &contestant.runnable
            && let Some(name) = &program.own_input
            && tools.problem.input_file.as_ref() != Some(name)
        {
            ruling.reword(|message| format!("{message}; it may have read its own {name} instead of its input"));
        }
        encoding::rule_out_utf16(tools.problem, "input", &question.input)?;
        let passes = |contestant: &Contestant, question| {
            all_passes(tools, contestant, question, stop).is_ok_and(|(ruling, _)| ruling.verdict == Verdict::Ac)
        };
        let cause = untidy_input(tools, contestant, question, ruling.verdict, passes);
        ruling.reword(|message| format!("{message}{cause}"));
    }
    let ((expected, expected_extent), (actual, actual_extent)) =
        (Excerpt::into_fields(ruling.expected.take()), Excerpt::into_fields(ruling.actual.take()));
    let stderr = if is_failure { seen.stderr } else { None };
    let transcript = (!seen.transcripts.is_empty()).then(|| seen.transcripts.join("\n---\n"));
    let mut detail = Detail {
        expected,
        expected_extent,
        actual,
        actual_extent,
        output_digest: ruling.output_digest.take(),
        student_message: ruling.student_message.take().filter(|_| is_failure),
        stderr,
        transcript,
        accepted_with,
        wrong_exit_code,
        ..Detail::default()
    };
    if tools.session.is_for_author() {
        Inspection { tools, contestant, question, printed: &seen.printed, stop }.add_to(&mut ruling, &mut detail);
    }
    Ok(CaseResult {
        name: question.case.name.clone(),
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

/// What the reference prints. Nothing checks that, so it must be above suspicion.
pub fn reference_output(tools: &Tools, reference: &Contestant, question: &Question) -> Result<Output, Defect> {
    let stop = || tools.session.stopped();
    let (ended, seen) = one_pass(tools, reference, &Question { is_supervised: true, ..question.clone() }, &stop)?;
    let ended = match ended {
        Ended::WithOutput(Output { exit_code, .. }, _) if !question.allows(exit_code) => {
            let wanted = question.exit_code.unwrap_or_default();
            Ended::Ruled(Ruling::new(Verdict::Wa, format!("exit code {exit_code}, but expected {wanted}")))
        }
        // Where any code is taken, an uncaught exception must not become the answer.
        Ended::WithOutput(Output { exit_code: code @ 1.., .. }, _)
            if question.exit_code.is_none()
                && seen.exited.as_ref().is_some_and(|(own, _)| failure::shows_crash(own)) =>
        {
            Ended::Ruled(Ruling::new(Verdict::Re, format!("exit code {code}")))
        }
        ended => ended,
    };
    match (ended, seen) {
        (Ended::WithOutput(..), Observed { shortage: Some(shortage), .. }) if shortage.is_evident => {
            Err(anyhow!("the reference's output is in doubt, as {shortage}").into())
        }
        (Ended::WithOutput(output, _), _) => Ok(output),
        (Ended::Ruled(Ruling { verdict, message, .. }), seen) => {
            let error = seen.stderr.as_deref().and_then(stderr::error_line);
            let stderr = error.map(|line| format!("; {line}")).unwrap_or_default();
            let passes = |reference: &Contestant, question| {
                matches!(one_pass(tools, reference, &question, &stop), Ok((Ended::WithOutput(..), _)))
            };
            let cause = untidy_input(tools, reference, question, verdict, passes);
            let is_meant =
                |(own, output): &(Execution, Output)| !question.allows(output.exit_code) && !failure::shows_crash(own);
            let advice = match seen.exited.as_ref().is_some_and(is_meant) {
                true => "; if that code is meant, set exit_code = \"reference\"",
                false => "",
            };
            let message = format!("the reference got {verdict}: {message}{stderr}{cause}{advice}");
            Err(Defect { verdict: Some(verdict), ..Defect::new(FindingKind::ReferenceFailed, message) })
        }
    }
}

/// In the `landlock` tier, a program that fails is run again under supervision, which tells if the tier is to blame.
fn despite_sandbox(
    tools: &Tools,
    contestant: &Contestant,
    question: &Question,
    stop: Stop,
) -> Result<(Ruling, Observed), Defect> {
    let (ruling, seen) = all_passes(tools, contestant, question.clone(), stop)?;
    if tools.session.executor.tier() != Tier::Landlock || !ruling.verdict.is_failure() {
        return Ok((ruling, seen));
    }
    let supervised = Question { is_supervised: true, ..question.clone() };
    let trial = on_trial(contestant, seen.cpu >= contestant.limits.time);
    match all_passes(tools, &trial, supervised.clone(), stop)?.1 {
        Observed { needed_supervisor: true, .. } => all_passes(tools, contestant, supervised, stop),
        Observed { shortage, .. } => Ok((ruling, Observed { shortage: seen.shortage.or(shortage), ..seen })),
    }
}

/// The contestant for a run that only seeks the cause of a failure.
fn on_trial(contestant: &Contestant, ran_out_of_time: bool) -> Contestant {
    let mut limits = contestant.limits;
    if ran_out_of_time {
        limits.time /= SHARE_OF_TIME_AFTER_TLE;
    }
    Contestant::without_reruns(contestant.runnable.clone(), limits)
}

fn all_passes(
    tools: &Tools,
    contestant: &Contestant,
    mut question: Question,
    stop: Stop,
) -> Result<(Ruling, Observed), Defect> {
    let (allowed, mut seen) = (tools.problem.further_passes + 1, Observed::default());
    for pass in 1..=allowed {
        let (ended, observed) = one_pass(tools, contestant, &question, stop)?;
        seen = seen.then(observed);
        let mut ruling = match ended {
            Ended::Ruled(ruling) => ruling,
            Ended::WithOutput(..) if tools.problem.lacks_answer(question.case) => {
                Ruling::new(Verdict::Skip, "no answer to compare with")
            }
            Ended::WithOutput(output, interactors) => match (check_all(tools, &question, &output)?, interactors) {
                (Ruling { verdict: Verdict::Ac, points: None, .. }, Some(interactors)) => interactors,
                (checked, _) => checked,
            },
        };
        let Some((input, feedback)) = ruling.next_pass.take() else {
            if allowed > 1 && ruling.verdict != Verdict::Ac {
                ruling.reword(|message| format!("pass {pass}: {message}"));
            }
            return Ok((ruling, seen));
        };
        (question.input, question.feedback) = (Data::Anonymous(input), feedback);
    }
    Err(anyhow!("the checker asks for pass {}, but the problem allows {allowed}", allowed + 1).into())
}

fn one_pass(
    tools: &Tools,
    contestant: &Contestant,
    question: &Question,
    stop: Stop,
) -> Result<(Ended, Observed), Defect> {
    let program = match &contestant.runnable {
        Runnable::Program(program) => program,
        Runnable::Builtin(builtin) => return builtin_pass(*builtin, &question.input),
    };
    let Run { execution, output, rerun, dialogue } = run_fairly(tools, contestant, program, question, stop)?;
    let said = program.stderr_of(&execution);
    let mut seen = Observed {
        cpu: execution.cpu,
        wall: execution.wall,
        memory: execution.peak_memory,
        rerun,
        busy_machine: false,
        stderr: stderr::excerpt(&said, stderr::LINES_SHOWN),
        transcripts: dialogue.iter().filter_map(|dialogue| dialogue.transcript.clone()).collect(),
        shortage: execution.shortage.clone(),
        needed_supervisor: execution.needed_supervisor,
        exited: None,
        printed: match tools.session.is_for_author() {
            true => Printed { output: output.clone(), stderr: said },
            false => Printed::default(),
        },
    };
    let interactors = match dialogue {
        Some(dialogue) if dialogue.is_decisive => return Ok((Ended::Ruled(dialogue.ruling?), seen)),
        dialogue => dialogue.map(|dialogue| dialogue.ruling),
    };
    let is_normal = question.is_normal(&execution.ending);
    let mut failure = failure::verdict(&tools.builder, program, &contestant.limits, &execution, is_normal)?;
    let stderr = if tools.problem.check_stderr { execution.stderr.whole() } else { Some(&[][..]) };
    if failure.is_none() && stderr.is_none() {
        failure = Some((Verdict::Ole, format!("printed more than {} on standard error", show_size(MAX_STDERR_BYTES))));
    }
    let output = match (output, &execution.ending, stderr) {
        (Some(text), &Ending::Exited(exit_code), Some(stderr)) if execution.cpu <= contestant.limits.time => {
            Some(Output { text, exit_code, stderr: Data::Bytes(stderr.into()) })
        }
        _ => None,
    };
    if let Some((verdict, mut message)) = failure {
        if let (Verdict::Re, Ending::Exited(_), Some(wanted @ 1..)) = (verdict, &execution.ending, question.exit_code) {
            message += &format!(", but expected {wanted}");
        }
        if interactors.is_some() && execution.ending == Ending::IdleLimit {
            message += "; a deadlock, in which each side waits for the other: flush the output after every line";
        }
        if verdict == Verdict::Tle && execution.on_busy_machine {
            seen.busy_machine = true;
            message += "; other work kept the machine busy, so this may not hold on a quiet one";
        }
        seen.exited = output.map(|output| (execution, output));
        return Ok((Ended::Ruled(Ruling::new(verdict, message)), seen));
    }
    seen.exited = output.clone().map(|output| (execution, output));
    let ended = match (output, interactors.transpose()?) {
        (_, Some(ruling)) if ruling.rejects() => Ended::Ruled(ruling),
        (Some(output), interactors) => Ended::WithOutput(output, interactors),
        (None, _) => {
            let name = tools.problem.output_file.as_deref().unwrap_or_default();
            Ended::Ruled(Ruling::new(Verdict::Wa, format!("{NO_OUTPUT_FILE} {name}")))
        }
    };
    Ok((ended, seen))
}

fn builtin_pass(builtin: Builtin, input: &Data) -> Result<(Ended, Observed), Defect> {
    let cpu_clock = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let (started, cpu_before) = (Instant::now(), cpu_clock());
    let output = solve(builtin, input)?;
    Ok((
        Ended::WithOutput(output.into(), None),
        Observed { cpu: cpu_clock() - cpu_before, wall: started.elapsed(), ..Observed::default() },
    ))
}

/// What to add to the message of a failure that goes away when the input is tidied. `passes` tries that.
fn untidy_input<'a>(
    tools: &Tools,
    contestant: &Contestant,
    question: &Question<'a>,
    verdict: Verdict,
    passes: impl FnOnce(&Contestant, Question<'a>) -> bool,
) -> String {
    if !tools.problem.is_dialogue()
        && matches!(contestant.runnable, Runnable::Program(_))
        && let Some((input, sentence)) = feed::tidied(tools.problem, &question.input)
        && passes(&on_trial(contestant, verdict == Verdict::Tle), Question { input, ..question.clone() })
    {
        return format!("; {sentence}");
    }
    String::new()
}
