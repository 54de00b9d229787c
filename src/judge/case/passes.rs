//! One program on one input, through all of its passes.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use rustix::time::{ClockId, clock_gettime};

use super::checking::{Expected, check_all};
use super::run::{Contestant, Run, Runnable, Runner};
use crate::checker::Ruling;
use crate::exec::{Ending, Execution, Shortage};
use crate::judge::data::{Data, Defect, Output};
use crate::judge::session::Stop;
use crate::judge::tools::{Tools, solve};
use crate::judge::{failure, feed, stderr};
use crate::model::{Builtin, FindingKind, MAX_STDERR_BYTES, Tier, Verdict, show_size};

/// A run that only seeks the cause of a TLE has its time divided by this, so a slow program does not cost twice.
const SHARE_OF_TIME_AFTER_TLE: u32 = 4;
const ROUNDS_TO_BLAME_OVERLAY: usize = 3;

enum Ended {
    /// The verdict was settled before any output was checked.
    Ruled(Ruling),
    /// The output is still to be checked. With an interactor, this holds its log and its own ruling.
    WithOutput(Output, Option<Ruling>),
}

/// What a run printed, however it ended.
#[derive(Default)]
pub struct Streams {
    pub output: Option<Data>,
    pub stderr: String,
}

/// What runs showed besides their output.
#[derive(Default)]
pub struct Observed {
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    pub rerun: bool,
    pub busy_machine: bool,
    pub stderr: Option<String>,
    pub transcripts: Vec<String>,
    pub shortage: Option<Shortage>,
    pub needed_supervisor: bool,
    pub lacks_output_file: bool,
    /// The last pass's run and output, if the program ended by itself.
    pub exited: Option<(Execution, Output)>,
    /// What the last pass printed, if the program's author is to see it.
    pub printed: Streams,
}

impl Observed {
    /// Combines two passes, and keeps the higher of each measurement.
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

/// Runs the reference for its output. Nothing checks that output, so any doubt about the run is an error.
pub fn reference_output(tools: &Tools, reference: &Contestant, expected: &Expected) -> Result<Output, Defect> {
    let (stop, on_case) = (|| tools.session.stopped(), reference.on(tools, expected.case)?);
    let reference = on_case.as_ref().unwrap_or(reference);
    let (ended, seen) = one_pass(tools, reference, &Expected { is_supervised: true, ..expected.clone() }, &stop)?;
    let ended = match ended {
        Ended::WithOutput(Output { exit_code, .. }, _) if !expected.allows(exit_code) => {
            let wanted = expected.exit_code.unwrap_or_default();
            Ended::Ruled(Ruling::new(Verdict::Wa, format!("exit code {exit_code}, but expected {wanted}")))
        }
        // Where any code is taken, an uncaught exception must not become the answer.
        Ended::WithOutput(Output { exit_code: code @ 1.., .. }, _)
            if expected.exit_code.is_none()
                && seen.exited.as_ref().is_some_and(|(run, _)| failure::shows_crash(run)) =>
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
            let passes = |reference: &Contestant, expected| {
                matches!(one_pass(tools, reference, &expected, &stop), Ok((Ended::WithOutput(..), _)))
            };
            let cause = untidy_input(tools, reference, expected, verdict, passes);
            let is_meant =
                |(run, output): &(Execution, Output)| !expected.allows(output.exit_code) && !failure::shows_crash(run);
            let advice = match seen.exited.as_ref().is_some_and(is_meant) {
                true => "; if that code is meant, set exit_code = \"reference\"",
                false => "",
            };
            let message = format!("the reference got {verdict}: {message}{stderr}{cause}{advice}");
            Err(Defect { verdict: Some(verdict), ..Defect::new(FindingKind::ReferenceFailed, message) })
        }
    }
}

