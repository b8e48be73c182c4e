//! Every layout of event records gives the same trials. All the records are synthetic.

use std::path::{Path, PathBuf};

use dopatime_io::FileError;
use dopatime_io::data::{Frames, Reading};
use dopatime_io::import::{Cuts, EventColumns, Imported, MedpcLayout, TrialType};
use dopatime_tasks::Datum;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, from_value, json};

/// The trial, length and time of each row.
const TWO_TRIALS: [&str; 3] = ["1 10 3", "1 10 5", "2 10 4"];
const PEAK: &str = "peak=530:330:100";

type Outcome = Result<Imported, FileError>;

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/cases/events").join(name)
}

fn cuts(types: &str, tick: f64) -> Cuts {
    Cuts::new(types.split(' ').map(|text| text.parse().unwrap()).collect(), tick).unwrap()
}

fn medpc(path: PathBuf, layout: Value, cuts: Cuts) -> Outcome {
    from_value::<MedpcLayout>(layout).unwrap().read(&[path], cuts)
}

/// `options` are those of the columns and of the reading.
fn events(path: PathBuf, options: Value, types: &str) -> Outcome {
    let reading = Reading { files: vec![path], ..from_value(options.clone()).unwrap() };
    from_value::<EventColumns>(options).unwrap().read(&reading, &Frames::new(), cuts(types, 1.0))
}

fn with_file(text: &str, read: impl FnOnce(PathBuf) -> Outcome) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    read(file.path().into())
}

fn rows(imported: &Imported) -> Vec<String> {
    let mut rows = Vec::new();
    let text = |datum: &Datum| datum.number().map_or("-".into(), |x| x.to_string());
    let mut push = |row: &[Datum]| {
        rows.push(row[6..].iter().map(text).collect::<Vec<_>>().join(" "));
        Ok(())
    };
    imported.rows(&mut push).unwrap();
    rows
}

#[track_caller]
fn assert_fails(outcome: Outcome, words: &[&str]) {
    let error = outcome.unwrap_err().to_string();
    assert!(words.iter().all(|word| error.contains(word)), "{error}");
}

#[test]
fn every_medpc_layout_gives_the_same_trials() {
    for (name, layout, types, tick) in [
        ("plain", json!({"array": "C"}), PEAK, 0.1),
        ("plain", json!({"array": "c:"}), "peak=.53:+10:.1", 0.1),
        ("two-arrays", json!({"times": "D", "codes": "E"}), PEAK, 0.1),
        ("array-per-event", json!({}), "peak=A:B:C", 1.0),
        ("array-per-event", json!({}), "peak=A:+10:C", 1.0),
        ("relative", json!({"array": "C", "relative": true}), PEAK, 0.1),
        ("code-first", json!({"array": "C", "code_first": 1_000_000}), "peak=1:2:3", 0.1),
        ("stripped", json!({"array": "C", "skip_lines": 16}), PEAK, 0.1),
        ("seal-2-decimals", json!({"array": "C"}), PEAK, 0.1),
        ("saved-twice", json!({"array": "C"}), PEAK, 0.1),
    ] {
        let imported =
            medpc(case(&format!("medpc-{name}.txt")), layout, cuts(types, tick)).unwrap();
        assert_eq!(rows(&imported), TWO_TRIALS, "{name}");
        let notes = imported.notes.join("; ");
        assert_eq!(
            notes.contains("line 1: the session is an earlier, partial"),
            name == "saved-twice"
        );
    }
}

#[test]
fn every_table_of_events_gives_the_same_trials() {
    let bare = json!({"no_header": true, "time": "1", "code": "2"});
    let bids = json!({"time": "onset", "code": "trial_type"});
    for (name, options, types, note) in [
        ("no-header.txt", bare, PEAK, ""),
        ("before-clock-reset.csv", json!({}), PEAK, "2 event(s) from before the clock was reset"),
        ("bids.tsv", bids, "peak=probe:+duration:press", "1 trial(s) end after"),
    ] {
        let imported = events(case(&format!("events-{name}")), options, types).unwrap();
        assert_eq!(rows(&imported), TWO_TRIALS, "{name}");
        assert!(imported.notes.concat().starts_with(note), "{:?}", imported.notes);
    }
}

#[test]
fn a_tick_may_hold_one_trials_end_and_the_next_ones_start() {
    let imported =
        medpc(case("medpc-same-tick.txt"), json!({"array": "C"}), cuts(PEAK, 0.1)).unwrap();
    assert_eq!(rows(&imported), ["1 10 3", "2 10 4", "3 10 5"]);
    assert!(imported.notes.is_empty(), "{:?}", imported.notes);

    let read = |text, types| rows(&with_file(text, |path| events(path, json!({}), types)).unwrap());
    let shared_end = "time,code\n0,a\n5,b\n5,press\n5,end\n6,press\n9,end\n";
    assert_eq!(read(shared_end, "a=a:end:press b=b:end:press"), ["1 5 5", "2 4 1"]);
    let fixed = "time,code\n0,a\n5,press\n5,a\n11,press\n20,a\n22,a\n30,x\n";
    assert_eq!(read(fixed, "a=a:+5:press"), ["1 5 5", "2 5 -", "3 5 -"]);
}

#[test]
fn a_wrong_layout_is_told_what_the_file_has_and_what_to_try() {
    let read =
        |name: &str, layout| medpc(case(&format!("medpc-{name}.txt")), layout, cuts(PEAK, 0.1));
    let array = |letter| json!({"array": letter});
    assert_fails(read("stripped", array("C")), &["--skip-lines"]);
    assert_fails(read("relative", array("C")), &["line 11", "--relative"]);
    assert_fails(read("code-first", array("C")), &["`1000100`", "--code-first"]);
    assert_fails(read("two-arrays", array("C")), &["no array C", "D (7 values", "E (7 values"]);
    assert_fails(read("two-arrays", array("D")), &["codes found are: 000", "--times and --codes"]);
    assert_fails(read("two-arrays", json!({})), &["D (7 values", "--array"]);
    assert_fails(read("two-arrays", json!({"times": "D"})), &["--codes"]);
    assert_fails(
        read("array-per-event", json!({"times": "A", "codes": "C"})),
        &["line 15", "differ"],
    );
    for text in ["a=1:+0:3", "a=1:+:3", "a=1:2:1", "a=1:2"] {
        assert!(text.parse::<TrialType>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_lines_give_sound_trials_or_an_error(
        lines in prop::collection::vec("C:|D:|A: 1|Box: é|Subject:|é:|:|[0-4]:( [0-9]{0,2}[.,]?[0-3é]{0,2}){0,5}", 0..8),
        layout in prop::sample::select(vec![
            json!({"array": "C"}),
            json!({"array": "C", "relative": true}),
            json!({"array": "C", "code_first": 10}),
            json!({"times": "C", "codes": "D"}),
            json!({"skip_lines": 1}),
        ]),
    ) {
        let text = format!("C:\n0: 1.1 2.2\n{}", lines.join("\n"));
        let read = |path| medpc(path, layout, cuts("a=100:200:300 b=1:+1:2", 0.1));
        for row in with_file(&text, read).iter().flat_map(rows) {
            let numbers: Vec<f64> = row.split(' ').filter_map(|cell| cell.parse().ok()).collect();
            prop_assert!(numbers[1] > 0.0 && numbers[2..].iter().all(|time| (0.0..=numbers[1]).contains(time)));
        }
    }
}
