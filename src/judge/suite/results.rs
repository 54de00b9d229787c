//! Reads JUnit XML. A run may have been stopped at any point, and several files may follow each other.

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::reader::Reader;

use crate::model::ListedTest;

/// The worse of two outcomes is the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Passed,
    Skipped,
    Failed,
    Crashed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub test: ListedTest,
    pub status: Status,
    /// The `message` of its first failure or error, and the text in that element.
    pub message: String,
    pub text: String,
    /// What the test printed.
    pub output: String,
    pub seconds: Option<f64>,
    /// The `seconds` are CPU time, and not time by the clock.
    pub is_cpu_time: bool,
}

#[derive(Debug, Default)]
pub struct Results {
    /// The tests that ended.
    pub records: Vec<Record>,
    /// The selector of a test that started, and did not end.
    pub unfinished: Option<String>,
    /// Every element was closed.
    pub is_whole: bool,
    /// Why the rest could not be read.
    pub flaw: Option<String>,
}

/// What the text that is being read belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Failure,
    Output,
    Time,
    Other,
}

/// An entity that XML does not know stands for itself, as a test's message may have any.
fn unescaped(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    unescape(&text).map_or_else(|_| text.to_string(), Into::into)
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    element.try_get_attribute(name).ok()?.map(|attribute| unescaped(&attribute.value))
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| (0.0..1e9).contains(number))
}

impl Record {
    fn start(element: &BytesStart) -> Self {
        let text = |name| attribute(element, name).unwrap_or_default();
        let (class, name) = (text("classname"), text("name"));
        let usual = || if class.is_empty() { name.clone() } else { format!("{class}.{name}") };
        let test = ListedTest {
            selector: attribute(element, "selector").unwrap_or_else(usual).replace('\0', ""),
            file: text("file"),
            weight: number(&text("weight")),
            is_hidden: text("hidden") == "true",
            class,
            name,
            ..ListedTest::default()
        };
        // GoogleTest and CTest mark a test that did not run in these attributes alone.
        let is_skipped =
            ["status", "result"].iter().any(|name| ["notrun", "disabled", "skipped"].contains(&&*text(name)));
        let status = if is_skipped { Status::Skipped } else { Status::Passed };
        Self { test, status, seconds: number(&text("time")), ..Self::default() }
    }

    /// Takes in an element inside the test, and returns what its text is.
    fn enter(&mut self, element: &BytesStart) -> Part {
        let status = match element.name().as_ref() {
            b"failure" => Status::Failed,
            b"error" => Status::Crashed,
            b"skipped" => Status::Skipped,
            b"system-out" => return Part::Output,
            name @ (b"time" | b"cpu") => {
                self.is_cpu_time = name == b"cpu";
                return Part::Time;
            }
            _ => return Part::Other,
        };
        let is_first = self.status < Status::Failed;
        self.status = if is_first { status } else { self.status };
        if !is_first || status == Status::Skipped {
            return Part::Other;
        }
        self.message = attribute(element, "message").unwrap_or_default();
        Part::Failure
    }

    fn add_text(&mut self, part: Part, text: &str) {
        match part {
            Part::Failure => self.text += text,
            Part::Output => self.output += text,
            Part::Time => self.seconds = number(text),
            Part::Other => {}
        }
    }
}

pub fn read(xml: &[u8]) -> Results {
    let mut reader = Reader::from_reader(xml);
    let config = reader.config_mut();
    (config.expand_empty_elements, config.allow_dangling_amp) = (true, true);
    let (mut results, mut depth, mut part) = (Results::default(), 0, Part::Other);
    // The test that is being read, and its depth. The tests inside it are its sections.
    let mut open: Option<(Record, usize)> = None;
    loop {
        let text = match reader.read_event() {
            Ok(Event::Start(element)) => {
                depth += 1;
                match &mut open {
                    Some((record, _)) => part = record.enter(&element),
                    None if element.name().as_ref() == b"testcase" => open = Some((Record::start(&element), depth)),
                    None => {}
                }
                continue;
            }
            Ok(Event::End(_)) => {
                results.records.extend(open.take_if(|(_, own)| *own == depth).map(|(record, _)| record));
                (depth, part) = (depth - 1, Part::Other);
                continue;
            }
            Ok(Event::Text(text)) => String::from_utf8_lossy(&text).into_owned(),
            Ok(Event::CData(text)) => String::from_utf8_lossy(&text).into_owned(),
            Ok(Event::GeneralRef(name)) => unescaped(&[b"&", &*name, b";"].concat()),
            Ok(Event::Eof) => break,
            Ok(_) => continue,
            Err(error) => {
                let line = xml.iter().take(reader.error_position() as usize).filter(|&&byte| byte == b'\n').count() + 1;
                results.flaw = Some(format!("line {line}: {error}"));
                break;
            }
        };
        open.iter_mut().for_each(|(record, _)| record.add_text(part, &text));
    }
    results.is_whole = depth == 0 && results.flaw.is_none();
    Results { unfinished: open.map(|(record, _)| record.test.selector), ..results }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(xml: &str) -> String {
        let results = read(xml.as_bytes());
        let records =
            results.records.iter().map(|r| format!("{} {:?} {}{}", r.test.selector, r.status, r.message, r.text));
        let end = if results.is_whole { "whole".into() } else { format!("cut in {:?}", results.unfinished) };
        records.chain([end]).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn every_test_that_ended_counts_however_the_file_does() {
        for (xml, expected) in [
            ("<testsuite><testcase classname='a' name='b'/></testsuite>", "a.b Passed |whole"),
            ("<s><testcase name='a'/><testcase name='b'>", "a Passed |cut in Some(\"b\")"),
            ("<s><testcase name='a'/><testca", "a Passed |cut in None"),
            (
                "<?xml version='1.0'?><testcase name='a'/><?xml version='1.0'?><testcase name='b'/>",
                "a Passed |b Passed |whole",
            ),
            (
                "<testcase name='a' status='notrun'/><testcase name='b'><skipped>x</skipped></testcase>",
                "a Skipped |b Skipped |whole",
            ),
            (
                "<testcase name='a'><failure message='1 &lt; 2'>&amp;&#x1b;& <![CDATA[<]]></failure></testcase>",
                "a Failed 1 < 2&\x1b& <|whole",
            ),
            (
                "<testcase selector='s'><testcase/><testcase><error>x</error><failure>y</failure></testcase></testcase>",
                "s Crashed x|whole",
            ),
            ("<testcase name='a'><skipped/><failure/></testcase></end>", "a Failed |cut in None"),
        ] {
            assert_eq!(summary(xml), expected, "{xml}");
        }
    }
}
