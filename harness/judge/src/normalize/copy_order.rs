//! The one rule about order. For each part of an AGPR tuple that several PHIs read, llc puts a
//! pair of copies after the tuple's definition, in the order of a hash table:
//!
//! ```text
//! %8:vgpr_32 = V_ACCVGPR_READ_B32_e64 %3.sub1, implicit $exec
//! %9:agpr_32 = COPY %8
//! ```
//!
//! Neighbouring pairs that read one tuple cannot depend on each other, so they are sorted by part.

pub(super) fn sort(lines: &mut [&str]) {
    let mut start = 0;
    while start < lines.len() {
        let pairs = lines[start..].as_chunks_mut::<2>().0;
        let Some((tuple, _)) = pairs.first().and_then(part_read_by) else {
            start += 1;
            continue;
        };
        let reads_tuple = |pair: &&[&str; 2]| part_read_by(pair).is_some_and(|it| it.0 == tuple);
        let count = pairs.iter().take_while(reads_tuple).count();
        pairs[..count].sort_by_key(part_read_by);
        start += 2 * count;
    }
}

/// The tuple and the subregister index, if these lines are such a pair.
fn part_read_by<'a>([read, copy]: &[&'a str; 2]) -> Option<(&'a str, &'a str)> {
    let (result, operands) = read.trim_start().split_once(" = ")?;
    // A `killed` would stand before the `%`, and would make the order matter.
    let source = operands.strip_prefix("V_ACCVGPR_READ_B32_e64 %")?.split(',').next()?;
    let (copy_result, copied) = copy.trim_start().split_once(" = COPY ")?;
    let is_pair =
        copy_result.starts_with('%') && result.split(':').next() == copied.split(',').next();
    source.split_once('.').filter(|_| is_pair)
}
