//! Reading files as people save them, and writing them in one step.

use std::fs::{File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Reads a file of at most `limit` bytes. It may be a pipe, or have no end.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve(size.try_into()?);
        file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    }
    ensure!(
        size.max(bytes.len() as u64) <= limit,
        "the file is larger than the limit of {} MiB",
        limit >> 20
    );
    Ok(bytes)
}

/// Reads a text file of at most `limit` bytes, and cleans it.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    Ok(clean(&read_bytes(path, limit)?))
}

/// The text without a byte-order mark, carriage returns or trailing blanks, and with a final
/// newline. llc refuses a file for any of these.
pub fn clean(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let mut cleaned = String::with_capacity(text.len() + 1);
    let mut rest = &*text;
    while !rest.is_empty() {
        // `str::lines` is slow enough to show in the time of `fold`.
        let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        let (line, ending) = rest.split_at(end);
        cleaned.push_str(line.trim_ascii_end());
        cleaned.push('\n');
        rest = ending.strip_prefix("\r\n").or(ending.get(1..)).unwrap_or("");
    }
    cleaned
}

/// Replaces the file at `path` in one step, so that it is never half written.
pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> Result<()> {
        let mut draft = draft_of(path)?;
        draft.write_all(contents.as_ref())?;
        Ok(draft.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A temporary file beside `path`, with the permissions of a new file.
pub fn draft_of(path: &Path) -> Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    Ok(tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?)
}
