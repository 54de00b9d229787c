//! Builds the problem's own programs, and runs its generators and validators.

use std::sync::Arc;

use anyhow::anyhow;

use super::{Data, Defect, Judge, failure, materials};
use crate::exec::{Ending, Execution, output_file};
use crate::files::digest::Digest;
use crate::files::tree;
use crate::language::{NotBuilt, Program};
use crate::model::{Case, FindingKind, Limits, MIB, Recipe, Source, Tool};

/// A checker's folder holds an input, an answer and an output.
const TOOL_SCRATCH_BYTES: u64 = 4096 * MIB;

impl Judge<'_> {
    pub(super) fn tool_limits(&self) -> Limits {
        self.problem.tool_limits.unwrap_or(Limits::TOOL)
    }

    pub(super) fn tool_digest(&self, tool: &Tool) -> Result<Digest, Defect> {
        match tool {
            Tool::Builtin(builtin) => Ok(Digest::of(builtin.name())),
            Tool::Program(source) => Ok(self.tool(source, "program")?.fingerprint),
        }
    }

    /// Built once, on first use.
    pub fn tool(&self, source: &Source, role: &str) -> Result<Arc<Program>, Defect> {
        let build = || {
            let source = Source {
                library: [&source.library[..], std::slice::from_ref(&self.problem.root)].concat(),
                ..source.clone()
            };
            let program = self.builder.bundle(&source).and_then(|bundle| self.builder.build(bundle));
            program.map(|program| Arc::new(program.with_scratch(TOOL_SCRATCH_BYTES))).map_err(|why| {
                match crate::language::missing_header(&why.to_string()) {
                    Some(header) => NotBuilt::Rejected(format!(
                        "it needs {header}; put that file at {}",
                        source.path.with_file_name(header).display()
                    )),
                    None => why,
                }
            })
        };
        let program = self.tools.get(source.clone(), build);
        program.map_err(|why| anyhow!("cannot build the {role} {}: {why}", source.path.display()).into())
    }

    fn run_tool(
        &self,
        source: &Source,
        role: &str,
        limits: &Limits,
        arguments: &[String],
        input: &Data,
    ) -> Result<(Execution, Data), Defect> {
        let program = self.tool(source, role)?;
        let output = output_file(0)?;
        let mut spec =
            program.spec(limits, self.session.crowding, self.feed(input)?.into(), Some(output.try_clone()?.into()));
        spec.launch.words.extend(arguments.iter().map(Into::into));
        let executor = &self.session.executor;
        let execution = executor.shared(|| executor.run(&program.view, spec, &|| self.session.stopped()))?;
        if !matches!(execution.ending, Ending::Exited(0 | 42)) {
            self.rule_out_machine_for_tool(&program, role, &execution)?;
        }
        Ok((execution, Data::Anonymous(output.into())))
    }

    /// Runs a generator now.
    pub fn generate(&self, recipe: &Recipe) -> Result<Data, Defect> {
        let failed = |why: String| anyhow!("the generator failed on {:?}: {why}", recipe.arguments.join(" "));
        match &recipe.generator {
            Tool::Builtin(builtin) => Ok(Data::Bytes(builtin.generate(&recipe.arguments).map_err(failed)?.into())),
            Tool::Program(source) => {
                match self.run_tool(source, "generator", &Limits::TOOL, &recipe.arguments, &Data::empty())? {
                    (execution, output) if execution.succeeded() => Ok(output),
                    (execution, _) => Err(failed(failure::last_words(&execution)).into()),
                }
            }
        }
    }

    /// Asks every validator, the built-in one included.
    pub fn validate(&self, case: &Case, input: &Data) -> Result<(), Defect> {
        if let Some(builtin) = self.problem.builtin() {
            materials::solve(builtin, input)?;
        }
        for validator in case.validators.as_deref().unwrap_or(&self.problem.validators) {
            let (execution, output) =
                self.run_tool(&validator.program, "validator", &self.tool_limits(), &validator.arguments, input)?;
            let name = tree::name_of(&validator.program.path);
            let words = match failure::stderr_end(&execution) {
                None if output.len() > 0 => format!("{} ({})", output.glimpse(), execution.ending),
                _ => failure::last_words(&execution),
            };
            match execution.ending {
                Ending::Exited(code) if validator.valid_codes.contains(&code) => {}
                // A failed assertion is how many validators refuse.
                Ending::Exited(_) | Ending::Signalled(libc::SIGABRT) => {
                    return Err(Defect {
                        kind: FindingKind::InvalidInput,
                        message: format!("{name} refuses it: {words}"),
                    });
                }
                _ => return Err(anyhow!("the validator {name} failed: {words}").into()),
            }
        }
        Ok(())
    }
}
