//! A submission and an interactor, each contained on its own, talking through pipes.
//!
//! The submission's output closes only once its end has been timed, so what the interactor does about that comes
//! later. The read ends stay open throughout, so SIGPIPE never decides a verdict.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, Scope};
use std::time::Duration;

use super::checking::{Question, Ruling};
use super::run::{Run, Stop, view_with_room};
use super::{Data, Defect, Judge};
use crate::checker::convention::OUTPUT;
use crate::exec::Ending;
use crate::files::text;
use crate::language::Program;
use crate::model::{CheckerProgram, Limits};

/// A submission may crash on the interactor's last words, or on their end, before the interactor has had time to exit.
const TIME_TO_LEAVE: Duration = Duration::from_millis(250);
const MAX_TRANSCRIPT_BYTES: usize = 64 << 10;

pub(super) struct Dialogue {
    pub ruling: Result<Ruling, Defect>,
    /// The interactor rejected or failed before the submission ended, so how that ended means nothing.
    pub is_decisive: bool,
    pub interactor_cpu: Duration,
    pub transcript: Option<String>,
}

#[derive(Default)]
struct Transcript {
    text: Vec<u8>,
    last_mark: &'static str,
}

impl Transcript {
    fn record(&mut self, mark: &'static str, bytes: &[u8]) {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.text.len() >= MAX_TRANSCRIPT_BYTES {
                return;
            }
            let is_open = self.text.last().is_some_and(|&byte| byte != b'\n');
            if is_open && mark != self.last_mark {
                self.text.push(b'\n');
            }
            if !is_open || mark != self.last_mark {
                self.text.extend(mark.as_bytes());
            }
            self.text.extend(line);
            self.last_mark = mark;
        }
    }
}

/// A pipe whose traffic is recorded, if there is a transcript.
fn channel<'s>(
    scope: &'s Scope<'s, '_>,
    transcript: Option<&'s Mutex<Transcript>>,
    mark: &'static str,
) -> io::Result<(PipeReader, PipeWriter)> {
    let (mut tap, writer) = io::pipe()?;
    let Some(transcript) = transcript else { return Ok((tap, writer)) };
    let (reader, mut onward) = io::pipe()?;
    thread::Builder::new().spawn_scoped(scope, move || {
        let mut buffer = [0; 8 << 10];
        while let Ok(length @ 1..) = tap.read(&mut buffer) {
            transcript.lock().expect("no panic holds this lock").record(mark, &buffer[..length]);
            let _ = onward.write_all(&buffer[..length]);
        }
    })?;
    Ok((reader, writer))
}

pub(super) struct Interactor<'a> {
    pub checker: &'a CheckerProgram,
    pub program: Arc<Program>,
    /// Lets the submission wait for as long as the interactor may compute.
    pub is_slow: bool,
}

impl Judge<'_> {
    pub(super) fn converse(
        &self,
        program: &Program,
        limits: &Limits,
        interactor: &Interactor,
        question: Question,
        stop: Stop,
    ) -> Result<Run, Defect> {
        let executor = &self.session.executor;
        let transcript = self.session.settings.transcript.then(Mutex::default);
        let (interactor_decided, submission_failed) = (AtomicBool::new(false), AtomicBool::new(false));
        let mut run = thread::scope(|scope| -> Result<Run, Defect> {
            let (mut from_interactor, to_submission) = channel(scope, transcript.as_ref(), "< ")?;
            let (mut from_submission, to_interactor) = channel(scope, transcript.as_ref(), "> ")?;
            let (stdin, stdout) = (from_interactor.try_clone()?.into(), to_interactor.try_clone()?.into());
            let mut ours = self.submission_spec(program, limits, question.case, stdin, stdout)?;
            let our_view = view_with_room(program, &ours)?;
            let (stdin, stdout) = (from_submission.try_clone()?.into(), to_submission.into());
            let mut theirs = self.checker_spec(interactor.checker, &interactor.program, question, stdin, stdout)?;
            theirs.launch.collect.push(OUTPUT.into());
            theirs.launch.may_close_stdout = true;
            if interactor.is_slow {
                ours.caps.active += theirs.caps.cpu;
                ours.caps.clock += theirs.caps.clock;
            }
            theirs.caps.active = ours.caps.active + theirs.caps.cpu;
            theirs.caps.clock += ours.caps.clock;

            let (left, has_left) = mpsc::channel::<()>();
            let (interactor_decided, submission_failed) = (&interactor_decided, &submission_failed);
            let other_side = thread::Builder::new().spawn_scoped(scope, move || {
                let execution = executor
                    .run(&interactor.program.view, theirs, &|| stop() || submission_failed.load(Ordering::Relaxed));
                let outcome = execution.map(|mut execution| {
                    let (log, facts) =
                        (execution.take_file(OUTPUT), (execution.ended_at, execution.cpu, execution.ending.clone()));
                    (
                        log,
                        facts,
                        self.interpret(
                            interactor.checker,
                            &interactor.program,
                            "interactor",
                            question.case,
                            execution,
                            "",
                        ),
                    )
                });
                interactor_decided
                    .store(!matches!(&outcome, Ok((.., Ok(ruling))) if !ruling.rejects()), Ordering::Relaxed);
                drop(left);
                let _ = io::copy(&mut from_submission, &mut io::sink());
                outcome
            })?;
            let execution = executor.run(&our_view, ours, &|| stop() || interactor_decided.load(Ordering::Relaxed));
            let ending = execution.as_ref().map_or(Ending::Cancelled, |execution| execution.ending.clone());
            let crashed = matches!(ending, Ending::Exited(1..) | Ending::Signalled(_));
            let left_unprompted =
                crashed && has_left.recv_timeout(TIME_TO_LEAVE) == Err(mpsc::RecvTimeoutError::Disconnected);
            submission_failed.store(!matches!(ending, Ending::Exited(0) | Ending::IdleLimit), Ordering::Relaxed);
            drop(to_interactor);
            let _ = io::copy(&mut from_interactor, &mut io::sink());

            let (log, (ended_at, interactor_cpu, its_ending), ruling) =
                other_side.join().expect("it does not panic")?;
            let execution = execution?;
            // One that does not even leave when its input ends was the one that hung.
            let hung = ending == Ending::IdleLimit
                && matches!(its_ending, Ending::IdleLimit | Ending::CpuLimit | Ending::Starved);
            let is_first = ended_at <= execution.ended_at || left_unprompted || hung;
            let is_decisive = is_first && ruling.as_ref().map_or(true, Ruling::rejects);
            let output = log.map_or(Data::empty(), |log| Data::Anonymous(log.into()));
            let dialogue = Dialogue { ruling, is_decisive, interactor_cpu, transcript: None };
            Ok(Run { execution, output: Some(output), rerun: false, dialogue: Some(dialogue) })
        })?;
        if let (Some(dialogue), Some(transcript)) = (&mut run.dialogue, transcript) {
            let Transcript { text, .. } = transcript.into_inner().expect("no panic holds this lock");
            let rest = if text.len() >= MAX_TRANSCRIPT_BYTES { "\n..." } else { "" };
            dialogue.transcript = Some(text::printable(String::from_utf8_lossy(&text).trim_end()) + rest);
        }
        Ok(run)
    }
}
