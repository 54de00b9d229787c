//! Finds out whether a test framework is installed.

use std::fs::File;
use std::io;
use std::sync::Arc;

use anyhow::Result;

use super::access::Access;
use crate::exec::{self, Caps, Ending, Launch, RunSpec, Spool};
use crate::files::memo::Memo;
use crate::files::text;
use crate::language::{Footprint, Framework, Installed, Languages, NotBuilt, Runtime, Toolchains};
use crate::model::{Limits, MIB};

/// The version of each framework that was asked for, or why it cannot be used.
#[derive(Default)]
pub struct Frameworks(Memo<&'static str, Result<String, NotBuilt>>);

/// What examining a framework needs.
pub struct Machine<'a> {
    pub runtime: Runtime<'a>,
    pub access: &'a Access<'a>,
    pub toolchains: &'a Toolchains<'a>,
    pub languages: &'a Languages,
}

impl Frameworks {
    pub fn version_of(&self, framework: &'static Framework, machine: Machine) -> Result<String, NotBuilt> {
        self.0.get(&framework.id, || machine.examine(framework))
    }
}

impl Machine<'_> {
    /// The probe runs contained, so that it finds only what a submission's build would.
    fn examine(&self, framework: &Framework) -> Result<String, NotBuilt> {
        let Some(id) = &framework.language else { return Ok(String::new()) };
        let language = self.languages.by_id(id)?;
        let missing = || NotBuilt::NoToolchain(format!("{} is not installed; {}", framework.name, framework.package));
        let mut tools = self.toolchains.of(language, "")?;
        // The probe calls each tool by its usual name, whatever it is called here.
        let calls = language.tools().into_iter().zip(&tools).filter(|(name, _)| !name.contains('/'));
        let call = |(name, tool): (&str, &Arc<Installed>)| {
            format!("{name}() {{ {} \"$@\"; }}\n", text::shell_word(&tool.program.to_string_lossy()))
        };
        let script = calls.map(call).collect::<String>() + &framework.probe;
        for name in &framework.needs {
            tools.push(self.toolchains.command(name, "").map_err(|_| missing())?);
        }
        let (footprint, shell) = (Footprint::of(&tools), self.toolchains.command("bash", "")?);
        let launch = Launch {
            words: vec![shell.program.clone().into(), "-c".into(), script.into()],
            environment: self.access.environment(&footprint, Some(language), None, &[]),
            ..Launch::default()
        };
        match self.output_of(launch, &footprint)? {
            (Ending::Exited(0), version) => Ok(text::printable(version.trim())),
            (Ending::Exited(_), _) => Err(missing()),
            (Ending::Cancelled, _) => Err(NotBuilt::Stopped),
            (ending, _) => Err(NotBuilt::Fault(format!("the search for {} failed: {ending}", framework.name))),
        }
    }

    fn output_of(&self, launch: Launch, footprint: &Footprint) -> Result<(Ending, String)> {
        let (output, caps) = (exec::output_file(0)?, Caps::new(&Limits::TOOL, self.runtime.crowding));
        let (stdin, stdout) = (File::open("/dev/null")?.into(), Some(output.try_clone()?.into()));
        let spec = RunSpec { launch, caps, stdin, stdout, packs: Vec::new(), files: Vec::new() };
        let execution = self.runtime.run(&Arc::new(self.access.view_of(footprint).build(16 * MIB)), spec)?;
        Ok((execution.ending, io::read_to_string(Spool::new(&output))?))
    }
}
