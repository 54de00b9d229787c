//! `test --watch`: judges again whenever the solution or the problem changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use walkdir::WalkDir;

use super::arguments::Test;
use super::exit::{Exit, Failure};
use super::job::Job;
use crate::files::digest::{Digest, Key};
use crate::files::tree;
use crate::judge::{Event, Policy};
use crate::model::{Command, Verdict};
use crate::workflow;

/// Polling also sees editors that save by renaming, and network file systems.
const POLL: Duration = Duration::from_millis(150);

/// Changes when any file below `paths` does, apart from our own reports.
fn state(paths: &[PathBuf], reports: &[PathBuf]) -> Digest {
    let mut key = Key::new("watch");
    let is_report = |path: &Path| reports.iter().any(|report| report.file_name() == path.file_name());
    for path in paths {
        let walk = WalkDir::new(path).max_depth(tree::MAX_DEPTH).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| entry.depth() == 0 || !tree::is_litter(entry.file_name())).flatten();
        for entry in entries.filter(|entry| !entry.file_type().is_dir() && !is_report(entry.path())) {
            key.stamp(entry.path());
        }
    }
    key.finish()
}

pub fn run(job: &Job, arguments: &Test) -> Result<Exit, Failure> {
    let named = arguments.solution.cmd.iter().flat_map(|line| shlex::split(line).unwrap_or_default());
    let files = named.map(PathBuf::from).filter(|path| path.is_file());
    let paths: Vec<_> =
        arguments.solution.solution.iter().cloned().chain(files).chain([arguments.problem.clone()]).collect();
    let look = || state(&paths, &arguments.common.output.report);
    let mut failed: Vec<Arc<str>> = Vec::new();
    for round in 0.. {
        let judged = look();
        let policy = Policy { fail_fast: arguments.fail_fast, first: &failed, ..Policy::default() };
        let judge = || {
            let solution = arguments.solution.submission()?;
            let work = job.load(&arguments.problem, solution.as_ref())?;
            workflow::test::run(&job.session, &work, solution.as_ref(), policy)
        };
        match judge() {
            Ok(reports) => {
                let results: Vec<_> =
                    reports.iter().flat_map(|own| &own.submissions).flat_map(|own| &own.cases).collect();
                // After a compile error, the failures before it are still the ones to try first.
                if !results.is_empty() {
                    let failures = results.iter().filter(|case| !matches!(case.verdict, Verdict::Ac | Verdict::Skip));
                    failed = failures.map(|case| case.name.clone()).collect();
                }
                job.deliver(Command::Test, reports);
            }
            Err(error) if round == 0 => return Err(error.into()),
            Err(error) => _ = Failure::from(error).complain(),
        }
        job.session.tell(Event::Note("watching for changes; Ctrl-C ends it".into()));
        // Two looks in a row must agree, so that a file is not read while it is being saved.
        let mut last = judged;
        while !job.session.stopped() {
            std::thread::sleep(POLL);
            if std::mem::replace(&mut last, look()) == last && last != judged {
                break;
            }
        }
        if job.session.stopped() {
            break;
        }
    }
    Ok(Exit::Interrupted)
}
