//! A submission together with a problem's unit tests.

use std::path::Path;
use std::sync::Arc;

use super::claim::Claim;
use super::contents::{Bundle, Harness, Kind};
use super::file::{BundleFile, FileRole, reach, usage};
use super::leftovers::is_unit_test;
use super::sources::{SourceSet, compiled_of};
use super::{entry, harness, overlay, placing};
use crate::files::tree;
use crate::language::{Framework, Language, Languages, NotBuilt};
use crate::model::{ShellLines, Source, Suite};

/// `as_stated` gives a language the problem's flags.
pub fn assemble(
    source: &Source,
    suite: &Suite,
    Claim { mut files, guess, .. }: Claim,
    languages: &Languages,
    as_stated: impl Fn(Arc<Language>) -> Arc<Language>,
) -> Result<Bundle, NotBuilt> {
    let (rules, framework) = (&*source.rules, Framework::of(&suite.framework));
    let of_framework = framework.language.as_deref().map(|id| languages.by_id(id)).transpose()?;
    let rivals = placing::place(&mut files, &suite.layout);
    drop_tests_and_settings(&mut files, suite, framework);
    let lead = files[lead(&files, suite, of_framework)?].clone();
    let base = of_framework.or(lead.source_language()).cloned().unwrap_or_else(|| Language::of_scripts().into());
    for provided in &rules.provided {
        let file = BundleFile::read(&provided.path, &provided.name, FileRole::Provided, languages);
        let file = file.map_err(|why| NotBuilt::Fault(why.to_string()))?;
        // A linker or javac would find a second copy of the code, wherever it lies.
        let is_copy = |own: &BundleFile| {
            !own.is_provided() && own.name.file_name() == file.name.file_name() && !suite.layout.contains(&own.name)
        };
        files.retain(|own| !(base.is_linked() && file.is_code() && is_copy(own)));
        overlay::place(&mut files, file, Path::new(""), true);
    }
    for name in &suite.stubs {
        let stub = BundleFile { name: name.clone(), role: FileRole::Provided, ..BundleFile::default() };
        overlay::place(&mut files, stub, Path::new(""), true);
    }
    let lead = files.iter().position(|file| file.name == lead.name && !file.is_provided());
    let lead = lead.ok_or_else(|| NotBuilt::Rejected("it has only files that the problem provides itself".into()))?;

    let provided = files.iter().filter(|file| file.is_provided()).map(|file| &*file.name);
    let names = harness::lines("provided", provided);
    files.extend(harness::files(framework, rules, suite).into_iter().chain([names]));
    let fallbacks = mark_sources(&mut files, lead, suite, &base, languages);
    let language = harness::language(framework, rules, &as_stated(base), files.iter().any(|file| file.is_source));
    let build = rules.lines.as_ref().and_then(|lines| lines.build.clone());
    let (has_own_build, run) = (build.is_some(), suite.run.clone().unwrap_or_default());
    let is_self_contained = harness::is_vendored(framework, rules) || (has_own_build && framework.has_tests.is_some());
    let mut bundle = Bundle {
        kind: Kind::Code(language),
        class: framework.files.first().map(|name| tree::stem_of(name.as_ref())).unwrap_or_default(),
        lines: Some(ShellLines { build, run, appends_arguments: false }),
        harness: Some(Harness { framework, is_self_contained, shared: Vec::new() }),
        files,
        entry: lead,
        lead,
        fallbacks,
        rivals,
        guess,
        ..Bundle::default()
    };
    if let Some(has_tests) = framework.has_tests.as_ref().filter(|_| !has_own_build) {
        let support = shared_part(&bundle, &[], |file| !(file.is_source && has_tests.is_match(&file.text())));
        let tests = shared_part(&bundle, std::slice::from_ref(&support), |_| true);
        bundle.harness = Some(Harness { framework, is_self_contained, shared: vec![support, tests] });
    }
    Ok(bundle)
}

