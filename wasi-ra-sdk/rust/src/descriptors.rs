use crate::abi;
use std::fs::File;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::{Mutex, PoisonError};

/// Whether a read or write waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It waits.
    Blocking = 0,
    /// It fails with [`io::ErrorKind::WouldBlock`].
    NonBlocking = 4,
}

/// Connects to one of `connect`, such as `tcp://example.com:443`.
///
/// Make it a `TcpStream` with `into()`; for UDP, a `File`, whose reads and writes are datagrams.
pub fn connect(address: &str, mode: Mode) -> io::Result<OwnedFd> {
    // SAFETY: the runtime reads only the string.
    own(|fd| unsafe { abi::connect(address.as_ptr(), address.len(), mode as u32, fd) })
}

/// Takes the socket for one of `listen`, which can be done once for each.
///
/// Make it a `TcpListener` with `into()`; for UDP, a `File`, which answers the last sender.
pub fn listen(address: &str) -> io::Result<OwnedFd> {
    // The runtime gives the same descriptor again, and it must not have two owners.
    static TAKEN: Mutex<Vec<String>> = Mutex::new(Vec::new());

    let mut taken = TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
    if taken.iter().any(|other| other == address) {
        return Err(io::ErrorKind::AddrInUse.into());
    }
    // SAFETY: the runtime reads only the string.
    let socket = own(|fd| unsafe { abi::listen(address.as_ptr(), address.len(), fd) })?;
    taken.push(address.to_owned());
    Ok(socket)
}

/// Opens one of `streams` for reading.
pub fn open_stream(name: &str, mode: Mode) -> io::Result<File> {
    // SAFETY: the runtime reads only the string.
    own(|fd| unsafe { abi::stream_open(name.as_ptr(), name.len(), mode as u32, fd) })
        .map(File::from)
}

fn own(open: impl FnOnce(&mut i32) -> i32) -> io::Result<OwnedFd> {
    let mut fd = -1;
    match open(&mut fd) {
        // SAFETY: the descriptor is open, and each caller makes sure that nothing else owns it.
        0 => Ok(unsafe { OwnedFd::from_raw_fd(fd) }),
        errno => Err(io::Error::from_raw_os_error(errno)),
    }
}
