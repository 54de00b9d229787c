//! Messages between the judge and a worker: a length, a postcard body, and descriptors.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::pack::Packed;
use super::{Caps, Execution, Launch, View};
use crate::model::Tier;

const MAX_DESCRIPTORS: usize = 200;

/// Why a worker cannot do what it was asked.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{reason}")]
pub struct Refusal {
    pub reason: String,
    /// The machine lacks or forbids what the tier needs. Any other refusal is a fault.
    pub is_missing_feature: bool,
}

/// The first message. The worker answers with a `Result<(), Refusal>`.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub tier: Tier,
    pub view: View,
    /// An empty folder, for the tiers that cannot mount one.
    pub scratch: Option<OsString>,
    /// Use no Landlock feature newer than this version.
    pub landlock_ceiling: u32,
}

/// Comes with standard input, standard output if `has_stdout`, and a descriptor for each of `packs` and `files`.
#[derive(Serialize, Deserialize)]
pub struct RunRequest {
    pub launch: Launch,
    pub caps: Caps,
    pub has_stdout: bool,
    pub packs: Vec<Arc<[Packed]>>,
    pub files: Vec<String>,
}

/// Comes with a descriptor for each of `collected`.
#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub execution: Execution,
    pub collected: Vec<String>,
    /// False when the worker could not empty its scratch folder and is leaving.
    pub reusable: bool,
}

pub fn send(mut socket: &UnixStream, message: &impl Serialize, descriptors: &[BorrowedFd]) -> io::Result<()> {
    let body = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let bytes = [&(body.len() as u32).to_le_bytes()[..], &body].concat();
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() && !control.push(SendAncillaryMessage::ScmRights(descriptors)) {
        return Err(io::Error::other(format!("a run can be given at most {MAX_DESCRIPTORS} files")));
    }
    let sent = rustix::io::retry_on_intr(|| {
        rustix::net::sendmsg(socket, &[IoSlice::new(&bytes)], &mut control, SendFlags::empty())
    })?;
    socket.write_all(&bytes[sent..])
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    #[cfg(target_os = "linux")]
    let flags = RecvFlags::CMSG_CLOEXEC;
    #[cfg(not(target_os = "linux"))]
    let flags = RecvFlags::empty();
    let mut length = [0; 4];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received = rustix::io::retry_on_intr(|| {
        rustix::net::recvmsg(socket, &mut [IoSliceMut::new(&mut length)], &mut control, flags)
    })?;
    let mut descriptors = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            descriptors.extend(rights);
        }
    }
    socket.read_exact(&mut length[received.bytes..])?;
    let mut body = vec![0; u32::from_le_bytes(length) as usize];
    socket.read_exact(&mut body)?;
    Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, descriptors))
}
