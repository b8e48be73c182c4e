//! The patterns that the paper describes, as tests on two groups' accuracies.

use super::simulator::Curve;
use crate::reproduce::check::{Inequality, above, below, greatest, least};

/// Two accuracies differ when they are further apart than this.
pub(super) const DIFFERS: f64 = 0.01;
/// An effect smaller than this is hardly one.
pub(super) const SLIGHT: f64 = 0.03;

/// The accuracies of controls and of a changed group.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub control: &'a Curve,
    pub changed: &'a Curve,
}

/// How much accuracy rises from each trial length to the next.
pub(super) fn gains(accuracy: &Curve) -> impl Iterator<Item = f64> {
    accuracy.values().zip(accuracy.values().skip(1)).map(|(shorter, longer)| longer - shorter)
}

impl Pair<'_> {
    pub fn deficit(self, seconds: u32) -> f64 {
        self.control[&seconds] - self.changed[&seconds]
    }

    /// The deficit at each trial length.
    pub fn deficits(self) -> impl Iterator<Item = f64> {
        self.changed.keys().map(move |&seconds| self.deficit(seconds))
    }

    /// The largest fall in the changed group from one length to the next.
    pub fn largest_fall(self) -> f64 {
        greatest(gains(self.changed).map(|gain| -gain))
    }

    pub fn never_declines(self) -> Inequality {
        below("largest fall with length", self.largest_fall(), DIFFERS)
    }

    pub fn worse_up_to(self, seconds: u32) -> Inequality {
        let deficits = self.changed.range(..=seconds).map(|(&length, _)| self.deficit(length));
        above(&format!("smallest deficit up to {seconds} s"), least(deficits), DIFFERS)
    }

    pub fn long_trials_suffer(self) -> Vec<Inequality> {
        vec![
            above("deficit at 15 s", self.deficit(15), 2.0 * SLIGHT),
            below("at 5 s", self.deficit(5), SLIGHT),
        ]
    }

    pub fn both_ends_suffer(self) -> Vec<Inequality> {
        vec![
            above(
                "deficit at 5 s beyond that at 10 s",
                self.deficit(5) - self.deficit(10),
                DIFFERS,
            ),
            above("at 15 s", self.deficit(15) - self.deficit(10), DIFFERS),
            above("fall from 10 to 15 s", self.changed[&10] - self.changed[&15], DIFFERS),
        ]
    }

    /// All that is known of real children at 5, 10 and 15 s. That they are level at 10 s comes last.
    pub fn like_the_children(self) -> Vec<Inequality> {
        let mut tests = self.both_ends_suffer();
        tests.push(above(
            "controls' smaller gain with length",
            least(gains(self.control)),
            DIFFERS,
        ));
        tests.push(below("deficit at 10 s", self.deficit(10), SLIGHT));
        tests
    }
}
