//! The tables that only the peak procedure has.

mod families;
mod measures;
mod scalar;
mod simulated;
pub(super) mod superimposition;

use crate::TaskTable;

pub(super) const TABLES: &[TaskTable] = &[
    measures::TABLE,
    measures::CORRELATION_TABLE,
    simulated::TABLE,
    scalar::TABLE,
    superimposition::TABLE,
];
