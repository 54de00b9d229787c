//! Results kept between runs, under a digest of everything that can change them.
//!
//! Each program has a log with a line for each case. Lines are appended as cases finish, so a killed run loses
//! nothing, and each carries a checksum, so a torn or damaged one is only a miss.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Data, Defect, Judge};
use crate::files::digest::{Digest, Key};
use crate::model::{Case, CaseResult, Limits, Tool, Verdict};

pub struct Log {
    path: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// Kept here, so that a program whose results are all stored need not be built to learn it.
    pub standard: Option<String>,
    pub result: CaseResult,
}

impl Log {
    /// By case digest.
    pub fn read(&self) -> HashMap<String, Record> {
        let record = |line: &[u8]| {
            let (checksum, rest) = str::from_utf8(line).ok()?.split_once(' ')?;
            let (case, json) = rest.split_once(' ').filter(|_| Digest::of(rest).to_string() == checksum)?;
            Some((case.to_owned(), serde_json::from_str(json).ok()?))
        };
        std::fs::read(&self.path).unwrap_or_default().split(|&byte| byte == b'\n').filter_map(record).collect()
    }

    /// Leaves out what the machine may have caused. A result that cannot be stored is only judged again next time.
    pub fn append(&self, case: Digest, record: &Record) {
        if matches!(record.result.verdict, Verdict::Je | Verdict::Skip) || record.result.busy_machine {
            return;
        }
        let Ok(json) = serde_json::to_string(record) else { return };
        let rest = format!("{case} {json}");
        let line = format!("\n{} {rest}", Digest::of(&rest));
        let _ = File::options()
            .append(true)
            .create(true)
            .open(&self.path)
            .and_then(|mut log| log.write_all(line.as_bytes()));
    }
}

impl Judge<'_> {
    pub(super) fn log_of(&self, program: Digest, limits: &Limits) -> Option<Log> {
        let mut key = Key::new("results");
        // Two builds of one version may judge differently, and so may two processors that share a cache.
        key.stamp(&std::env::current_exe().ok()?).add(&self.session.host().processor).add(program).setting(limits);
        // Messages for staff may name files that students must not hear of.
        key.setting(&self.builder.access.is_for_strangers);
        let path = self.session.cache.place("results", key.finish()).ok()?;
        if self.session.settings.fresh {
            let _ = std::fs::remove_file(&path);
        }
        Some(Log { path })
    }

    /// Everything about how a case is run and checked, apart from its input and answer.
    pub(super) fn conditions(&self, case: &Case) -> Result<Key, Defect> {
        let (problem, checker) = (self.problem, self.problem.checker_of(case));
        let mut key = Key::new("case");
        key.setting(&(checker, case.scale, &case.arguments, self.session.settings.transcript));
        key.setting(&(
            problem.raw_input,
            self.omits_final_newline(case),
            &problem.input_file,
            &problem.output_file,
            problem.further_passes,
            problem.tool_limits,
        ));
        for program in checker.programs() {
            key.add(self.tool(&program.source, "checker")?.fingerprint);
        }
        for (name, path) in &case.files {
            key.add(name).add(Data::File(path.clone()).digest()?);
        }
        Ok(key)
    }

    /// `None` for a case that cannot be judged.
    pub(super) fn case_digest(&self, index: usize) -> Option<Digest> {
        let (problem, materials) = (self.problem, self.materials(index).ok()?);
        let digest = || {
            let case = &problem.cases[index];
            let mut key = self.conditions(case).ok()?;
            key.add(materials.input.digest().ok()?).add(materials.answer.digest().ok()?);
            // The reference can turn a WA into a stale answer.
            if let Some(Tool::Program(reference)) = &problem.reference {
                key.setting(&self.tool(reference, "reference").ok().map(|program| program.fingerprint));
            }
            Some(key.finish())
        };
        *materials.digest.get_or_init(digest)
    }
}
