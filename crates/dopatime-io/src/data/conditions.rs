//! The conditions in tables that dopatime itself wrote.

use dopatime_tasks::{SIMULATED_BY, TASKS, Task};

use crate::import;

/// The columns of a header that are known to tell conditions apart.
pub(super) fn written_by_dopatime(header: &[String]) -> Vec<String> {
    let has = |name: &str| header.iter().any(|own| own == name);
    if import::COLUMNS.iter().skip_while(|&&name| name != "type").all(|name| has(name)) {
        return vec!["type".into()];
    }
    // A simulation's table has its group, condition and swept parameters, and then its subject.
    let Some(subject) = header.iter().position(|name| name == "subject") else { return Vec::new() };
    if has(SIMULATED_BY) {
        return header[..subject].iter().filter(|name| *name != "group").cloned().collect();
    }
    let is_simulated = |task: &&Task| {
        let has_trials = task.tables.iter().any(|table| table.columns.iter().all(|name| has(name)));
        has_trials || has(task.measure.column)
    };
    let is_condition = |name: &&String| {
        let mut tasks = TASKS.iter().copied().filter(is_simulated);
        tasks.any(|task| *name == "condition" || task.parameter(name).is_ok())
    };
    header[..subject].iter().filter(is_condition).cloned().collect()
}
