//! What results depend on, by content. Stored results, stored answers and shards are all keyed from here.
//!
//! Every struct is taken apart without `..`, so a new field does not compile until it has been given an [`Aspect`].

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use super::tools::Tools;
use crate::files::digest::{Digest, Key};
use crate::language::NotBuilt;
use crate::model::{
    Case, Checker, CheckerProgram, Content, Draft, Recipe, RunContext, Source, Submission, Tool, Validator,
};

/// Each kind of stored thing depends on some of these.
#[derive(Clone, Copy, PartialEq)]
pub enum Aspect {
    /// Where inputs and answers come from.
    Data,
    Limits,
    /// How a program is started, and which program gives the answers.
    Running,
    /// How an output is judged.
    Checking,
    /// What changes a report, but no result of a case.
    Reporting,
    /// What only `check` asks of a problem.
    Validating,
}

pub struct Fingerprint<'a> {
    pub key: Key,
    tools: &'a Tools<'a>,
    is_portable: bool,
}

impl<'a> Fingerprint<'a> {
    /// For the cache: programs count as they are built here, with their toolchains and headers.
    pub fn local(purpose: &str, tools: &'a Tools<'a>) -> Self {
        Self { key: Key::new(purpose), tools, is_portable: false }
    }

    /// For shards: programs count by their files, and it is the same on every machine.
    pub fn portable(tools: &'a Tools<'a>) -> Self {
        Self { key: Key::new("shard"), tools, is_portable: true }
    }

    pub fn problem(&mut self, aspects: &[Aspect]) -> &mut Self {
        let Draft {
            // These say what the problem is called, where it lies and what loading it found.
            name: _,
            root: _,
            copy_of: _,
            archive: _,
            findings: _,
            suite_fault: _,
            is_timed_with_pypy: _,
            // Only an assignment uses this, and adds it itself.
            points: _,
            // These are added one by one.
            cases: _,
            labelled: _,
            // These are part of each program's fingerprint.
            rules: _,
            readable: _,
            // Only `stress` uses this, and it stores nothing.
            generator: _,
            // These count by the copy that programs get.
            files: _,
            hidden_files: _,
            hidden_by_stem: _,
            scoring,
            grader,
            rewards_speed,
            communication,
            output_only,
            adds_final_newline,
            limits,
            time_inference,
            allowances,
            checker,
            ignore_case,
            ignored_lines,
            exit_codes,
            check_stderr,
            scale,
            tool_limits,
            further_passes,
            input_file,
            output_file,
            missing_answers,
            reference,
            validators,
            builtin,
            encoding,
            raw_input,
            sought_messages,
        } = &**self.tools.problem;
        for aspect in aspects {
            match aspect {
                Aspect::Data => self.value(&(missing_answers, adds_final_newline)),
                Aspect::Limits => self.value(&(limits, allowances, tool_limits)),
                Aspect::Running => {
                    let files = self.tools.shared_files().ok().flatten().map(|(_, digest)| *digest);
                    self.value(&(input_file, output_file, encoding, raw_input, communication, output_only, files))
                        .tools(reference)
                }
                Aspect::Checking => self
                    .value(&(scale, further_passes, builtin, sought_messages, ignore_case, exit_codes, check_stderr))
                    .value(&(ignored_lines, rewards_speed))
                    .checker(checker),
                Aspect::Reporting => grader.iter().fold(self.value(scoring), Self::own_program),
                Aspect::Validating => self.value(time_inference).validators(validators),
            };
        }
        self
    }

