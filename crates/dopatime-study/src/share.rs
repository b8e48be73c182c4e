//! A share of simulated studies or subjects.

/// So many out of so many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// Those that count.
    pub count: u64,
    /// All of them.
    pub of: u64,
}

impl Share {
    /// As a proportion. None of none is 0.
    pub fn value(self) -> f64 {
        self.count as f64 / self.of.max(1) as f64
    }

    /// The proportion's standard error.
    pub fn se(self) -> f64 {
        let share = self.value();
        (share * (1.0 - share) / self.of.max(1) as f64).sqrt()
    }
}
