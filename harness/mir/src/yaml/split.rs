//! Cuts a stream into documents without reading them, so that each can fail on its own.

use memchr::memmem;

use crate::error::offset_in;

/// The text of each document that has more than comments, without its `---` and `...` markers.
pub(crate) fn documents(stream: &str) -> Vec<&str> {
    let mut cuts: Vec<usize> = markers(stream, "---").chain(markers(stream, "...")).collect();
    cuts.sort_unstable();
    let starts = [0].into_iter().chain(cuts.iter().map(|cut| cut + "---".len()));
    let ends = cuts.iter().copied().chain([stream.len()]);
    starts
        .zip(ends)
        .map(|(start, end)| &stream[start..end])
        .filter(|text| has_content(text))
        .collect()
}

/// Widens one of [`documents`] to the whole lines of its own markers.
pub(crate) fn with_markers<'a>(stream: &'a str, document: &str) -> &'a str {
    let (before, rest) = stream.split_at(offset_in(stream, document));
    let line = |text: &str| text.split_inclusive('\n').next().map_or(0, str::len);
    let start = match before.strip_suffix("---") {
        Some(earlier) => earlier.len(),
        None if before.is_empty() => 0,
        None => before.len() + line(document),
    };
    let closing = Some(&rest[document.len()..]).filter(|it| it.starts_with("..."));
    &stream[start..before.len() + document.len() + closing.map_or(0, line)]
}

fn markers<'a>(stream: &'a str, marker: &'static str) -> impl Iterator<Item = usize> + 'a {
    let bytes = stream.as_bytes();
    memmem::find_iter(bytes, marker).filter(move |&at| {
        (at == 0 || bytes[at - 1] == b'\n')
            && bytes.get(at + marker.len()).is_none_or(u8::is_ascii_whitespace)
    })
}

fn has_content(text: &str) -> bool {
    text.lines().map(str::trim_ascii).any(|line| !line.is_empty() && !line.starts_with(['#', '%']))
}