/// A program that fails is run again where the sandbox may be to blame: with copies of the files that an overlay showed
/// and, in the `landlock` tier, under supervision.
pub fn despite_sandbox(
    tools: &Tools,
    contestant: &Contestant,
    expected: &Expected,
    stop: Stop,
) -> Result<(Ruling, Observed), Defect> {
    if matches!(&contestant.runnable, Runnable::Program(program) if contestant.layers.suit(tools, program)) {
        return despite_overlay(tools, contestant, expected, stop);
    }
    let (ruling, seen) = all_passes(tools, contestant, expected.clone(), stop)?;
    if tools.session.executor.tier() != Tier::Landlock || !ruling.verdict.is_failure() {
        return Ok((ruling, seen));
    }
    let supervised = Expected { is_supervised: true, ..expected.clone() };
    let trial = on_trial(contestant, seen.cpu >= contestant.limits.time);
    match all_passes(tools, &trial, supervised.clone(), stop)?.1 {
        Observed { needed_supervisor: true, .. } => all_passes(tools, contestant, supervised, stop),
        Observed { shortage, .. } => Ok((ruling, Observed { shortage: seen.shortage.or(shortage), ..seen })),
    }
}

/// Runs the program on an overlay and, if it fails there, with copies of its files.
fn despite_overlay(
    tools: &Tools,
    contestant: &Contestant,
    expected: &Expected,
    stop: Stop,
) -> Result<(Ruling, Observed), Defect> {
    let run = |allows_overlay| all_passes(tools, contestant, Expected { allows_overlay, ..expected.clone() }, stop);
    let verdict = |outcome: &Result<(Ruling, Observed), Defect>| {
        outcome.as_ref().map_or(Verdict::Je, |(ruling, _)| ruling.verdict)
    };
    let passes = |allows_overlay| verdict(&run(allows_overlay)) == Verdict::Ac;
    let first = run(true);
    if matches!(verdict(&first), Verdict::Ac | Verdict::Skip) {
        return first;
    }
    contestant.layers.give_up();
    let with_copies = run(false);
    // A program that passes only by chance must not get a second try, so the difference has to show again.
    let is_by_chance = verdict(&with_copies) == Verdict::Ac
        && !matches!(verdict(&first), Verdict::Tle | Verdict::Je)
        && (0..ROUNDS_TO_BLAME_OVERLAY).any(|_| passes(true) || !passes(false));
    if is_by_chance { first } else { with_copies }
}

/// The contestant for a run that only seeks the cause of a failure.
fn on_trial(contestant: &Contestant, ran_out_of_time: bool) -> Contestant {
    let mut limits = contestant.limits;
    if ran_out_of_time {
        limits.time /= SHARE_OF_TIME_AFTER_TLE;
    }
    Contestant::without_reruns(contestant.runnable.clone(), limits)
}