    pub fn case(&mut self, case: &Case, aspects: &[Aspect]) -> &mut Self {
        let Case {
            name,
            input,
            // These show in the contents of its files.
            has_input: _,
            stem: _,
            recipe,
            answer,
            has_answer,
            misnamed_answer: _,
            sample,
            hidden,
            checker,
            scale,
            validators,
            arguments,
            files,
            exit_code,
            stderr,
            texts,
            is_stated,
            command,
            writes,
            time_limit,
            memory_limit,
            subtask,
            test,
        } = case;
        let contents = |path: &PathBuf| Digest::of_file(path).ok();
        let is_executable = |path: &PathBuf| path.metadata().is_ok_and(|file| file.mode() & 0o100 != 0);
        for aspect in aspects {
            match aspect {
                Aspect::Data => {
                    recipe.iter().for_each(|recipe| _ = self.recipe(recipe));
                    self.value(&(contents(input), contents(answer), texts))
                }
                Aspect::Limits => self.value(&(time_limit, memory_limit)),
                Aspect::Running => {
                    files.iter().for_each(|(name, path)| _ = self.value(&(name, contents(path), is_executable(path))));
                    let tools = self.tools;
                    if case.is_visible_and_generated() {
                        tools.problem.hidden_by_stem.iter().for_each(|name| _ = self.value(name));
                    }
                    let hidden_files =
                        (*hidden || case.is_visible_and_generated()).then(|| tools.hidden_files().ok()?);
                    let hidden_files = hidden_files.flatten().map(|(_, digest)| *digest);
                    let tests = test.as_ref().map(|test| (test, tools.tests_digest(*hidden)));
                    self.value(&(arguments, command, hidden_files, tests))
                }
                Aspect::Checking => {
                    checker.iter().for_each(|checker| _ = self.checker(checker));
                    writes.iter().for_each(|(name, path)| _ = self.value(&(name, contents(path))));
                    self.value(&(is_stated, case.lacks_output()));
                    self.value(&(scale, has_answer, exit_code, stderr.as_ref().map(contents)))
                }
                Aspect::Reporting => self.value(&(name, sample, hidden, subtask)),
                Aspect::Validating => self.validators(validators.as_deref().unwrap_or_default()),
            };
        }
        self
    }

    pub fn recipe(&mut self, recipe: &Recipe) -> &mut Self {
        let Recipe { generator, arguments, context, source, header, footer, prints_answer } = recipe;
        let contents = [source, header, footer].map(|path| path.as_ref().map(|path| Digest::of_file(path).ok()));
        self.value(&(arguments, contents, prints_answer)).context(context).tools(generator)
    }

    fn context(&mut self, RunContext { environment, files }: &RunContext) -> &mut Self {
        files.iter().for_each(|(name, path)| _ = self.value(&(name, Digest::of_file(path).ok())));
        self.value(environment)
    }

    pub fn submission(&mut self, submission: &Submission) -> &mut Self {
        let Submission { name, path: _, uploads: _, content, person, late, label, decisions, commit } = submission;
        // The words of a decision may name a path, which differs between machines.
        decisions.iter().for_each(|decision| _ = self.value(&decision.question));
        match content {
            Content::Tool(Tool::Program(source)) if self.tools.takes_for_outputs(source) => {
                let path = &source.path;
                self.value(&if path.is_dir() { Digest::of_tree(path) } else { Digest::of_file(path) }.ok())
            }
            Content::Tool(Tool::Program(source)) => self.bundle(&self.tools.problem.with_rules(source)),
            Content::Nothing(verdict, _) => self.value(verdict),
            other => self.value(other),
        };
        self.value(&(name, person, late, label, commit))
    }

    pub fn value(&mut self, value: &impl std::fmt::Debug) -> &mut Self {
        self.key.setting(value);
        self
    }

    fn checker(&mut self, checker: &Checker) -> &mut Self {
        for CheckerProgram { source, convention, is_convention_assumed: _, arguments } in checker.programs() {
            self.value(&(convention, arguments)).own_program(source);
        }
        match checker {
            Checker::Compare(comparison) => self.value(comparison),
            Checker::Programs(_) | Checker::Interactive { .. } => self.value(&checker.to_string()),
        }
    }

    fn validators(&mut self, validators: &[Validator]) -> &mut Self {
        for Validator { program, arguments, valid_codes, context, input_file } in validators {
            self.value(&(arguments, valid_codes, input_file)).context(context).tools([program]);
        }
        self
    }

    fn tools<'t>(&mut self, tools: impl IntoIterator<Item = &'t Tool>) -> &mut Self {
        for tool in tools {
            match tool {
                Tool::Builtin(builtin) => self.value(builtin),
                Tool::Program(source) => self.own_program(source),
            };
        }
        self
    }

    fn own_program(&mut self, source: &Source) -> &mut Self {
        match self.is_portable {
            true => self.value(&self.tools.bundle_fingerprint(source)),
            false => self.value(&self.tools.program(source, "program").ok().map(|program| program.fingerprint)),
        }
    }

    fn bundle(&mut self, source: &Source) -> &mut Self {
        // The reason for a failure may name a path, which differs between machines.
        let is_authors_fault = |why| matches!(why, NotBuilt::Rejected(_) | NotBuilt::LeftOut { .. });
        self.value(&self.tools.builder.bundle(source).map(|bundle| bundle.fingerprint()).map_err(is_authors_fault))
    }
}
