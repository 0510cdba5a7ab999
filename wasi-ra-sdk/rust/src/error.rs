use std::{fmt, io};

/// Why a call failed. Compare it with a constant, such as [`Error::SECRET_NOT_GRANTED`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Error(pub(crate) u32);

/// The result of a call.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The stable number.
    pub fn code(self) -> u32 {
        self.0
    }

    /// The stable name, such as `secret_not_granted`.
    pub fn name(self) -> &'static str {
        self.words().0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (name, meaning) = self.words();
        write!(out, "{name}: {meaning}")
    }
}

// An error that `main` returns is printed with this.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

pub(crate) fn check(code: u32) -> Result<()> {
    match code {
        0 => Ok(()),
        _ => Err(Error(code)),
    }
}
