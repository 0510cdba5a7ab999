use crate::abi;
use crate::error::{check, Error, Result};
use std::{fmt, io, ops::Deref};

/// Attests to the fleet's verifier, and receives the whole of one of `secrets`.
pub fn secret(name: &str) -> Result<Secret> {
    let mut reader = SecretReader::open(name)?;
    let mut secret = Secret::zeroed(reader.size())?;
    let mut filled = 0;
    while filled < secret.len() {
        match reader.read_piece(&mut secret.bytes[filled..])? {
            0 => return Err(Error::STREAM_CUT),
            size => filled += size,
        }
    }
    secret.version = reader.version();
    Ok(secret)
}

/// Attests, and asks only which version of a secret the app would now receive.
pub fn secret_version(name: &str) -> Result<u32> {
    let mut version = 0;
    // SAFETY: the runtime reads only the string.
    check(unsafe { abi::secret_version(name.as_ptr(), name.len(), &mut version) })?;
    Ok(version)
}

/// A whole secret, used as a slice of bytes. It is wiped when dropped.
pub struct Secret {
    pub(crate) bytes: Vec<u8>,
    version: u32,
}

impl Secret {
    pub(crate) fn zeroed(size: u64) -> Result<Self> {
        let size = usize::try_from(size).map_err(|_| Error::OUT_OF_MEMORY)?;
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(size)
            .map_err(|_| Error::OUT_OF_MEMORY)?;
        bytes.resize(size, 0);
        Ok(Self { bytes, version: 0 })
    }

    /// Counts from 1. It is 0 for a secret from a [`Channel`](crate::Channel), which is not told.
    pub fn version(&self) -> u32 {
        self.version
    }
}

impl Deref for Secret {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl AsRef<[u8]> for Secret {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

/// Leaves the bytes out, as root can read the app's output.
impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Secret({} bytes)", self.len())
    }
}

impl Drop for Secret {
    fn drop(&mut self) {
        for byte in &mut self.bytes {
            // SAFETY: it is a live reference. A plain write before freeing would be optimised away.
            unsafe { std::ptr::write_volatile(byte, 0) };
        }
    }
}

/// A secret that is read piece by piece, so it can be larger than the app's memory.
///
/// Each piece is authenticated, but the stream can still be cut: act on it only after its end.
#[derive(Debug)]
pub struct SecretReader(abi::Secret);

impl SecretReader {
    /// Attests to the fleet's verifier, and asks for one of `secrets`.
    pub fn open(name: &str) -> Result<Self> {
        let mut secret = abi::Secret::default();
        // SAFETY: the runtime reads only the string.
        check(unsafe { abi::secret_open(name.as_ptr(), name.len(), &mut secret) })?;
        Ok(Self(secret))
    }

    /// In bytes, as the verifier sealed it.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// Counts from 1.
    pub fn version(&self) -> u32 {
        self.0.version
    }

    fn read_piece(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let (handle, mut size) = (self.0.handle, 0);
        if !buffer.is_empty() {
            // SAFETY: the runtime writes only within the slice.
            check(unsafe {
                abi::secret_read(handle, buffer.as_mut_ptr(), buffer.len(), &mut size)
            })?;
        }
        Ok(size)
    }
}

impl io::Read for SecretReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.read_piece(buffer)?)
    }
}

impl Drop for SecretReader {
    fn drop(&mut self) {
        abi::secret_close(self.0.handle);
    }
}
