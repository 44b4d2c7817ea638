//! The benchmark's output: a Markdown table, printed a row at a time.

use crate::measure::Cost;

/// The most that a row may cost, as a multiple of what it stands beside.
pub(crate) struct Target {
    pub time: f64,
    pub memory: Option<f64>,
}

pub(crate) struct Table {
    missed: usize,
}

impl Table {
    pub(crate) fn start() -> Table {
        println!("| work | wall time | CPU time | peak memory | target | |");
        println!("|---|---|---|---|---|---|");
        Table { missed: 0 }
    }

    pub(crate) fn all_met(&self) -> bool {
        self.missed == 0
    }

    pub(crate) fn ratios(&mut self, work: &str, [ours, other]: [Cost; 2], target: Target) {
        let cell = |of: fn(Cost) -> f64, unit: &str| {
            let [ours, other, ratio] = [of(ours), of(other), of(ours) / of(other)].map(rounded);
            format!("{ours} / {other} {unit} = **{ratio}**")
        };
        let cells = [
            cell(|it| it.wall_seconds, "s"),
            cell(|it| it.cpu_seconds, "s"),
            cell(|it| it.peak_mib, "MiB"),
        ];
        let memory = target.memory.map(|most| format!(", memory {most}")).unwrap_or_default();
        let is_met = ours.wall_seconds <= target.time * other.wall_seconds
            && target.memory.is_none_or(|most| ours.peak_mib <= most * other.peak_mib);
        self.row(work, cells, &format!("{}{memory}", target.time), is_met);
    }

    pub(crate) fn deadline(&mut self, work: &str, seconds: f64, most: f64) {
        let cells = [format!("**{}** s", rounded(seconds)), String::new(), String::new()];
        self.row(work, cells, &format!("{most} s"), seconds <= most);
    }

    fn row(&mut self, work: &str, cells: [String; 3], target: &str, is_met: bool) {
        self.missed += usize::from(!is_met);
        let verdict = if is_met { "met" } else { "missed" };
        println!("| {work} | {} | {target} | {verdict} |", cells.join(" | "));
    }
}

/// Three significant digits.
fn rounded(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}
