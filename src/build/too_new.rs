//! Programs that are newer than the toolchain. Their authors had a newer one, so the failure is this machine's.

use std::borrow::Cow;
use std::sync::Arc;

use regex::regex;

use crate::bundle::{Bundle, BundleFile, is_build_file};
use crate::files::tree;
use crate::language::{Features, Language, Languages, Pattern, Toolchains};

/// Tells such a program by its failure.
#[derive(Clone, Default)]
pub struct TooNew {
    /// The program's language, and those that it reads, as PyPy reads Python.
    family: Vec<Arc<Language>>,
    stated_standards: Vec<String>,
}

impl TooNew {
    pub fn of(bundle: &Bundle, languages: &Languages) -> Self {
        let Some(language) = bundle.kind.language() else { return Self::default() };
        let absorbed = language.absorbs.iter().filter_map(|id| languages.by_id(id).ok());
        let has_own_patterns = !language.newer.is_empty();
        let family = [language].into_iter().chain(absorbed.filter(|_| !has_own_patterns)).cloned().collect();
        let makefiles = bundle.files.iter().filter(|file| file.is_provided() && is_build_file(&file.name));
        let mut stated_standards = language.stated_standards();
        let option = regex!(r"\s--?(?:std=|release[ =]|source )([\w+.]+)|\s-(ansi)\b");
        let lines = bundle.lines.iter().map(|lines| lines.text());
        for text in makefiles.map(|file| file.text().into_owned()).chain(lines) {
            let text = text.replace("=-", " -");
            stated_standards.extend(option.captures_iter(&text).map(|found| found.extract::<1>().1[0].to_owned()));
        }
        Self { family, stated_standards }
    }

    fn allows(&self, features: &Features) -> bool {
        self.stated_standards.is_empty() || self.stated_standards.iter().any(|stated| standard_has(stated, features))
    }

    /// Whether the compiler would give the program another meaning than its author's, in the standard of `language`.
    pub fn is_misread(&self, bundle: &Bundle, language: &Language, toolchains: &Toolchains) -> bool {
        let is_used = |features: &&Features| {
            features.misread.is_some() && bundle.sources().any(|file| matches(&features.misread, &file.text()))
        };
        language.newer.iter().filter(|features| self.allows(features)).filter(is_used).any(|features| {
            !is_at_least(&toolchains.compiler_of(language).unwrap_or_default(), &features.since)
                || language.standard().is_some_and(|standard| !standard_has(&standard, features))
        })
    }

    /// The features that the problem allows, and that the toolchain may lack.
    fn lacking(&self, toolchains: &Toolchains) -> Vec<Cow<'_, Features>> {
        let installed = self.family.first().and_then(|language| toolchains.compiler_of(language)).unwrap_or_default();
        let dated = self.family.iter().flat_map(|language| &language.newer).map(Cow::Borrowed);
        let patterns = self.family.iter().filter_map(|language| language.newer_pattern.clone());
        let undated = patterns.map(|pattern| Cow::Owned(Features { error: Some(pattern), ..Features::default() }));
        dated
            .chain(undated)
            .filter(|features| self.allows(features) && !is_at_least(&installed, &features.since))
            .collect()
    }

    /// Where the program seems to need a newer compiler than the one that said `words`.
    pub fn place_of_error(&self, bundle: &Bundle, words: &str, toolchains: &Toolchains) -> Option<String> {
        let (place, text) = match first_error(bundle, words) {
            Some((file, _, _)) if file.is_provided() => return None,
            Some((file, number, error)) => (
                format!("{}, line {number}", file.own_name.display()),
                format!("{}\n{error}", file.text().lines().nth(number.checked_sub(1)?)?),
            ),
            None => (bundle.lead().own_name.display().to_string(), words.to_owned()),
        };
        let is_in_sources = |pattern: &Pattern| bundle.sources().any(|file| pattern.is_match(&file.text()));
        let is_used =
            |features: &Features| matches(&features.error, &text) && features.source.as_ref().is_none_or(is_in_sources);
        self.lacking(toolchains).iter().map(Cow::as_ref).any(is_used).then_some(place)
    }

    /// Whether a program crashed for want of a newer runtime. `entry` reads its source.
    pub fn explains_crash(&self, stderr: &str, toolchains: &Toolchains, entry: impl Fn() -> String) -> bool {
        // An interpreter compiles a module only when that is imported.
        let compiles_late =
            self.family.first().is_some_and(|language| language.base.as_ref().unwrap_or(language).is_interpreted());
        let is_used = |features: &Features| {
            (matches(&features.crash, stderr) || (compiles_late && matches(&features.error, stderr)))
                && features.source.as_ref().is_none_or(|source| source.is_match(&entry()))
        };
        !stderr.is_empty() && self.lacking(toolchains).iter().map(Cow::as_ref).any(is_used)
    }
}

