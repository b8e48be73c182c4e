//! Whether data can pin down a theory's parameters.

use dopatime_infer::stats::Z_95;
use dopatime_infer::{Link, Optimum, Status};

use super::answers::{Answers, Block};
use super::grid;
use super::theory::Theory;

/// Sets of parameters that act only through a product or a difference.
const CONFOUNDED: [&[&str]; 2] =
    [&["reward", "brittleness", "report_brittleness"], &["dopamine_setpoint", "tonic_dopamine"]];

fn unidentified(names: &[&str], reason: String) -> Status {
    Status::Unidentified(names.iter().map(|&name| name.into()).collect(), reason)
}

impl Theory {
    /// Why no data at all could pin down its parameters, if that is so.
    pub fn doubt(&self) -> Option<Status> {
        if let Some(set) = CONFOUNDED.iter().find(|set| set.iter().all(|name| self.frees(name))) {
            return Some(unidentified(set, format!("no data can separate {}", set.join(", "))));
        }
        let names = self.free().iter().map(|free| free.name());
        let idle: Vec<_> =
            names.filter(|name| name.contains("dopamine") && !self.table.has_appetite()).collect();
        let reason = format!("without appetite, the data allow any {}", idle.join(", and any "));
        (!idle.is_empty()).then(|| unidentified(&idle, reason))
    }

    /// Why data with so many `lengths` of trial could not, unless their order tells more.
    fn too_few_lengths(&self, lengths: usize) -> Option<Status> {
        let names: Vec<_> = self.free().iter().map(|free| free.name()).collect();
        let reason = format!(
            "{} parameters need as many trial lengths, and there are {lengths}",
            names.len()
        );
        (names.len() > lengths).then(|| unidentified(&names, reason))
    }

    /// Why a population that is tested at so many `lengths` could not pin it down, or could not tell
    /// it from its `rivals`.
    ///
    /// Without appetite, all that a theory says of a child is its accuracy at each length. A rival
    /// with parameters to spare can say the same, and would lose only by its penalty.
    pub fn doubt_among(&self, rivals: &[Self], lengths: usize) -> Option<Status> {
        if self.table.has_appetite() {
            return self.doubt();
        }
        let mimicked = || {
            let mimics =
                |rival: &&Self| !rival.table.has_appetite() && rival.free().len() > lengths;
            let rival = rivals.iter().find(mimics).filter(|_| self.free().len() == lengths)?;
            let reason = format!("{lengths} trial length(s) cannot tell it from {}", rival.name);
            Some(unidentified(&[], reason))
        };
        self.doubt().or_else(|| self.too_few_lengths(lengths)).or_else(mimicked)
    }
}

/// Judges one child's fit by the values that its log-likelihood at the fine grid's `nodes` allows.
pub(super) fn status<const N: usize>(
    theory: &Theory,
    answers: &Answers,
    optimum: &Optimum<N>,
    nodes: &[f64],
) -> Status {
    let is_ordered = answers.blocks.iter().any(|block| matches!(block, Block::Ordered(_)));
    let order_tells = is_ordered && theory.table.has_appetite();
    let too_few = theory.too_few_lengths(answers.lengths).filter(|_| !order_tells);
    if let Some(doubt) = theory.doubt().or(too_few) {
        return doubt;
    }
    let mut least = optimum.at;
    let mut most = optimum.at;
    for node in (0..nodes.len()).filter(|&node| nodes[node] > optimum.value - Z_95 * Z_95 / 2.0) {
        for (axis, value) in grid::values(&theory.table.fine.axes, node).into_iter().enumerate() {
            least[axis] = least[axis].min(value);
            most[axis] = most[axis].max(value);
        }
    }

    let mut names = Vec::new();
    let mut reasons = Vec::new();
    let mut on_bound = None;
    for (axis, free) in theory.free().iter().enumerate() {
        let name = free.name();
        let parameter = free.estimated();
        let (low, high) = parameter.bounds;
        let at = optimum.at[axis];
        let reached = [(least[axis] <= low).then_some(low), (most[axis] >= high).then_some(high)];
        let cut_short = reached.into_iter().flatten().find(|&end| !free.truly_ends_at(end));
        if reached.iter().all(Option::is_some) {
            names.push(name);
            reasons.push(format!("any {name}"));
        } else if let Some(end) = cut_short.filter(|&end| end != at) {
            names.push(name);
            reasons.push(format!("{name} to be {end} or beyond"));
        } else if at == low && parameter.link == Link::Floor {
            on_bound.get_or_insert(Status::Floor(name.into()));
        } else if at == low || at == high {
            on_bound = Some(Status::on_bound(name));
        }
    }
    if names.is_empty() {
        return on_bound.unwrap_or(Status::Ok);
    }
    unidentified(&names, format!("the data allow {}", reasons.join(", and ")))
}
