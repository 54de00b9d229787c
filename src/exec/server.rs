//! A contained program that stays, and answers one request after another.

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::handle::Worker;
use super::{Caps, Launch, RunSpec, View};
use crate::model::Tier;

const LIFETIME: Duration = Duration::from_secs(24 * 3600);
const STOP_CHECK: Duration = Duration::from_millis(20);

/// The program ends when this is dropped.
pub struct Server {
    /// It leads to the program's standard input, and from its standard output.
    socket: UnixStream,
    _worker: Worker,
}

impl Server {
    /// The times in `caps` do not apply, so whoever asks must not wait for ever.
    pub fn start(tier: Tier, view: &Arc<View>, launch: Launch, caps: Caps) -> Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(STOP_CHECK))?;
        socket.set_write_timeout(Some(caps.active))?;
        let mut worker = Worker::start(tier, view)?;
        worker.begin(RunSpec {
            launch: Launch { is_server: true, ..launch },
            caps: Caps { cpu: LIFETIME, active: LIFETIME, clock: LIFETIME, ..caps },
            stdin: theirs.try_clone()?.into(),
            stdout: Some(theirs.into()),
            packs: Vec::new(),
            files: Vec::new(),
        })?;
        Ok(Self { socket, _worker: worker })
    }

    /// Returns the one byte that the program answers with. After an error, it cannot be asked again.
    pub fn ask(&mut self, request: &[u8], give_up: &dyn Fn() -> bool) -> Result<u8> {
        self.socket.write_all(request)?;
        let mut answer = [0];
        loop {
            match self.socket.read_exact(&mut answer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => ensure!(!give_up(), "it did not answer"),
                read => return Ok(read.map(|()| answer[0])?),
            }
        }
    }
}