fn matches(pattern: &Option<Pattern>, text: &str) -> bool {
    pattern.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

fn standard_has(standard: &str, features: &Features) -> bool {
    match &features.standards[..] {
        [] => is_at_least(standard, &features.since),
        ends => ends.iter().any(|end| standard.ends_with(end)),
    }
}

/// Whether `version`, as a tool prints it, is known to be that of `since` or a later one.
fn is_at_least(version: &str, since: &str) -> bool {
    let numbers = |text: &str| -> Option<Vec<u64>> {
        regex!(r"\d+(?:\.\d+)+|\d+$").find(text)?.as_str().split('.').map(|number| number.parse().ok()).collect()
    };
    let is_same_tool =
        since.rsplit_once(' ').is_none_or(|(tool, _)| version.split([' ', '-', '(']).any(|word| word == tool));
    is_same_tool && numbers(since).is_some_and(|since| numbers(version) >= Some(since))
}

/// What to say of a program that seems, at this place, to be too new.
pub fn message(place: &str, language: Option<&Arc<Language>>, toolchains: &Toolchains) -> String {
    let name = language.map_or("language", |language| &language.name);
    let compiler = language.and_then(|language| toolchains.compiler_of(language)).unwrap_or("this machine".into());
    format!("{place} seems to need a newer {name} than {compiler} knows; install one, or state an older standard")
}

/// The file and the line that a line of a compiler's output starts with, as in `a.c:3:` or `a.cs(3,`.
pub fn place_in<'a>(bundle: &'a Bundle, line: &str) -> Option<(&'a BundleFile, usize)> {
    line.match_indices([':', '(']).take(3).find_map(|(end, _)| {
        let number = line[end + 1..].split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()?;
        let name = tree::without_dot(line[..end].as_ref());
        Some((bundle.files.iter().find(|file| file.own_name.ends_with(name) && end > 0)?, number))
    })
}

/// The place of the first error in one of the program's files, and all that the compiler says before the next one.
fn first_error<'a>(bundle: &'a Bundle, words: &str) -> Option<(&'a BundleFile, usize, String)> {
    let place = |line: &str| place_in(bundle, line).filter(|_| line.contains("error"));
    let mut lines = words.lines().skip_while(|line| place(line).is_none());
    let first = lines.next()?;
    let (file, number) = place(first)?;
    let error: Vec<_> = [first].into_iter().chain(lines.take_while(|line| place(line).is_none())).collect();
    Some((file, number, error.join("\n")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_counts_only_for_the_tool_that_it_is_of() {
        for (version, since, expected) in [
            ("Python 3.11.7", "3.12", false),
            ("Python 3.12.0", "3.12", true),
            ("Python 3.9.16 (7.3.11+dfsg-2)", "3.11", false),
            ("javac 25", "21", true),
            ("javac 1.8.0_392", "21", false),
            ("go version go1.19.8 linux/amd64", "1.21", false),
            ("g++ (Debian 12.2.0-14) 12.2.0", "g++ 13", false),
            ("x86_64-linux-gnu-g++-15 (GCC) 15.2.0", "g++ 13", true),
            ("Debian clang++ version 14.0.6", "g++ 13", false),
            ("", "21", false),
            ("rustc 1.95.0", "", false),
        ] {
            assert_eq!(is_at_least(version, since), expected, "{version}");
        }
    }
}
