//! `--explain`: judgekit's own log, on standard error.

use std::io::Write;

use log::{LevelFilter, Log, Metadata, Record};

use super::style::{self, FAINT, paint};

struct Explainer;

impl Log for Explainer {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let line = format!("{} {}\n", paint(FAINT, "explain:"), style::one_line(&record.args().to_string()));
            let _ = anstream::stderr().write_all(line.as_bytes());
        }
    }

    fn flush(&self) {}
}

pub fn start() {
    let _ = log::set_logger(&Explainer);
    log::set_max_level(LevelFilter::Info);
}
