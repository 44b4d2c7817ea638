//! Finding a file's results in a baseline that spelled its path or its target otherwise.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::Path;

use crate::spool::{BatchKey, Spool, batch_key};
use crate::{Outcome, Target};

/// The batches of a baseline, by the name of their file and their canonical target.
pub(crate) struct Counterparts(HashMap<(OsString, String), Vec<BatchKey>>);

impl Counterparts {
    pub(crate) fn of(spool: &Spool) -> Self {
        let mut batches: HashMap<_, Vec<BatchKey>> = HashMap::new();
        for key in spool.keys() {
            batches.entry(likeness(key)).or_default().push(key.clone());
        }
        Self(batches)
    }

    /// The baseline's results for the file and target of `batch`, which may be none.
    ///
    /// Another path has to lead to the same file, or to have had one of the same functions.
    pub(crate) fn find(&self, spool: &Spool, batch: &[Outcome]) -> io::Result<Vec<Outcome>> {
        let own = batch_key(&batch[0]);
        let mut candidates: Vec<&BatchKey> =
            self.0.get(&likeness(&own)).into_iter().flatten().collect();
        candidates.sort_by_key(|it| {
            std::cmp::Reverse((it.0 == own.0, shared_tail(&it.0, &own.0), it.1 == own.1))
        });
        for key in candidates {
            let earlier = spool.batch(key)?;
            if is_same_file(&key.0, &own.0) || share_a_function(&earlier, batch) {
                return Ok(earlier);
            }
        }
        Ok(Vec::new())
    }
}

fn likeness((file, target): &BatchKey) -> (OsString, String) {
    let name = Path::new(file).file_name().unwrap_or_default().to_owned();
    (name, Target::from_flags(target).canonical())
}

fn shared_tail(one: &str, other: &str) -> usize {
    let [one, other] = [one, other].map(|path| Path::new(path).components().rev());
    one.zip(other).take_while(|(a, b)| a == b).count()
}

fn is_same_file(one: &str, other: &str) -> bool {
    let real = |path: &str| Path::new(path).canonicalize().ok();
    one == other || real(one).is_some_and(|path| Some(path) == real(other))
}

fn share_a_function(earlier: &[Outcome], batch: &[Outcome]) -> bool {
    let earlier: HashMap<_, _> = earlier.iter().map(|it| (it.identity(), it)).collect();
    let is_same = |now: &Outcome, before: &Outcome| {
        now.has_input_of(before) == Some(true) || now.has_program_of(before)
    };
    batch.iter().any(|now| earlier.get(&now.identity()).is_some_and(|before| is_same(now, before)))
}
