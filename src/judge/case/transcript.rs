//! Records what a submission and an interactor say to each other.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::Mutex;
use std::thread::{self, Scope};

use crate::files::text;

const MAX_TRANSCRIPT_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Transcript {
    text: Vec<u8>,
    last_mark: &'static str,
}

impl Transcript {
    pub fn text(&self) -> String {
        let rest = if self.text.len() >= MAX_TRANSCRIPT_BYTES { "\n..." } else { "" };
        text::printable(String::from_utf8_lossy(&self.text).trim_end()) + rest
    }

    fn record(&mut self, mark: &'static str, bytes: &[u8]) {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.text.len() >= MAX_TRANSCRIPT_BYTES {
                return;
            }
            let is_open = self.text.last().is_some_and(|&byte| byte != b'\n');
            if is_open && mark != self.last_mark {
                self.text.push(b'\n');
            }
            if !is_open || mark != self.last_mark {
                self.text.extend(mark.as_bytes());
            }
            self.text.extend(line);
            self.last_mark = mark;
        }
    }
}

/// A pipe whose traffic is recorded, if there is a transcript.
pub fn channel<'s>(
    scope: &'s Scope<'s, '_>,
    transcript: Option<&'s Mutex<Transcript>>,
    mark: &'static str,
) -> io::Result<(PipeReader, PipeWriter)> {
    let (mut tap, writer) = io::pipe()?;
    let Some(transcript) = transcript else { return Ok((tap, writer)) };
    let (reader, mut onward) = io::pipe()?;
    thread::Builder::new().spawn_scoped(scope, move || {
        let mut buffer = [0; 8 << 10];
        while let Ok(length @ 1..) = tap.read(&mut buffer) {
            transcript.lock().expect("no panic holds this lock").record(mark, &buffer[..length]);
            let _ = onward.write_all(&buffer[..length]);
        }
    })?;
    Ok((reader, writer))
}
