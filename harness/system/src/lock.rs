//! Keeping two runs from doing the same thing at once.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::process;

/// A lock on a file, held until it is dropped or the process ends, however it ends.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Takes the lock, unless another run has it.
    pub fn take(path: &Path) -> Result<Option<Lock>> {
        let failed = || format!("cannot lock {}", path.display());
        let file = File::create(path).with_context(failed)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(failed),
        }
    }

    /// Takes the lock, and prints `message` if that means waiting.
    pub fn wait(path: &Path, message: &str) -> Result<Lock> {
        let mut unsaid = Some(message);
        // A blocking lock would sleep through Ctrl-C.
        loop {
            if let Some(lock) = Lock::take(path)? {
                return Ok(lock);
            }
            if let Some(message) = unsaid.take() {
                anstream::eprintln!("{message}");
            }
            process::check_interrupt()?;
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}
