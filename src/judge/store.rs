//! Results kept between runs, under the fingerprint of everything that can change them.
//!
//! Each program has a log with a line for each case. Lines are appended as cases finish, so a killed run loses
//! nothing, and each carries a checksum, so a torn or damaged one is only a miss.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use log::info;

use super::case::checking::Expected;
use super::data::Data;
use super::fingerprint::{Aspect, Fingerprint};
use super::tools::Tools;
use crate::build::Program;
use crate::files::digest::{Digest, Key};
use crate::files::memo::Memo;
use crate::model::{CaseResult, Verdict};

const ASPECTS: [Aspect; 3] = [Aspect::Limits, Aspect::Running, Aspect::Checking];

pub struct Store<'a> {
    tools: Arc<Tools<'a>>,
    /// By case name: its fingerprint, and the stamps that its files had just before that was taken.
    cases: Memo<Arc<str>, Option<(Digest, Digest)>>,
}

/// The fingerprints of the program and of a case, the program's standard, its compiler's warnings, and the result.
type Record = (String, String, Option<String>, String, CaseResult);

/// The results of one program. A script also has the accepted ones of its copies under other names.
pub struct Log<'a> {
    store: &'a Store<'a>,
    path: PathBuf,
    program: String,
    /// The results, by the case's fingerprint.
    stored: HashMap<String, CaseResult>,
    /// The standard and the warnings are the build's, kept here so that the build need not be opened for them.
    pub standard: Option<String>,
    pub warnings: String,
}

impl<'a> Store<'a> {
    pub fn new(tools: Arc<Tools<'a>>) -> Self {
        Self { tools, cases: Memo::default() }
    }

