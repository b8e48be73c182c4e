//! Which rival gets the credit for data.

use crate::Share;

/// How often the data that one model made were credited to each rival, by the lowest AIC.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Credits {
    /// For each rival, in order.
    pub to_rivals: Vec<u64>,
    /// The ties, and the data that some rival could not be fitted to.
    pub to_none: u64,
}

impl Credits {
    pub(crate) fn new(rivals: usize) -> Self {
        Self { to_rivals: vec![0; rivals], to_none: 0 }
    }

    pub(crate) fn add(&mut self, winner: Option<usize>) {
        match winner {
            Some(rival) => self.to_rivals[rival] += 1,
            None => self.to_none += 1,
        }
    }

    pub(crate) fn merge(&mut self, more: &Self) {
        self.to_none += more.to_none;
        for (sum, more) in self.to_rivals.iter_mut().zip(&more.to_rivals) {
            *sum += more;
        }
    }

    fn total(&self) -> u64 {
        self.to_rivals.iter().sum::<u64>() + self.to_none
    }

    /// The share that one rival gets.
    pub fn share(&self, rival: usize) -> Share {
        Share { count: self.to_rivals[rival], of: self.total() }
    }

    /// Each rival's name and share, and then those of `none` if it has any.
    pub fn named<'a>(&self, rivals: &'a [String]) -> Vec<(&'a str, Share)> {
        let named = |(index, name): (usize, &'a String)| (name.as_str(), self.share(index));
        let mut shares: Vec<_> = rivals.iter().enumerate().map(named).collect();
        if self.to_none > 0 {
            shares.push(("none", Share { count: self.to_none, of: self.total() }));
        }
        shares
    }
}
