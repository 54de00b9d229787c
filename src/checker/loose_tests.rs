use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn check(checker: &str, ignore_case: bool, output: &str, answer: &str) -> Ruling {
    let comparison = Comparison::parse(checker).unwrap().unwrap();
    compare(comparison, ignore_case, &|| Ok(Box::new(output.as_bytes())), &|| Ok(Box::new(answer.as_bytes()))).unwrap()
}

#[track_caller]
fn assert_sorts(checker: &str, answer: &str, accepted: &[&str], rejected: &[&str]) {
    for (outputs, verdict) in [(accepted, Verdict::Ac), (rejected, Verdict::Wa)] {
        for output in outputs {
            assert_eq!(check(checker, false, output, answer).verdict, verdict, "{output:?} for {answer:?}");
        }
    }
}

#[test]
fn contains_finds_whole_words_and_numbers_however_they_are_spaced() {
    let (right, wrong) =
        (["Two numbers? Sum:3.", "Sum :\n  3 units"], ["Sum: 33", "Sum: 3.5", "Sum: -3", "CheckSum: 3"]);
    assert_sorts("contains", "Sum: 3\n", &right, &wrong);
    assert_sorts(
        "contains",
        "3",
        &["x=3", "5-3", "(3)", "wait...3", "합은 3입니다"],
        &["13", "-3", "0.3", ".3", "x3", "3e5"],
    );
    assert_sorts("contains", "-3", &["is -3", "Number (whole)-3", "is \u{2212}3"], &["5-3", "- 3", "3"]);
    assert_sorts("contains", "5 - 3", &["5-3", "5 -3"], &["-5 - 3"]);
    assert_sorts("numbers", "-3", &["Enter x-3"], &["- 3"]);
    assert_sorts("contains", "1 2", &["1\n2", "1 1 2"], &["12", "1 22"]);
    assert_sorts("contains", "3 cm", &["3cm"], &["3 cms"]);
    assert_sorts("contains", "짝수", &["4는 짝수."], &["짝수가 아님"]);
    assert_sorts("contains", "\u{feff}a\r\n\r\nb\r\na\r\n", &["a, b, a"], &["a b", "b a a"]);
}

#[test]
fn a_prompt_may_run_into_the_answer_but_a_prefix_or_a_denial_may_not() {
    let prompted = ["Enter two numbersTotal: 3", "Enter a and bTotal: 3", "Enter NTotal: 3", "Dois númerosTotal: 3"];
    assert_sorts("contains", "Total: 3", &prompted, &["SubTotal: 3", "the subTotal: 3", "Enter a: SubTotal: 3"]);
    assert_sorts("regex", r"^Total: \d$", &prompted, &["SubTotal: 3"]);
    let wrong = ["invalid", "Input is invalid", "Enter a numberinvalid", "Enter code inValid", "Enter a word: invalid"];
    assert_sorts("contains", "valid", &["Enter a numbervalid", "Please type herevalid"], &wrong);
    assert_sorts("contains", "even", &["Enter a Numbereven"], &["Enter a number seven", "Input is eleven"]);
    assert_sorts("contains", "less", &["Enter the valueless"], &["The input is valueless"]);
    assert_sorts("contains", "Legal", &["Your moveLegal"], &["That move is ilLegal"]);
    assert_sorts("contains", "120", &["Enter n120", "Enter a number120\n"], &["n120", "Enter number120: 7"]);
    assert_sorts("contains", "짝수", &["수를 입력하세요짝수"], &["홀짝수"]);
    let right = ["7 is prime", "Tells a prime or not prime", "not\nprime", "not even, but prime"];
    assert_sorts("contains", "prime", &right, &["not prime", "NOT a prime", "8 isn't prime", "non-prime"]);
    assert_sorts("contains", "not prime", &["8 is not prime"], &["prime"]);
}

#[test]
fn loose_comparisons_see_through_colours() {
    let coloured = ["\x1b[32mTotal: 3\x1b[0m", "\x1b[2J\x1b[1;1HTotal: \x1b[1m3\x1b(B\x1b[m\n"];
    for (checker, answer) in
        [("contains", "Total: 3"), ("numbers", "3"), ("regex", "^Total: 3$"), ("numbers", coloured[0])]
    {
        assert_sorts(checker, answer, &coloured, &["\x1b[3mTotal: 4"]);
    }
    assert_sorts("contains", coloured[0], &["Total: 3"], &["Total: 33"]);
    assert_sorts("contains", "valid", &["\x1b[1mvalid"], &["in\x1b[1mvalid"]);
    assert_sorts("regex", r"\x1b\[32mTotal", &coloured[..1], &["Total"]);
    assert_sorts("tokens", "Total: 3", &[], &coloured);
}

