//! `listen`: says what came from the browser.

use super::arguments::Listen;
use super::exit::{Exit, Failure, OurFault};
use super::output;
use crate::files::text::{counted, shorten};
use crate::report::workflow_commands::tell;
use crate::workflow::listen::{Listener, Received};

pub fn run(arguments: &Listen) -> Result<Exit, Failure> {
    let listener = Listener::bind(arguments.port)?;
    let port = listener.port().our_fault()?;
    tell(&format!(
        "listening on port {port}; click Competitive Companion on a problem or a contest, or end with Ctrl-C"
    ));
    let mut exit = Exit::Fine;
    let show = |received: anyhow::Result<Received>| {
        let received = received.map_err(|error| Failure::from(error.context("a request was refused")));
        exit = received
            .and_then(|received| output::say(&line(&received)))
            .map_or_else(|failure| failure.complain(), |()| Exit::Fine);
    };
    listener.serve(arguments.once, show).our_fault()?;
    Ok(exit)
}

fn line(Received { title, folder, is_old, cases, is_interactive }: &Received) -> String {
    let (folder, cases) = (folder.display(), counted(*cases, "case"));
    let outcome = if *is_old {
        format!("{folder} has this problem already")
    } else if *is_interactive {
        format!("wrote {folder}; it is interactive, so its samples are no cases, and it needs an interactor")
    } else {
        format!("wrote {folder} with {cases}; write your program there, and run: judgekit test {folder}/FILE")
    };
    format!("{}: {outcome}", shorten(title, 60))
}