pub fn all_passes(
    tools: &Tools,
    contestant: &Contestant,
    mut expected: Expected,
    stop: Stop,
) -> Result<(Ruling, Observed), Defect> {
    let (allowed, mut seen) = (tools.problem.further_passes + 1, Observed::default());
    for pass in 1..=allowed {
        let (ended, observed) = one_pass(tools, contestant, &expected, stop)?;
        seen = seen.then(observed);
        let mut ruling = match ended {
            Ended::Ruled(ruling) => ruling,
            Ended::WithOutput(..) if tools.problem.lacks_answer(expected.case) => {
                Ruling::new(Verdict::Skip, "no answer to compare with")
            }
            Ended::WithOutput(output, interactors) => match (check_all(tools, &expected, &output)?, interactors) {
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
        (expected.input, expected.feedback) = (Data::Anonymous(input), feedback);
    }
    Err(anyhow!("the checker asks for pass {}, but the problem allows {allowed}", allowed + 1).into())
}

fn one_pass(
    tools: &Tools,
    contestant: &Contestant,
    expected: &Expected,
    stop: Stop,
) -> Result<(Ended, Observed), Defect> {
    let program = match &contestant.runnable {
        Runnable::Program(program) => program,
        Runnable::Builtin(builtin) => return builtin_pass(*builtin, &expected.input),
        Runnable::Outputs(outputs) => {
            let ended = match outputs.of(tools.problem, expected.case)? {
                Ok(output) => Ended::WithOutput(output.into(), None),
                Err(ruling) => Ended::Ruled(*ruling),
            };
            return Ok((ended, Observed::default()));
        }
    };
    let runner = Runner { tools, contestant, program, expected, stop };
    let Run { execution, output, files, rerun, dialogue } = runner.run_fairly()?;
    let said = program.stderr_of(&execution);
    failure::rule_out_missing_command(expected.case, &said)?;
    let mut seen = Observed {
        cpu: execution.cpu,
        wall: execution.wall,
        memory: execution.peak_memory,
        rerun,
        stderr: stderr::excerpt(&said, stderr::LINES_SHOWN),
        transcripts: dialogue.iter().filter_map(|dialogue| dialogue.transcript.clone()).collect(),
        shortage: execution.shortage.clone(),
        needed_supervisor: execution.needed_supervisor,
        ..Observed::default()
    };
    if tools.session.is_for_author() {
        seen.printed = Streams { output: output.clone(), stderr: said };
    }
    let interactors = match dialogue {
        Some(dialogue) if dialogue.is_decisive => return Ok((Ended::Ruled(dialogue.ruling?), seen)),
        dialogue => dialogue.map(|dialogue| dialogue.ruling),
    };
    let is_normal = expected.is_normal(&execution.ending);
    let mut failure = failure::verdict(&tools.builder, program, &contestant.limits, &execution, is_normal)?;
    let stderr = if tools.problem.check_stderr { execution.stderr.whole() } else { Some(&[][..]) };
    if failure.is_none() && stderr.is_none() {
        failure = Some((Verdict::Ole, format!("printed more than {} on standard error", show_size(MAX_STDERR_BYTES))));
    }
    let output = match (output, &execution.ending, stderr) {
        (Some(text), &Ending::Exited(exit_code), Some(stderr)) if execution.cpu <= contestant.limits.time => {
            Some(Output { text, exit_code, stderr: Data::Bytes(stderr.into()), files })
        }
        _ => None,
    };
    if let Some((verdict, mut message)) = failure {
        if let (Verdict::Re, Ending::Exited(_), Some(wanted @ 1..)) = (verdict, &execution.ending, expected.exit_code) {
            message += &format!(", but expected {wanted}");
        }
        if interactors.is_some() && execution.ending == Ending::IdleLimit {
            if tools.problem.communication.is_unbuffered {
                let why = "the problem lets programs leave their output unflushed, which judgekit cannot do for them";
                return Err(anyhow!("{message}; {why}: flush the output after every line").into());
            }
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
            seen.lacks_output_file = true;
            Ended::Ruled(Ruling::new(Verdict::Wa, format!("it did not write the file {name}")))
        }
    };
    Ok((ended, seen))
}

fn builtin_pass(builtin: Builtin, input: &Data) -> Result<(Ended, Observed), Defect> {
    let cpu_clock = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let (started, cpu_before) = (Instant::now(), cpu_clock());
    let output = solve(builtin, input)?;
    let seen = Observed { cpu: cpu_clock() - cpu_before, wall: started.elapsed(), ..Observed::default() };
    Ok((Ended::WithOutput(output.into(), None), seen))
}

/// What to add to the message of a failure that goes away when the input is tidied. `passes` tries that.
pub fn untidy_input<'a>(
    tools: &Tools,
    contestant: &Contestant,
    expected: &Expected<'a>,
    verdict: Verdict,
    passes: impl FnOnce(&Contestant, Expected<'a>) -> bool,
) -> String {
    if !tools.problem.is_dialogue()
        && matches!(contestant.runnable, Runnable::Program(_))
        && let Some((input, sentence)) = feed::tidied(tools.problem, &expected.input)
        && passes(&on_trial(contestant, verdict == Verdict::Tle), Expected { input, ..expected.clone() })
    {
        return format!("; {sentence}");
    }
    String::new()
}
