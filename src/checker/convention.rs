//! How checker programs and interactors are called, and what their answers mean.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};

use super::Ruling;
use crate::exec::{Ending, Execution, Spool};
use crate::files::text;
use crate::model::{Convention, Scale, Verdict};

pub const INPUT: &str = "input";
pub const OUTPUT: &str = "output";
pub const ANSWER: &str = "answer";
const FEEDBACK: &str = "feedback/";
const NEXT_PASS: &str = "feedback/nextpass.in";

/// An uncaught exception exits with a code that testlib uses for a wrong answer.
const CRASH_REPORTS: [&str; 4] =
    ["Traceback (most recent call last)", "Exception in thread ", "goroutine ", "Node.js v"];

/// A number from a checker.
enum Given {
    Score(f64),
    Share(f64),
}

/// How a convention hands a checker its files.
pub struct Call {
    /// A testlib interactor writes its log where a checker reads the output.
    pub arguments: [&'static str; 3],
    /// The output arrives on standard input, rather than as a file.
    pub pipes_output: bool,
    /// The folder that the checker writes its messages and scores in.
    pub feedback: Option<&'static str>,
}

pub fn call(convention: Convention) -> Call {
    match convention {
        Convention::Testlib => Call { arguments: [INPUT, OUTPUT, ANSWER], pipes_output: false, feedback: None },
        Convention::Kattis => {
            Call { arguments: [INPUT, ANSWER, FEEDBACK], pipes_output: true, feedback: Some(FEEDBACK) }
        }
        Convention::Cms => Call { arguments: [INPUT, ANSWER, OUTPUT], pipes_output: false, feedback: None },
    }
}

pub fn read_start(source: impl Read) -> String {
    let mut start = Vec::new();
    let _ = source.take(4 << 10).read_to_end(&mut start);
    String::from_utf8_lossy(&start).trim().to_owned()
}

fn number(text: &str) -> Result<f64> {
    let word = text.split_whitespace().next().unwrap_or_default();
    word.parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .with_context(|| format!("its score {word:?} is not a number"))
}

/// An error means that the checker is at fault.
pub fn decide(
    convention: Convention,
    execution: &mut Execution,
    stdout: &str,
    stderr: &str,
    scale: Scale,
) -> Result<Ruling> {
    let Ending::Exited(code) = execution.ending else { bail!("it gave no verdict") };
    let (verdict, message, given) = match convention {
        Convention::Testlib => testlib(code, Some(stderr.trim()).filter(|words| !words.is_empty()).unwrap_or(stdout))?,
        Convention::Kattis => kattis(code, execution, stderr.trim())?,
        Convention::Cms => {
            ensure!(code == 0, "a CMS checker exits with 0");
            let message = stderr.trim().trim_start_matches("translate:").to_owned();
            (Verdict::Ac, message, Some(Given::Share(number(stdout)?)))
        }
    };
    let next_pass = execution
        .take_file(NEXT_PASS)
        .map(|input| (input.into(), execution.collected.drain(..).map(|(name, file)| (name, file.into())).collect()));
    // The score comes with the last pass.
    let scale = if next_pass.is_some() { Scale::Ignored } else { scale };
    let lines: Vec<_> = message.lines().take(6).map(|line| text::shorten(&text::printable(line), 200)).collect();
    let ruling = scored(Ruling { next_pass, ..Ruling::new(verdict, lines.join("\n")) }, given, scale)?;
    // Only Kattis has another way to reject, and so can accept an output that earns nothing.
    let rejects = ruling.share == Some(0.0) && convention != Convention::Kattis;
    Ok(if rejects { Ruling { verdict: Verdict::Wa, share: None, ..ruling } } else { ruling })
}

fn testlib(code: i32, words: &str) -> Result<(Verdict, String, Option<Given>)> {
    let is_crash =
        |line: &str| CRASH_REPORTS.iter().any(|sign| line.starts_with(sign)) || line.contains(": syntax error");
    ensure!(code == 0 || !words.lines().any(is_crash), "it crashed");
    // `_pc(n)` exits with n, or in some builds with 50 more, and only its words tell it from the other results.
    if let Some(percent) =
        [code, code - 50].into_iter().find(|n| words.starts_with(&format!("partially correct ({n})")))
    {
        return Ok((Verdict::Ac, words.into(), Some(Given::Share(f64::from(percent) / 100.0))));
    }
    let (verdict, given) = match code {
        0 => (Verdict::Ac, None),
        1 => (Verdict::Wa, None),
        2 | 4 | 8 => (Verdict::Pe, None),
        7 => (Verdict::Ac, Some(Given::Score(number(words.trim_start_matches("points"))?))),
        3 => bail!("it reports a fault of the problem"),
        42 | 43 => bail!("that is no testlib code; for a Kattis validator, say --convention kattis"),
        _ => bail!("that is no testlib code"),
    };
    Ok((verdict, words.into(), given))
}

fn kattis(code: i32, execution: &Execution, stderr: &str) -> Result<(Verdict, String, Option<Given>)> {
    let file = |name: &str| {
        let found = execution.collected.iter().find(|(path, _)| path.strip_prefix(FEEDBACK) == Some(name));
        found.map(|(_, file)| read_start(Spool::new(file)))
    };
    let verdict = match code {
        42 => Verdict::Ac,
        43 => Verdict::Wa,
        _ => bail!("a Kattis validator exits with 42 or 43"),
    };
    ensure!(verdict == Verdict::Ac || file("nextpass.in").is_none(), "it rejects the output but asks for another pass");
    let written = |name| file(name).filter(|text| !text.is_empty());
    let given = match (written("score.txt"), written("score_multiplier.txt")) {
        (Some(_), Some(_)) => bail!("it wrote both score.txt and score_multiplier.txt"),
        (Some(score), None) => Some(Given::Score(number(&score)?)),
        (None, Some(share)) => Some(Given::Share(number(&share)?)),
        (None, None) => None,
    };
    let messages: Vec<_> = ["teammessage.txt", "judgemessage.txt"].into_iter().filter_map(written).collect();
    Ok((verdict, if messages.is_empty() { stderr.into() } else { messages.join("\n") }, given))
}

fn scored(ruling: Ruling, given: Option<Given>, scale: Scale) -> Result<Ruling> {
    let share = match (given, scale) {
        (Some(_), Scale::Forbidden) => bail!("it gave a score for a case that has none"),
        (Some(_), Scale::OutOf(_)) if ruling.verdict != Verdict::Ac => bail!("it gave a score for a rejected output"),
        _ if ruling.verdict != Verdict::Ac => return Ok(ruling),
        (None | Some(Given::Share(_)), Scale::Points { required: true }) => bail!("it gave no points"),
        (None, _) | (Some(Given::Score(_)), Scale::Ignored) => return Ok(ruling),
        (Some(Given::Score(points)), Scale::Points { .. }) => {
            return Ok(Ruling { points: Some(points), ..ruling });
        }
        (Some(Given::Score(score)), Scale::OutOf(most)) => {
            ensure!((0.0..=most + 1e-9).contains(&score), "its score {score} is not from 0 to {most}");
            if most > 0.0 { (score / most).min(1.0) } else { 1.0 }
        }
        (Some(Given::Share(share)), _) => share,
    };
    ensure!((0.0..=1.0).contains(&share), "its score {share} is not from 0 to 1");
    Ok(if share == 1.0 { ruling } else { Ruling { verdict: Verdict::Pc, share: Some(share), ..ruling } })
}