/// A student's own tests and settings change nothing, and neither do results that they hand in.
fn drop_tests_and_settings(files: &mut Vec<BundleFile>, suite: &Suite, framework: &Framework) {
    let results = suite.results.as_deref().and_then(|glob| glob::Pattern::new(glob).ok());
    let is_needed = |file: &BundleFile| file.role == FileRole::Named || suite.layout.contains(&file.name);
    let start = (0..files.len()).filter(|&index| is_needed(&files[index])).collect();
    let (used, mut indices) = (reach(&usage(files), start, |_| true), 0..);
    files.retain(|file| {
        let is_used = indices.next().is_some_and(|index| used.contains(&index));
        !(framework.is_settings(&file.name.to_string_lossy())
            || file.name.starts_with(harness::FOLDER)
            || results.as_ref().is_some_and(|glob| glob.matches_path(&file.name))
            || (!is_used && is_unit_test(file)))
    });
}

/// The index of the file that stands for the submission in reports.
fn lead(files: &[BundleFile], suite: &Suite, language: Option<&Arc<Language>>) -> Result<usize, NotBuilt> {
    let is_readable = |file: &BundleFile| match (language, &file.language) {
        (Some(language), Some(own)) => language.reads(own) || (language.has_headers() && own.has_headers()),
        (Some(_), None) => false,
        (None, _) => file.form.is_some() || suite.layout.contains(&file.name),
    };
    let merit = |file: &BundleFile| {
        (file.role == FileRole::Named, suite.layout.contains(&file.name), file.source_language().is_some())
    };
    let own =
        (0..files.len()).rev().filter(|&index| files[index].role != FileRole::Spare && is_readable(&files[index]));
    own.max_by_key(|&index| merit(&files[index])).ok_or_else(|| match language {
        Some(language) if files.iter().any(BundleFile::is_code) => {
            NotBuilt::Rejected(format!("the tests need {} code of the student's own, and there is none", language.name))
        }
        _ => entry::no_program(files),
    })
}

/// Marks what goes to the compiler, and returns the other sets to try if that does not build.
fn mark_sources(
    files: &mut [BundleFile],
    lead: usize,
    suite: &Suite,
    language: &Language,
    languages: &Languages,
) -> Vec<SourceSet> {
    let is_readable = |name: &Path| languages.of_file(name).is_some_and(|own| language.reads(own));
    if !language.is_linked() {
        // With several files, one that does not compile costs only the tests that use it.
        files[lead].is_source = suite.layout.iter().filter(|name| is_readable(name)).count() == 1
            && suite.layout.contains(&files[lead].name)
            && language.is_interpreted();
        return Vec::new();
    }
    files.iter_mut().for_each(|file| file.is_source = is_readable(&file.name));
    let is_wanted = |file: &BundleFile| file.is_provided() || suite.layout.contains(&file.name);
    let start = (0..files.len()).filter(|&index| index == lead || is_wanted(&files[index])).collect();
    let is_rival = |file: &BundleFile| {
        !is_wanted(file) && suite.layout.iter().any(|name| name.file_name() == file.name.file_name())
    };
    let needed = reach(&usage(files), start, |index| !is_rival(&files[index]));
    let is_discarded =
        |file: &BundleFile| file.is_leftover || file.is_copy || file.role == FileRole::Spare || is_rival(file);
    let usual = (0..files.len()).filter(|index| needed.contains(index) || !is_discarded(&files[*index])).collect();
    let [usual, needed] = [usual, needed].map(|set| compiled_of(&set, files, usize::MAX));
    files.iter_mut().enumerate().for_each(|(index, file)| file.is_source = usual.contains(&index));
    Vec::from_iter((needed != usual).then_some(needed))
}

/// The provided code that `is_kept`, as a bundle that is built once for a whole class on top of those `below`.
fn shared_part(bundle: &Bundle, below: &[Bundle], is_kept: impl Fn(&BundleFile) -> bool) -> Bundle {
    let code = || bundle.files.iter().filter(|file| file.is_provided() && !file.is_data_or_note() && is_kept(file));
    let (ours, theirs): (Vec<_>, Vec<_>) = code().partition(|file| file.name.starts_with(harness::FOLDER));
    let names = harness::lines("provided", theirs.iter().map(|file| &*file.name));
    let mut files: Vec<_> = theirs.into_iter().chain(ours).filter(|file| file.name != names.name).cloned().collect();
    files.extend([names, harness::file("is-shared", "")]);
    let harness = bundle.harness.clone().map(|harness| Harness { shared: below.to_vec(), ..harness });
    Bundle { kind: bundle.kind.clone(), lines: bundle.lines.clone(), harness, files, ..Bundle::default() }
}
