//! `--explain`: judgekit's own log, on standard error.

use log::{LevelFilter, Log, Metadata, Record};

use super::style::{self, FAINT, paint};
use super::workflow_commands::tell;

struct Explainer;

impl Log for Explainer {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            tell(&format!("{} {}", paint(FAINT, "explain:"), style::one_line(&record.args().to_string())));
        }
    }

    fn flush(&self) {}
}

pub fn start() {
    let _ = log::set_logger(&Explainer);
    log::set_max_level(LevelFilter::Info);
}
