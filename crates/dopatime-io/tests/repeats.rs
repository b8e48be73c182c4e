//! Rows that differ only in their time take a short cut. A column that counts rows closes it.

use dopatime_io::data::{Frames, PeakColumns, Selection, Series};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// All that reading gives, as text.
fn read(file: &str, frames: &Frames, options: usize) -> String {
    let mut selection = Selection::default();
    selection.reading.files = vec![file.into()];
    match options {
        0 => selection.reading.tests = vec!["time>20".into()],
        1 => selection.reading.missing = vec!["7".into()],
        2 => selection.reading.skip_corrupt = true,
        _ => {}
    }
    let columns = PeakColumns { trial_length: Some("90".into()), ..PeakColumns::default() };
    format!("{:?}", columns.read(&selection, frames).map(|data| (data.sets, data.notes)))
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_short_cut_changes_nothing_in_a_file(
        trials in prop::collection::vec((
            "a|\"a\"|\"a,1\"|\"1\n,2\"|",
            prop::collection::vec("[0-9]{1,2}|[0-9]{1,2}|[1-8]\\.[0-9]{1,3}|7(\\.0{16})?|(NA|1\\.2\\.3|3;4|\\.|)", 1..6),
            "|\"| ",
        ), 1..4),
        options in 0..5_usize,
    ) {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("data.csv");
        let outcome = |step: usize| {
            let mut text = String::from("note,time,trial,row\n");
            for (trial, (note, times, around)) in trials.iter().enumerate() {
                for (row, time) in times.iter().enumerate() {
                    text += &format!("{note},{around}{time}{around},{trial},{}\n", row * step);
                }
            }
            std::fs::write(&path, text).unwrap();
            read(path.to_str().unwrap(), &Frames::new(), options)
        };
        prop_assert_eq!(outcome(0), outcome(1));
    }

    #[test]
    fn the_short_cut_changes_nothing_in_a_data_frame(
        rows in prop::collection::vec((0..3_i64, -5..200), 1..20),
        options in 0..4_usize,
    ) {
        let mut rows = rows;
        rows.sort_by_key(|row| row.0);
        let outcome = |step: i64| {
            let time = |&(_, halves): &(i64, i32)| if halves % 17 == 0 { f64::NAN } else { f64::from(halves) / 2.0 };
            let table = vec![
                ("trial".into(), Series::Whole(rows.iter().map(|row| row.0).collect())),
                ("time".into(), Series::Real(rows.iter().map(time).collect())),
                ("row".into(), Series::Whole((0..rows.len() as i64).map(|row| row * step).collect())),
            ];
            read("frame", &Frames::from([("frame".into(), table)]), options)
        };
        prop_assert_eq!(outcome(0), outcome(1));
    }
}
