//! Descriptions of judgekit for other programs: schemas, completions and the manual page.

use clap::CommandFactory;
use clap_mangen::Man;

use super::arguments::{Arguments, Schema};
use super::exit::{Exit, Failure, OurFault};
use super::output;

fn print(text: &[u8]) -> Result<Exit, Failure> {
    output::print_bytes(text).map(|()| Exit::Fine)
}

pub fn schema(of: Schema) -> Result<Exit, Failure> {
    let schema = match of {
        Schema::Problem => schemars::schema_for!(crate::problem::Settings),
        Schema::Report => schemars::schema_for!(crate::model::Report),
    };
    print((serde_json::to_string_pretty(&schema).our_fault()? + "\n").as_bytes())
}

pub fn completions(shell: clap_complete::Shell) -> Result<Exit, Failure> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "judgekit", &mut script);
    print(&script)
}

/// Prints one manual page, with a section for each command.
pub fn manual() -> Result<Exit, Failure> {
    let mut command = Arguments::command().disable_help_subcommand(true);
    command.build();
    let (top, mut page) = (Man::new(command.clone()), Vec::new());
    let sections =
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_extra_section];
    sections.into_iter().try_for_each(|section| section(&top, &mut page)).our_fault()?;
    for verb in command.get_subcommands() {
        let (man, mut part) = (Man::new(verb.clone()), Vec::new());
        let sections = [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section];
        let examples = verb.get_after_help().map(|_| Man::render_extra_section as _);
        sections.into_iter().chain(examples).try_for_each(|section| section(&man, &mut part)).our_fault()?;
        let part = String::from_utf8_lossy(&part).replace(".SH DESCRIPTION\n", "").replace(".SH ", ".SS ");
        page.extend(format!(".SH \"JUDGEKIT {}\"\n{part}", verb.get_name().to_uppercase()).bytes());
    }
    print(String::from_utf8_lossy(&page).replace("EXTRA\n", "USE\n").as_bytes())
}
