//! What users stored in format version 1 must always open. These fixtures are never regenerated.

use dopatime_fit::following;
use dopatime_io::Record;

use crate::{Lab, Row, number, root, rows};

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
        .map(|name| Record::read(root().join("fixtures/format-1").join(name), following).unwrap());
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

/// Each stored run's folder, and its command.
const RUNS: [(&str, &str); 14] = [
    ("simulate", "simulate"),
    ("predict", "predict"),
    ("reproduce", "reproduce"),
    ("fit-bisection", "fit bisection"),
    ("fit-bisection-subject", "fit bisection"),
    ("fit-peak", "fit peak"),
    ("fit-peak-subject", "fit peak"),
    ("fit-mfft", "fit mfft"),
    ("fit-mfft-subject", "fit mfft"),
    ("import-medpc", "import medpc"),
    ("import-events", "import events"),
    ("power", "power"),
    ("recover", "recover"),
    ("design", "design"),
];

fn main_table(lab: &Lab, run: &str) -> String {
    lab.read(&format!("runs/{run}/main.csv")).replace('\r', "")
}

#[test]
fn every_commands_record_runs_again() {
    let lab = Lab::with("format-1");
    assert_eq!(lab.files("runs").len(), RUNS.len());
    let here = lab.path("").display().to_string().replace('\\', "/");
    for (run, command) in RUNS {
        let record = lab.read(&format!("runs/{run}/run.json")).replace("/home/ada/study/", &here);
        lab.write("earlier.json", record);
        let (table, notes) = lab.both(&format!("{command} --config earlier.json"));
        assert!(!notes.contains("not the same"), "{run}: {notes}");

        let released = main_table(&lab, run);
        if ["simulate", "import-medpc", "import-events"].contains(&run) {
            assert_eq!(table, released, "{run}");
        }
        // Estimates may improve, but the same things are estimated, in at least the same columns.
        let (now, then) = (rows(&table), rows(&released));
        let mut lost: Vec<_> =
            then[0].keys().filter(|column| !now[0].contains_key(*column)).collect();
        // The MFFT's main table now has each group's typical child, and `subjects` has each child.
        lost.retain(|column| !(command == "fit mfft" && *column == "subject"));
        assert!(lost.is_empty(), "{run}: {lost:?}");
        let first_column = released.split(',').next().unwrap();
        // These two were never results of the paper, and are now figures among the extensions.
        let is_kept = |row: &&Row| !["td-impulsivity", "td-errors"].contains(&&*row[first_column]);
        for row in then.iter().filter(is_kept) {
            assert!(now.iter().any(|new| new[first_column] == row[first_column]), "{run}: {row:?}");
        }
    }
}

#[test]
fn a_records_options_keep_their_meaning() {
    let lab = Lab::with("format-1");
    let stored = lab.ok(
        "fit bisection data/bisection.csv --join data/sites.csv --config runs/fit-bisection/run.json",
    );
    let typed = lab.ok(
        "fit bisection data/bisection.csv --join data/sites.csv --duration ms --response key \
         --bootstrap 20 --by drug --model accumulator,logistic --lapse 0.02 --long L --where site=north",
    );
    assert_eq!(stored, typed);
}

#[test]
fn every_commands_shards_merge_to_the_released_table_without_the_data() {
    let lab = Lab::with("format-1");
    std::fs::remove_dir_all(lab.path("data")).unwrap();
    let sharded: Vec<_> =
        RUNS.iter().filter(|(run, _)| lab.path(&format!("runs/{run}/shard-1")).exists()).collect();
    assert_eq!(sharded.len(), 10);
    for (run, _) in sharded {
        let merge = format!("merge runs/{run}/shard-2 runs/{run}/shard-1");
        let (now, then) =
            (rows(&lab.ok(&format!("{merge} --out {run}"))), rows(&main_table(&lab, run)));
        assert_eq!(now.len(), then.len(), "{run}");
        for (mut now, then) in now.into_iter().zip(then) {
            now.retain(|column, _| column != "reliability");
            assert_eq!(now, then, "{run}");
        }

        let released = Record::read(lab.path(&format!("runs/{run}/run.json")), following).unwrap();
        let merged = lab.files(run);
        for name in released.files.iter().filter(|name| !name.starts_with("figure-")) {
            assert!(merged.get(name).is_some_and(|content| !content.is_empty()), "{run}: {name}");
        }
        assert!(merged.keys().any(|name| name.ends_with(".svg")), "{run}");
    }
    // The folder is in today's format, and still holds the very same run.
    lab.ok("merge runs/power/shard-1 runs/power/shard-2 --out power");
}

#[test]
fn a_long_table_that_was_asked_for_is_still_known() {
    let text = r#"{"format_version": 1, "command": "simulate", "task": "mfft",
                   "options": {"long_tables": ["steps"]}}"#;
    let record = Record::parse("run.json", text, following).unwrap();
    assert!(record.long_tables == ["steps"] && record.options.is_empty());
    let today = Record::parse("run.json", &record.to_json(), following).unwrap();
    assert_eq!((today.format_version, today.long_tables), (2, record.long_tables));
}
