//! `--explain`: judgekit's own log, on standard error.

use std::sync::atomic::{AtomicBool, Ordering};

use log::{LevelFilter, Log, Metadata, Record};

use super::style::{self, FAINT, paint};
use super::workflow_commands::tell;
use crate::model::HIDDEN_CASE_LOG;

static MASKS_HIDDEN_CASES: AtomicBool = AtomicBool::new(false);

struct Explainer;

impl Log for Explainer {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
            && !(metadata.target() == HIDDEN_CASE_LOG && MASKS_HIDDEN_CASES.load(Ordering::Relaxed))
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

pub fn mask_hidden_cases(masks: bool) {
    MASKS_HIDDEN_CASES.store(masks, Ordering::Relaxed);
}