    /// Opens a program's log for reading and appending.
    pub fn log_of(&'a self, name: &str, program: &Program) -> Option<Log<'a>> {
        let (session, parts) = (self.tools.session, self.parts(program.likeness.unwrap_or(program.fingerprint)));
        let path = session.cache.place("results", key_of(&parts)).ok()?;
        if session.options.fresh {
            info!("{name}: using no stored result, because of --fresh");
            let _ = fs::remove_file(&path);
        } else if !path.exists() {
            self.explain_miss(name, &parts);
        }
        let standard = program.language.as_ref().and_then(|language| language.standard());
        Some(Log { standard, warnings: program.warnings.clone(), ..self.read(path, program.fingerprint) })
    }

    /// Opens the log of a program that has not been opened itself, for reading only.
    pub fn existing_log(&'a self, program: Digest, likeness: Option<Digest>) -> Option<Log<'a>> {
        let session = self.tools.session;
        let log =
            self.read(session.cache.existing("results", key_of(&self.parts(likeness.unwrap_or(program)))), program);
        (!session.options.fresh && !log.is_empty()).then_some(log)
    }

    fn read(&'a self, path: PathBuf, program: Digest) -> Log<'a> {
        let program = program.to_string();
        let mut log =
            Log { store: self, stored: HashMap::new(), standard: None, warnings: String::new(), path, program };
        let lines = fs::read(&log.path).unwrap_or_default();
        for (program, case, standard, warnings, result) in lines.split(|&byte| byte == b'\n').filter_map(parse_record) {
            if program == log.program {
                (log.standard, log.warnings) = (standard, warnings);
                log.stored.insert(case, result);
            } else if result.verdict == Verdict::Ac {
                // A copy's failure is of no use, since it may show the name of that file.
                log.stored.entry(case).or_insert(result);
            }
        }
        log
    }

    /// What a program's results depend on besides the cases, as `--explain` calls it.
    fn parts(&self, program: Digest) -> [(&'static str, Digest); 5] {
        let session = self.tools.session;
        let aspect = |aspect| Fingerprint::local("results", &self.tools).problem(&[aspect]).key.finish();
        // Messages for staff may name files that students must not hear of.
        let audience = (self.tools.builder.access.rules.hides_host_paths, session.options.transcript);
        // Two builds of one version may judge differently, and so may two processors that share a cache.
        let mut judge = Key::new("judge");
        judge.stamp(&std::env::current_exe().unwrap_or_default()).add(&session.host().processor).setting(&audience);
        [
            ("the program, its headers, its toolchain or a granted file", program),
            ("the limits", aspect(Aspect::Limits)),
            ("the reference, the data files, or how programs get their input", aspect(Aspect::Running)),
            ("the checker", aspect(Aspect::Checking)),
            ("judgekit, its command or the processor", judge.finish()),
        ]
    }

    /// Names the parts that differ from the last time that this submission had no stored results.
    fn explain_miss(&self, name: &str, parts: &[(&str, Digest)]) -> Option<()> {
        let whose = Key::new("history").path(&self.tools.problem.root.canonicalize().ok()?).add(name).finish();
        let path = self.tools.session.cache.place("history", whose).ok()?;
        let before = fs::read_to_string(&path).unwrap_or_default();
        let changed: Vec<_> =
            parts.iter().filter(|(_, now)| !before.contains(&now.to_string())).map(|part| part.0).collect();
        match before.is_empty() || changed.is_empty() {
            true => info!("{name}: no result is stored"),
            false => info!("{name}: no stored result is used, as this has changed: {}", changed.join("; ")),
        }
        fs::write(path, parts.iter().map(|(_, now)| now.to_string()).collect::<String>()).ok()
    }

    fn fingerprint(&self, expected: &Expected) -> Option<(Digest, Digest)> {
        self.cases.get(expected.case.name.clone(), || {
            let stamps = stamps(expected);
            let data = (expected.input.digest().ok()?, expected.answer.digest().ok()?, expected.forbids_final_newline);
            let data = (data, expected.exit_code, expected.stderr.as_ref().map(Data::digest).transpose().ok()?);
            let key = Fingerprint::local("case", &self.tools).case(expected.case, &ASPECTS).value(&data).key.finish();
            Some((key, stamps))
        })
    }
}

fn parse_record(line: &[u8]) -> Option<Record> {
    let (checksum, json) = str::from_utf8(line).ok()?.split_once(' ')?;
    if Digest::of(json).to_string() == checksum { serde_json::from_str::<Record>(json).ok() } else { None }
}

fn key_of(parts: &[(&str, Digest)]) -> Digest {
    parts.iter().fold(&mut Key::new("results"), |key, (_, part)| key.add(part)).finish()
}

fn stamps(expected: &Expected) -> Digest {
    let mut key = Key::new("stamps");
    expected.files().for_each(|path| _ = key.inode_stamp(path));
    key.finish()
}

impl Log<'_> {
    pub fn is_empty(&self) -> bool {
        self.stored.is_empty()
    }

    pub fn find(&self, expected: &Expected) -> Option<CaseResult> {
        let result = self.stored.get(&self.store.fingerprint(expected)?.0.to_string())?;
        Some(CaseResult { name: expected.case.name.clone(), reused: true, ..result.clone() })
    }

    /// Judges a case, and stores the result if it can be trusted later. A failure to store only costs a later rerun.
    pub fn keep(
        &self,
        expected: &Expected,
        judge: impl FnOnce() -> CaseResult,
        was_stopped: impl Fn() -> bool,
    ) -> CaseResult {
        let before = self.store.fingerprint(expected);
        let result = judge();
        // A run that was stopped may have missed the rerun it deserved.
        let is_sure = !matches!(result.verdict, Verdict::Je | Verdict::Skip) && !result.busy_machine && !was_stopped();
        if let Some((case, stamps_before)) = before
            && is_sure
            && stamps_before == stamps(expected)
            && let Ok(json) =
                serde_json::to_string(&(&self.program, case.to_string(), &self.standard, &self.warnings, &result))
        {
            let log = File::options().append(true).create(true).open(&self.path);
            let _ = log.and_then(|mut log| log.write_all(format!("\n{} {json}", Digest::of(&json)).as_bytes()));
        } else {
            info!(
                target: expected.case.log(),
                "case {}: the result is not stored, as it is in doubt or its files changed",
                expected.case.name
            );
        }
        result
    }
}