#[test]
fn a_binary_answer_is_compared_byte_for_byte_whatever_the_checker() {
    for checker in ["tokens", "lines", "exact", "float", "contains", "numbers"] {
        assert_sorts(checker, "\n\0a", &["\n\0a"], &["\r\0a", " \0a", "\n\0a\n", "\r\n\0a", ""]);
        assert_eq!(
            check(checker, true, "\x01A", "\x01a").message,
            "binary answer, offset 1: expected 0x61, found 0x41"
        );
        assert_sorts(checker, "\x07a 1\x08\n", &["\x07a 1\x08\r\n"], &[]);
    }
}

#[test]
fn numbers_ignores_all_but_the_numbers() {
    let right = ["a=3, b=-0.5.", "03 and -.50", "3.0\n-5e-1"];
    assert_sorts("numbers", "3 -0.5", &right, &["3 0.5", "3", "-0.5 3", "2: 3 -0.5", "3 -0.5000001"]);
    assert_sorts("numbers", "9007199254740993", &["9007199254740993.0"], &["9007199254740992"]);
    assert_sorts("numbers", "0", &["-0.00"], &[""]);
    assert_sorts("numbers", "No solution", &["none"], &["0", " \n"]);
    assert_sorts("numbers:1e-3", "pi 3.1416, 2000", &["3.142 2001"], &["3.15 2000"]);
}

#[test]
fn patterns_are_found_in_order_and_across_the_window() {
    assert_sorts("regex", "^\\w+: \\d+$\n\\d+", &["?\r\nJosé: 12\r\n3"], &["José: 12\n", "^\\w+: \\d+$\n\\d+"]);
    for length in [(1 << 20) - 2, (2 << 20) - 2, 5 << 20] {
        let filler = "x".repeat(length);
        assert_sorts("regex", "\\bab\\s+cd$", &[&format!("{filler} ab\ncd")], &[&format!("{filler}ab cd")]);
    }
    let error = validate(Comparison::Regex, &|| Ok(Box::new(&b"a\n\n(b\n"[..]))).unwrap_err();
    assert_eq!(error.downcast::<BadAnswer>().unwrap().line, 3);
}

#[test]
fn every_comparison_can_ignore_letter_case() {
    // A character lies across the end of a buffer.
    let [small, large] = ["é ς yes", "É Σ YES"].map(|text| format!("{}{text}\n", "1".repeat((16 << 10) - 1)));
    for checker in ["tokens", "lines", "exact", "float", "contains", "regex"] {
        let verdicts = [true, false].map(|ignore_case| check(checker, ignore_case, &large, &small).verdict);
        assert_eq!(verdicts, [Verdict::Ac, Verdict::Wa], "{checker}");
    }
    assert_eq!(check("tokens", true, "É No", "é Yes").message, r#"line 1, token 2: expected "Yes", found "No""#);
}

#[test]
fn messages_say_what_to_change() {
    for (checker, output, answer, message) in [
        ("contains", "", "a", r#"the output is empty; expected "a""#),
        ("contains", "sum: 3", "Sum: 3", r#""Sum: 3" is missing; check capital and small letters"#),
        ("contains", "33", "3", r#""3" is missing; it is there only after "not", or in a longer word or number"#),
        ("contains", "b a", "a\nb", r#""b" is missing after "a"; it is only earlier in the output"#),
        ("numbers", "1 5", "1 2", "number 2 of the output is 5; expected 2"),
        ("numbers", "1", "1 2", "the output has only 1 number; expected 2 next"),
        ("numbers", "1 2", "1", "2 is one number too many; expected 1 number, and those in prompts count"),
        ("regex", "x", "a+", r#"nothing in the output matches the pattern "a+""#),
    ] {
        assert_eq!(check(checker, false, output, answer).message, message);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn contains_agrees_with_a_plain_search(
        output in prop::collection::vec("a|b|ab", 0..14),
        lines in prop::collection::vec(prop::collection::vec("a|b|ab", 1..5), 1..3),
    ) {
        let after = |start: usize, line: &Vec<String>| {
            output[start..].windows(line.len()).position(|words| words == line).map(|at| start + at + line.len())
        };
        let answer: Vec<_> = lines.iter().map(|line| line.join(" ")).collect();
        let verdict = check("contains", false, &output.join("\n"), &answer.join("\n")).verdict;
        prop_assert_eq!(verdict == Verdict::Ac, lines.iter().try_fold(0, after).is_some());
    }
}
