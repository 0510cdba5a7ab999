//! What a WATZ app can do beyond WASI: receive secrets, publish, report its health and attest.
//!
//! ```no_run
//! let model = watz::secret("model")?;
//! watz::publish(format!("a model of {} bytes", model.len()).as_bytes())?;
//! # Ok::<(), watz::Error>(())
//! ```
//!
//! Secrets, addresses and streams are reached only if `watz.toml` names them. Root on the board can
//! read and forge standard streams, sockets and named streams.
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod abi;
mod attestation;
mod codes;
mod descriptors;
mod error;
mod secrets;

pub use attestation::{Channel, Quote, VerifierKey};
pub use descriptors::{connect, listen, open_stream, Mode};
pub use error::{Error, Result};
pub use secrets::{secret, secret_version, Secret, SecretReader};

use error::check;
use std::time::{Duration, SystemTime};

/// Sends up to 16 KiB to the app's readers, sealed so that root can neither read nor forge it.
///
/// It returns once the message is queued on the board, online or not.
pub fn publish(message: &[u8]) -> Result<()> {
    // SAFETY: the runtime reads only the slice.
    check(unsafe { abi::publish(message.as_ptr(), message.len()) })
}

/// Tells the board how the app is doing. `[health]` in `watz.toml` says how often it must.
pub fn health(healthy: bool) -> Result<()> {
    check(abi::health(healthy.into()))
}

/// Asks the fleet's verifier for the time.
///
/// Root can delay the answer but not forge or replay it, so it is now at least that late.
pub fn verified_time() -> Result<SystemTime> {
    let mut nanoseconds = 0;
    check(abi::verified_time(&mut nanoseconds))?;
    Ok(SystemTime::UNIX_EPOCH + Duration::from_nanos(nanoseconds))
}
