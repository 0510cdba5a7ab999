use crate::abi;
use crate::error::{check, Error, Result};
use crate::secrets::Secret;
use std::ffi::CString;

const QUOTE_MAX: usize = 1024;

/// Signed evidence of this app on this board. An app can hold 4 at once.
#[derive(Debug)]
pub struct Quote(u32);

impl Quote {
    /// Binds the evidence to an anchor of 8 to 64 bytes, such as a peer's nonce.
    pub fn new(anchor: &[u8]) -> Result<Self> {
        let mut handle = 0;
        // SAFETY: the runtime reads only the slice.
        check(unsafe { abi::wasi_ra_collect_quote(anchor.as_ptr(), anchor.len(), &mut handle) })?;
        Ok(Self(handle))
    }

    /// The evidence, as the verifier's `POST /v1/verify` takes it.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (mut bytes, mut size) = (vec![0; QUOTE_MAX], 0);
        // SAFETY: the runtime writes only within the vector.
        check(unsafe { abi::quote_read(self.0, bytes.as_mut_ptr(), bytes.len(), &mut size) })?;
        bytes.truncate(size);
        Ok(bytes)
    }
}

impl Drop for Quote {
    fn drop(&mut self) {
        abi::wasi_ra_dispose_quote(self.0);
    }
}

/// A verifier's public key: a point on P-256, big-endian.
#[derive(Clone, Copy, Debug)]
pub struct VerifierKey {
    /// The first coordinate.
    pub x: [u8; 32],
    /// The second coordinate.
    pub y: [u8; 32],
}

/// The steps of WASI-RA, for a verifier other than the fleet's. [`secret`](crate::secret) is simpler.
#[derive(Debug)]
pub struct Channel {
    context: u32,
    anchor: [u8; 32],
}

impl Channel {
    /// `host` is one of `verifiers`, or `""` for the fleet's. With no `key`, the peer must prove
    /// that it holds the fleet's verifier key.
    pub fn open(host: &str, key: Option<&VerifierKey>) -> Result<Self> {
        let host = CString::new(host).map_err(|_| Error::BAD_ARGUMENT)?;
        let (x, y): (&[u8], &[u8]) = key.map_or((&[], &[]), |key| (&key.x, &key.y));
        let (mut context, mut anchor) = (0, [0; 32]);
        // SAFETY: the host ends with NUL, and each other pointer comes with its own length.
        check(unsafe {
            abi::wasi_ra_net_handshake(
                host.as_ptr(),
                x.as_ptr(),
                x.len(),
                y.as_ptr(),
                y.len(),
                anchor.as_mut_ptr(),
                anchor.len(),
                &mut context,
            )
        })?;
        Ok(Self { context, anchor })
    }

    /// Only a quote over this can release a secret.
    pub fn anchor(&self) -> &[u8; 32] {
        &self.anchor
    }

    /// Sends the quote, and receives the secret named `default`, or the refusal.
    pub fn exchange(self, quote: &Quote) -> Result<Secret> {
        check(abi::wasi_ra_net_send_quote(self.context, quote.0))?;
        let mut secret = Secret::zeroed(0)?;
        loop {
            let (buffer, mut size) = (secret.bytes.as_mut_ptr(), secret.len());
            // SAFETY: the runtime writes at most `size` bytes.
            match check(unsafe { abi::wasi_ra_net_receive_data(self.context, buffer, &mut size) }) {
                Err(Error::SHORT_BUFFER) if size > secret.len() => {
                    secret = Secret::zeroed(size as u64)?;
                }
                result => return result.map(|()| secret),
            }
        }
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        abi::wasi_ra_net_dispose(self.context);
    }
}
