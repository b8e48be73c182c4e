//! What users stored in format version 1 must always open. These fixtures are never regenerated.

use dopatime_io::Record;

use crate::{Lab, number, root};

fn stored() -> Lab {
    let lab = Lab::with("format-1");
    for name in ["run.json", "parts.jsonl", "subjects.jsonl", "trials.jsonl", "training.jsonl"] {
        lab.write(&format!("shard/{name}"), lab.read(&format!("shard-{name}")));
    }
    lab
}

#[test]
fn an_experiment_file_and_its_record_open_whole() {
    let [file, record] = ["experiment.toml", "run.json"]
        .map(|name| Record::read(root().join("fixtures/format-1").join(name)).unwrap());
    let experiment = record.experiment.as_ref().unwrap();
    assert_eq!(
        (
            experiment.seed,
            experiment.groups().len(),
            experiment.swept().len(),
            experiment.theories().len()
        ),
        (5, 2, 1, 2)
    );
    assert_eq!(
        (experiment.designs(), experiment.budget),
        (file.experiment.as_ref().unwrap().designs(), Some(900.0))
    );
    let lab = stored();
    assert_eq!(lab.ok("simulate --config run.json"), lab.ok("simulate --config experiment.toml"));
}

#[test]
fn a_shard_merges_into_the_tables_that_it_holds() {
    let lab = stored();
    assert_eq!(lab.ok("merge shard"), lab.read("summary.csv").replace('\r', ""));
    assert_eq!(
        lab.table("merge shard --table trials").iter().map(|row| number(row, "trial")).sum::<f64>(),
        96.0
    );
}
