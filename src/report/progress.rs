//! Progress and warnings on standard error.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::style::{self, FAINT, WARNING, paint};
use super::workflow_commands::tell;
use crate::judge::Event;

#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    /// The bar is drawn only on a terminal, and not among the lines of `--explain`.
    pub fn new(quiet: bool) -> Self {
        let is_hidden = quiet || log::log_enabled!(log::Level::Info);
        Self::drawn_on(if is_hidden { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() })
    }

    fn drawn_on(target: ProgressDrawTarget) -> Self {
        let look =
            ProgressStyle::with_template("[{bar:30}] {pos}/{len} {elapsed} {wide_msg}").expect("the template is valid");
        Self(ProgressBar::with_draw_target(Some(0), target).with_style(look.progress_chars("=> ")))
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Planned(steps) => {
                if self.0.is_finished() {
                    self.0.reset();
                }
                self.0.inc_length(steps as u64);
                if !self.0.is_hidden() {
                    self.0.enable_steady_tick(Duration::from_millis(100));
                }
            }
            Event::Advanced(steps) => self.0.inc(steps as u64),
            Event::Doing(what) => self.0.set_message(style::one_line(&what)),
            Event::Note(what) => self.0.suspend(|| tell(&paint(FAINT, &style::one_line(&what)))),
            Event::Warning(what) => {
                self.0.suspend(|| tell(&format!("{} {}", paint(WARNING, "warning:"), style::one_line(&what))));
            }
        }
    }

    /// Removes the bar until more steps are planned.
    pub fn clear(&self) {
        self.0.disable_steady_tick();
        self.0.finish_and_clear();
        self.0.set_length(0);
    }
}

#[cfg(test)]
mod tests {
    use indicatif::InMemoryTerm;

    use super::*;

    #[test]
    fn the_bar_leaves_nothing_behind_whatever_the_width_of_a_name() {
        for name in ["kim".into(), "이영희".into(), "이영희".repeat(9), "José ".repeat(30)] {
            let screen = InMemoryTerm::new(10, 80);
            let progress = Progress::drawn_on(ProgressDrawTarget::term_like(Box::new(screen.clone())));
            for event in [Event::Planned(3), Event::Doing(name), Event::Advanced(1)] {
                progress.show(event);
            }
            progress.0.force_draw();
            assert!(screen.contents().contains("1/3"));
            progress.clear();
            assert_eq!(screen.contents(), "");
        }
    }
}
