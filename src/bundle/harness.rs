//! What a framework adds to a bundle: its commands, its scripts, and the files that tell those about the problem.

use std::path::Path;
use std::sync::Arc;

use super::file::{BundleFile, FileRole};
use crate::files::text;
use crate::language::{Framework, Language};
use crate::model::{BuildRules, Suite, TESTS};

/// The folder of the harness, among a program's files.
pub const FOLDER: &str = ".judgekit";
const RESULTS: &str = ".judgekit/results.xml";
const SYSTEM_JARS: &str = "/usr/share/java";

/// The file that a run of the tests leaves its results in.
pub fn results_file(suite: &Suite) -> &str {
    suite.results.as_deref().filter(|glob| !glob.contains(['*', '?', '['])).unwrap_or(RESULTS)
}

pub fn is_vendored(framework: &Framework, rules: &BuildRules) -> bool {
    let mut names = rules.provided.iter().map(|file| file.name.to_string_lossy());
    framework.vendored.as_ref().is_some_and(|pattern| names.any(|name| pattern.is_match(&name)))
}

pub fn file(name: &str, text: impl Into<Vec<u8>>) -> BundleFile {
    let name = Path::new(FOLDER).join(name);
    BundleFile { own_name: name.clone(), name, bytes: text.into(), role: FileRole::Provided, ..BundleFile::default() }
}

pub fn lines<'a>(name: &str, lines: impl Iterator<Item = &'a Path>) -> BundleFile {
    file(name, lines.map(|line| format!("{}\n", line.display())).collect::<String>())
}

pub fn files(framework: &Framework, rules: &BuildRules, suite: &Suite) -> Vec<BundleFile> {
    // By hand, a project that keeps its modules in `src` is installed, which puts that folder on the search path.
    let home = Some(Path::new("src")).filter(|home| suite.layout.iter().any(|name| name.starts_with(home)));
    let mut files = vec![
        lines("arguments", suite.arguments.iter().map(Path::new)),
        lines("homes", home.into_iter()),
        file("run", run_line(suite)),
    ];
    files.extend(rules.lines.iter().flat_map(|lines| &lines.build).map(|line| file("build", &**line)));
    files.extend(framework.scripts().map(|(name, text)| file(name, text)));
    files
}

fn run_line(suite: &Suite) -> String {
    let line = suite.run.as_deref().unwrap_or("./program").replace(TESTS, "\"$@\"");
    match suite.results.as_ref().filter(|glob| *glob != results_file(suite)) {
        Some(glob) => {
            let pattern = text::shell_word(&format!("./{}", glob.replace("**/", "*")));
            let each = format!("find . -path ./{FOLDER} -prune -o -path {pattern} -type f -exec");
            // Results of an earlier run may lie among the provided files.
            format!("{each} rm -f {{}} +\n(\n{line}\n)\nstatus=$?\n{each} cat {{}} + >{RESULTS}\nexit $status\n")
        }
        None => line + "\n",
    }
}

/// The language `stated`, which has the problem's flags, with the framework's commands in the place of its own.
pub fn language(framework: &Framework, rules: &BuildRules, stated: &Arc<Language>, has_sources: bool) -> Arc<Language> {
    let libraries = framework.libraries.iter().filter(|_| !is_vendored(framework, rules));
    let jars: String = libraries.map(|name| format!("{SYSTEM_JARS}/{name}.jar:")).collect();
    // These come first, since they work only with each other, and no student's class may stand in for one of theirs.
    let resources: String = framework.resources.iter().map(|folder| format!(":{{dir}}/{folder}")).collect();
    let with_jars = |word: &String| match word.contains("{jars}") {
        true => format!("{jars}{}", word.replace("{dir}", &format!("{{dir}}{resources}"))),
        false => word.clone(),
    };
    let expand = |words: &[String]| -> Vec<String> {
        let expanded = words.iter().flat_map(|word| match &**word {
            "{compile}" => &stated.compile[..],
            "{run}" => &stated.run,
            _ => std::slice::from_ref(word),
        });
        // Tests are built without the optimiser by hand too, which is several times quicker.
        let is_ours = |word: &&String| *word == "-O2" && !rules.flags.iter().any(|(_, words)| words.contains(word));
        expanded.filter(|word| !is_ours(word)).map(with_jars).collect()
    };
    let has_own_build = rules.lines.as_ref().is_some_and(|lines| lines.build.is_some());
    let compile = match has_own_build {
        true => vec!["bash".into(), format!("{FOLDER}/build")],
        false if stated.is_interpreted() && !has_sources => Vec::new(),
        false => expand(&framework.compile),
    };
    let mut environment = stated.environment.clone();
    // No submission's build may write where another's reads.
    environment.retain(|_, value| !value.contains("{shared}"));
    let needs = stated.tools().into_iter().map(str::to_owned).chain(framework.needs.clone()).collect();
    let is_direct = compile.first() == stated.compile.first();
    Arc::new(Language {
        compile,
        run: expand(&framework.run),
        needs,
        environment,
        search_path: stated.search_path.clone().or(framework.search_path.clone()),
        runtime_memory: stated.runtime_memory + framework.memory,
        compile_time: stated.compile_time.max(framework.compile_time),
        class_archive_sample: stated.class_archive_sample.clone().filter(|_| is_direct),
        out_of_memory_retry: Vec::new(),
        precompiled_header: None,
        probe: None,
        base: stated.base.clone().or_else(|| (!stated.run.is_empty()).then(|| stated.clone())),
        ..Language::clone(stated)
    })
}
