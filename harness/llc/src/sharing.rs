//! Putting the functions of several small files through one start of llc.

use std::collections::HashSet;

use anyhow::Result;
use difftest_mir::Documents;

use crate::{Answer, PassRunner};

impl PassRunner<'_> {
    /// The answers for the functions of each file.
    pub fn run_on_files(self, files: &[Documents]) -> Result<Vec<Vec<Answer>>> {
        let mut answers = vec![Vec::new(); files.len()];
        for group in sharing_groups(files) {
            let functions = group.iter().flat_map(|&at| files[at].functions.clone()).collect();
            let joined = Documents { ir: files[group[0]].ir.clone(), functions };
            let mut joined_answers = self.run(&joined)?.into_iter();
            for at in group {
                answers[at].extend(joined_answers.by_ref().take(files[at].functions.len()));
            }
        }
        Ok(answers)
    }
}

/// Whether a file's functions mean the same among those of other files.
pub fn can_share_llc(file: &Documents) -> bool {
    file.ir.is_none()
        && !file.functions_name_each_other()
        && file.functions.iter().all(|function| !function.name.is_empty())
}

/// The indices of `files`, in groups that can each be joined into one module.
fn sharing_groups(files: &[Documents]) -> Vec<Vec<usize>> {
    let mut alone = Vec::new();
    let mut shared: Vec<(Vec<usize>, HashSet<&str>)> = Vec::new();
    for (at, file) in files.iter().enumerate() {
        if !can_share_llc(file) {
            alone.push(vec![at]);
            continue;
        }
        let names: HashSet<&str> = file.functions.iter().map(|it| &*it.name).collect();
        match shared.iter_mut().find(|(_, taken)| taken.is_disjoint(&names)) {
            Some((group, taken)) => {
                group.push(at);
                taken.extend(names);
            }
            None => shared.push((vec![at], names)),
        }
    }
    alone.into_iter().chain(shared.into_iter().map(|(group, _)| group)).collect()
}
