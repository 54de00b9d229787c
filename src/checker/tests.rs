use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::Extent;
use crate::model::Verdict::{Ac, Pe, Wa};

/// Yields at most this many bytes a read, so that tokens straddle buffers.
struct Trickle<'a>(&'a [u8], u64);

impl io::Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(self.1).read(buffer)
    }
}

fn run(comparison: Comparison, output: &[u8], answer: &[u8]) -> Ruling {
    compare(comparison, false, &|| Ok(Box::new(Trickle(output, 3))), &|| Ok(Box::new(Trickle(answer, 2)))).unwrap()
}

fn check(checker: &str, output: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> Ruling {
    run(Comparison::parse(checker).unwrap().unwrap(), output.as_ref(), answer.as_ref())
}

#[test]
fn messages_point_at_the_first_difference() {
    for (checker, output, answer, message) in [
        ("tokens", &b"2 4 4\n"[..], "2 4 8\n", r#"line 1, token 3: expected "8", found "4""#),
        ("tokens", b"1\n2 12", "1\n2 123", r#"line 2, token 2: expected "123", found "12""#),
        ("tokens", b"\xFF\x1B", "벽", r#"line 1, token 1: expected "벽", found "\xFF\x1B""#),
        ("tokens", b"1", "1\n2", r#"line 2, token 1: expected "2", but the output ended"#),
        ("tokens", b"1 2", "1", r#"line 1, token 2: extra output "2""#),
        ("tokens", b"\n", "1", r#"the output is empty; expected "1""#),
        ("float", b"nan", "1.0", r#"line 1, token 1: expected "1.0", found "nan""#),
        ("lines", b"1 2", "1\n2", r#"line 1: the spacing differs; expected "\n", found " ""#),
        ("exact", b"1 \n", "1", r#"line 1: the spacing differs; expected "\n", found " \n""#),
    ] {
        assert_eq!(check(checker, output, answer).message, message);
    }
}

#[test]
fn the_way_an_answer_was_saved_does_not_matter() {
    for checker in ["tokens", "lines", "exact", "float"] {
        for answer in [&b"15\n"[..], b"15", b"\xEF\xBB\xBF15 \r\n\r\n", b"\xFF\xFE1\x005\x00\r\x00\n\x00"] {
            assert_eq!(["15\r\n", "16\n"].map(|output| check(checker, output, answer).verdict), [Ac, Wa]);
        }
    }
}

#[test]
fn long_tokens_are_cut_around_the_difference() {
    let side = "7".repeat(50_000);
    let outcome = check("tokens", format!("a\n{side}1{side}\nb\nc"), format!("a\n{side}2{side}\nb\nc"));
    assert!(outcome.message.len() < 130 && outcome.message.contains("7717") && outcome.message.contains("77..."));
    assert!(outcome.expected.is_some_and(|excerpt| excerpt.text.contains("7727") && excerpt.extent.has_cut_line));
    let actual = check("tokens", "a\nb\nX\nd".to_owned() + &"\ne".repeat(30), "a\nb\nc\nd\ne").actual.unwrap();
    assert_eq!(
        (&*actual.text, actual.extent),
        ("b\nX\nd", Extent { first_line: 2, has_more: true, has_cut_line: false })
    );
    assert!(check("tokens", "#...#\n", "1").actual.unwrap().extent.is_whole());
}

#[test]
fn numbers_may_have_any_length() {
    let zeros = "0".repeat(5000);
    for output in [format!("{zeros}1.{zeros}1"), format!("1{zeros}e-5000"), format!(".{zeros}1E+5001")] {
        assert_eq!(["1", "1.1"].map(|answer| check("float", &output, answer).verdict), [Ac, Wa]);
    }
    assert_eq!(check("float", "1", "1e99999999999999999999").verdict, Wa);
}

#[test]
fn previews_are_bounded_and_printable() {
    assert_eq!(preview(&b"a\xFF\r\nb\n"[..], 2).unwrap().text, "a\\xFF\nb");
    assert_eq!(preview(&b"a\nb\nc"[..], 2).unwrap().text, "a\nb ...");
    assert_eq!(preview("벽".repeat(99).as_bytes(), 2).unwrap().text, "벽".repeat(66) + "...");
}

fn model(comparison: Comparison, output: &str, answer: &str) -> Verdict {
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let gaps = |text: &str| {
        text.split(|c: char| !c.is_whitespace()).filter(|gap| !gap.is_empty()).map(str::to_owned).collect::<Vec<_>>()
    };
    let (found, wanted) = (text::decode_lines(output.as_bytes()), text::decode_lines(answer.as_bytes()));
    let by_layout = |agrees| match agrees {
        true => Ac,
        false if words(output) == words(answer) => Pe,
        false => Wa,
    };
    match comparison {
        Comparison::SortedLines | Comparison::SortedTokens => {
            let parts = |text: &str| {
                let ends_part = |c: char| c == '\n' || (comparison == Comparison::SortedTokens && c.is_whitespace());
                let mut parts: Vec<_> = text.split(ends_part).map(words).filter(|part| !part.is_empty()).collect();
                parts.sort();
                parts
            };
            if parts(&found) == parts(&wanted) { Ac } else { Wa }
        }
        Comparison::Tokens(rules) if !matches!(rules.spacing, Spacing::Free | Spacing::Exact) => {
            let lines = |text: &str| -> Vec<String> {
                let (filled, tokens) = (text.trim_end().lines(), |line| words(line).join(" "));
                match rules.spacing {
                    Spacing::NonblankLines => filled.map(tokens).filter(|line| !line.is_empty()).collect(),
                    Spacing::SameLines => filled.map(tokens).collect(),
                    Spacing::TrimmedLines => filled.map(|line| line.trim_end().into()).collect(),
                    Spacing::WholeLines => text.lines().take(filled.count()).map(Into::into).collect(),
                    _ => text.strip_suffix('\n').unwrap_or(text).split('\n').map(Into::into).collect(),
                }
            };
            by_layout(lines(&found) == lines(&wanted))
        }
        Comparison::Exact => {
            let cleaned: String = wanted.trim_end().lines().map(|line| line.trim_end().to_owned() + "\n").collect();
            let cleaned = if cleaned.is_empty() && !wanted.is_empty() { "\n" } else { &cleaned };
            by_layout(found == wanted || found == cleaned)
        }
        Comparison::Contains | Comparison::Numbers(_) | Comparison::Regex => unreachable!(),
        Comparison::Tokens(rules) => {
            let number = |word: &str| word.parse::<f64>().ok().filter(|value| value.is_finite());
            let agree = |(found, wanted): (&String, &String)| match (rules.absolute_tolerance, number(wanted)) {
                (Some(tolerance), Some(wanted)) => number(found).is_some_and(|x| (x - wanted).abs() <= tolerance),
                _ => found == wanted || (rules.ignore_case && found.eq_ignore_ascii_case(wanted)),
            };
            let (found, wanted) = (words(output), words(answer));
            let spaced = rules.spacing == Spacing::Free || gaps(&format!(" {output} ")) == gaps(&format!(" {answer} "));
            if spaced && found.len() == wanted.len() && found.iter().zip(&wanted).all(agree) { Ac } else { Wa }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn agrees_with_a_model_that_holds_whole_strings(
        pieces in prop::collection::vec((0..16usize, 0..48usize), 0..8),
        (ignore_case, exact_spacing, tolerant) in any::<(bool, bool, bool)>(),
    ) {
        const PIECES: [&str; 16] = ["", "", " ", " ", "\t", "\n", "\n", "\r\n", "1", "0", ".", "-", "e", "E", "inf", "벽"];
        let answer: String = pieces.iter().map(|&(piece, _)| PIECES[piece]).collect();
        let output: String = pieces.iter().map(|&(piece, other)| *PIECES.get(other).unwrap_or(&PIECES[piece])).collect();
        let absolute_tolerance = tolerant.then_some(0.5);
        let spacing = if exact_spacing { Spacing::Exact } else { Spacing::Free };
        let rules = TokenRules { ignore_case, spacing, absolute_tolerance, relative_tolerance: None };
        let by_lines = [Spacing::NonblankLines, Spacing::SameLines, Spacing::TrimmedLines, Spacing::WholeLines, Spacing::AllLines];
        let others = [Comparison::Tokens(rules), Comparison::Exact, Comparison::SortedLines, Comparison::SortedTokens];
        for comparison in by_lines.map(Comparison::spaced).into_iter().chain(others) {
            let verdict = run(comparison, output.as_bytes(), answer.as_bytes()).verdict;
            prop_assert_eq!(verdict, model(comparison, &output, &answer), "{:?} {:?} {:?}", comparison, output, answer);
        }
    }
}
