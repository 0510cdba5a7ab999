//! Echoes one connection to the listener that the manifest opens first.

use std::io;
use std::net::TcpListener;
use std::os::wasi::io::FromRawFd;

const FIRST_LISTENER: i32 = 4;

fn main() -> io::Result<()> {
    // SAFETY: the runtime opened this descriptor for us, and nothing else owns it.
    let listener = unsafe { TcpListener::from_raw_fd(FIRST_LISTENER) };
    println!("listening");
    let (connection, _) = listener.accept()?;
    io::copy(&mut &connection, &mut &connection)?;
    Ok(())
}
