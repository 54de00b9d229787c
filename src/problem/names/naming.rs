//! What a path says about a file: whether it is an input, and where its answer may be. No I/O.

const ANSWER_EXTENSIONS: [&str; 8] = ["out", "ans", "sol", "a", "output", "ok", "exp", "expected"];
/// A folder of inputs, and those that may hold their answers.
const FOLDERS: [(&str, &[&str]); 3] = [
    ("in", &["out", "ans"]),
    ("input", &["output", "ans", "answer", "expected"]),
    ("inputs", &["outputs", "answers", "expected"]),
];
/// Folders whose names say that they hold cases, but not whose.
pub const GENERIC_FOLDERS: [&str; 5] = ["cases", "tests", "test", "testcases", "data"];
pub const SAMPLE_FOLDERS: [&str; 4] = ["sample", "samples", "example", "examples"];
const NOT_DATA: &[&str] = &[
    "pyc", "class", "jar", "bat", "exe", "o", "so", "md", "rst", "tex", "pdf", "html", "css", "toml", "yaml", "yml",
    "zip", "gz", "png", "jpg", "svg", "log", "bak", "orig", "cmake", "pc",
];
const BUILD_TEMPLATES: [&str; 6] = ["makefile", "configure", "manifest", "requirements", "doxyfile", "cmakelists.txt"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InputName {
    /// `1.in`, `t.in.txt`, `t.in.1`
    Extension,
    /// `input1.txt`, `input.1`, `in1`, `I.1`
    Prefix,
    /// `in/1.txt`
    Folder,
    /// `01`, beside `01.a`
    Number,
    /// `input.txt`, which is as often somebody's scratch file
    Lone,
    /// `test_in_1.txt`, or `first` beside `first.a`: a case only if the answer is there
    NeedsAnswer,
}

impl InputName {
    /// Whether a file named so is an input even when nothing else suggests it.
    pub fn is_certain(self) -> bool {
        matches!(self, Self::Extension | Self::Prefix | Self::Folder)
    }
}

/// A way of naming answers: their separate folder, if any, and the word that marks them, such as `out`.
pub type Style = (&'static str, &'static str);

pub struct Input {
    pub name: String,
    pub naming: InputName,
    /// The possible paths of the answer, the likeliest first.
    pub answers: Vec<(Style, String)>,
}

/// The folder with its last slash, and the file name.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

fn is_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn extension(file: &str) -> &str {
    file.rsplit_once('.').map_or("", |(_, extension)| extension)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the file is a build product, a document or a build system's template.
pub fn is_stray(path: &str) -> bool {
    let file = split(path).1;
    let is_template =
        |stem| is_any(stem, &BUILD_TEMPLATES) || is_any(extension(stem), &["h", "hpp", "cmake", "pc", "sh", "py"]);
    is_any(extension(file), NOT_DATA)
        || is_any(file.strip_suffix(".txt").unwrap_or(file), &["readme", "license", "makefile"])
        || file.strip_suffix(".in").is_some_and(is_template)
        || (file.starts_with("lib") && file.ends_with(".a"))
}

/// Splits `file` at the last whole word that is one of `words`: the text before, the word, and the text after.
fn around_word<'a>(file: &'a str, words: &[&str]) -> Option<(&'a str, &'a str, &'a str)> {
    let mut rest = file;
    while !rest.is_empty() {
        let through_word = rest.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
        rest = through_word.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let word = &through_word[rest.len()..];
        if is_any(word, words) {
            return Some((rest, word, &file[through_word.len()..]));
        }
    }
    None
}

fn in_case_of(model: &str, word: &str) -> String {
    match model.bytes().filter(u8::is_ascii_uppercase).count() {
        0 => word.to_owned(),
        1 if model.len() > 1 => word[..1].to_ascii_uppercase() + &word[1..],
        _ => word.to_ascii_uppercase(),
    }
}

fn without_text_extension(file: &str) -> &str {
    file.rsplit_once('.').filter(|(_, extension)| is_any(extension, &["txt", "dat"])).map_or(file, |(stem, _)| stem)
}

/// Reads a file name alone; the name and answers that it returns lack the folder.
fn input_by_file_name(file: &str) -> Option<Input> {
    if let Some((letter @ ("I" | "i"), number)) = file.split_once('.').filter(|(_, number)| is_number(number)) {
        let answers = vec![(("", "o"), format!("{}.{number}", in_case_of(letter, "o")))];
        return Some(Input { name: file.to_owned(), naming: InputName::Prefix, answers });
    }
    let Some((before, word, after)) = around_word(file, &["in", "input", "inp"]) else {
        let naming = if is_number(file) { InputName::Number } else { InputName::NeedsAnswer };
        let answers = vec![(("", "a"), format!("{file}.a"))];
        return (!file.contains('.')).then(|| Input { name: file.to_owned(), naming, answers });
    };
    let rest = without_text_extension(after);
    let is_numbered = rest.trim_start_matches(['.', '_', '-']).starts_with(|c: char| c.is_ascii_digit());
    let plain_name = without_text_extension(file).to_owned();
    let (naming, name) = match before.strip_suffix('.') {
        Some(stem) if rest.is_empty() || is_numbered => (InputName::Extension, format!("{stem}{rest}")),
        _ if !before.is_empty() => (InputName::NeedsAnswer, plain_name),
        _ if rest.is_empty() => (InputName::Lone, plain_name),
        _ if is_numbered || (word.len() == "input".len() && rest.starts_with('.')) => (InputName::Prefix, plain_name),
        _ if word.len() == "input".len() => (InputName::Lone, plain_name),
        _ => (InputName::NeedsAnswer, plain_name),
    };
    let words: &[&str] = match (word.len() == "input".len(), naming) {
        (true, _) => &["output", "answer", "expected", "out", "ans"],
        (false, InputName::Extension) => &ANSWER_EXTENSIONS,
        (false, _) => &["out", "ans", "exp", "expected"],
    };
    let mut answers = Vec::new();
    for &answer in words {
        let spelled = in_case_of(word, answer);
        let other = if spelled == answer { answer.to_ascii_uppercase() } else { answer.to_owned() };
        answers.extend([spelled, other].map(|spelled| (("", answer), [before, &spelled, after].concat())));
    }
    if !file.contains('.') {
        answers.push((("", "a"), format!("{file}.a")));
    }
    Some(Input { name, naming, answers })
}

/// Whether the folder's name says that it holds only inputs or only answers, like `in` and `output`.
pub fn is_folder_apart(name: &str) -> bool {
    FOLDERS.iter().any(|(inputs, answers)| name.eq_ignore_ascii_case(inputs) || is_any(name, answers))
}

/// Returns the possible answer folders: `folder` with its last part like `in` replaced by one like `out`.
pub fn answer_folders(folder: &str) -> Vec<(&'static str, String)> {
    let parts: Vec<&str> = folder.split('/').collect();
    let words_for = |part: &str| FOLDERS.iter().find(|(inputs, _)| part.eq_ignore_ascii_case(inputs));
    let Some((index, (_, words))) = parts.iter().enumerate().rev().find_map(|(i, part)| Some((i, words_for(part)?)))
    else {
        return Vec::new();
    };
    let renamed = |word| [&parts[..index], &[&*in_case_of(parts[index], word)], &parts[index + 1..]].concat().join("/");
    words.iter().map(|&word| (word, renamed(word))).collect()
}

pub fn input(path: &str) -> Option<Input> {
    let (folder, file) = split(path);
    if file.contains('.') && is_any(extension(file), &["out", "ans", "sol", "ok", "exp", "expected"]) {
        return None;
    }
    let mut input = input_by_file_name(file);
    let mut answers = Vec::new();
    let folders = if extension(file) == "a" { Vec::new() } else { answer_folders(folder) };
    if !folders.is_empty() {
        let by_folder =
            || Input { name: without_text_extension(file).to_owned(), naming: InputName::Folder, answers: Vec::new() };
        let input = input.get_or_insert_with(by_folder);
        let is_marked = input.naming.is_certain() || input.naming == InputName::Lone;
        for (kind, apart) in folders {
            let start = answers.len();
            answers.extend(input.answers.iter().map(|((_, word), name)| ((kind, *word), format!("{apart}{name}"))));
            answers.insert(if is_marked { answers.len() } else { start }, ((kind, ""), format!("{apart}{file}")));
        }
        input.naming = if input.naming.is_certain() { input.naming } else { InputName::Folder };
    }
    let input = input?;
    let in_folder = |name: String| if folder.is_empty() { name } else { [folder, &name].concat() };
    answers.extend(input.answers.into_iter().map(|(style, name)| (style, in_folder(name))));
    Some(Input { name: [folder, &input.name].concat(), naming: input.naming, answers })
}

/// Whether the name alone marks the file as an input, whatever lies beside it.
pub fn is_surely_input(path: &str) -> bool {
    has_arguments(path) || (!is_stray(path) && input(path).is_some_and(|input| input.naming.is_certain()))
}

pub fn may_be_input(path: &str) -> bool {
    has_arguments(path) || (!is_stray(path) && input(path).is_some_and(|input| input.naming != InputName::NeedsAnswer))
}

fn has_arguments(path: &str) -> bool {
    extension(split(path).1).eq_ignore_ascii_case("args")
}

/// Whether the case is named like `sample/1`, `x_sample_1`, `example_00` or `x.dummy.1`.
pub fn is_sample(case: &str) -> bool {
    let is_sign = |word: &str| word.starts_with("sample") || word.starts_with("example") || word == "dummy";
    case.to_ascii_lowercase().split(|c: char| !c.is_ascii_alphabetic()).any(is_sign)
}

pub fn looks_like_answer(path: &str) -> bool {
    let (folder, file) = split(path);
    let stem = without_text_extension(file);
    let is_apart = folder.split('/').any(|part| FOLDERS.iter().any(|(_, answers)| is_any(part, answers)));
    is_any(extension(stem), &ANSWER_EXTENSIONS)
        || (is_apart && (stem != file || is_number(file)))
        || file.strip_prefix("O.").is_some_and(is_number)
        || around_word(stem, &["out", "output"]).is_some_and(|(before, _, after)| {
            (before.is_empty() || before.ends_with('.'))
                && (after.starts_with('.') || after.contains(|c: char| c.is_ascii_digit()))
        })
}

/// A plain `out.txt` is only what a program printed last.
fn speaks_of_answer(file: &str) -> bool {
    around_word(file, &["out", "output", "ans", "answer", "expected"]).is_some()
        && !is_any(without_text_extension(file), &["out", "output"])
}

/// Whether a file that belongs to no case may be meant as the `answer` that the `case` lacks.
pub fn may_be_meant_as(path: &str, answer: &str, case: &str) -> bool {
    let letters = |path| without_text_extension(path).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    path.strip_prefix(case).is_some_and(|ending| ending.starts_with('.'))
        || (split(path).0 == split(answer).0 && (looks_like_answer(path) || speaks_of_answer(split(path).1)))
        || letters(path) == letters(answer)
        || strsim::osa_distance(path, answer) <= 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_in_the_name_of_an_answer_is_noticed() {
        for (paths, answer, case, is_meant) in [
            ("2.ot|2.otu|2.answer|2.out.txt|2 .out|02.out|3.out|2out|2_out.txt|2.in.otu", "2.out", "2", true),
            ("expected.txt|ans2|my_answer.txt|out2.txt|2.txt|sample-2.out", "2.out", "2", true),
            ("out.txt|output.txt|20.txt|old/2.out", "2.out", "2", false),
            ("ouput2.txt|output_2.txt", "output2.txt", "input2", true),
            ("otu/2.txt", "out/2.txt", "in/2", true),
            ("2.out", "test2.out", "test2", true),
        ] {
            paths.split('|').for_each(|path| assert_eq!(may_be_meant_as(path, answer, case), is_meant, "{path}"));
        }
    }
}
