//! Trials with responses at any time.

use super::*;

/// The first set's trials, each as its name, its length and its times.
fn trials(data: &Dataset) -> Vec<String> {
    let Observations::Times { trials, names } = &data.sets[0].observations else { panic!() };
    let names = names.iter().map(|name| name.collect::<Vec<_>>().join("|"));
    names
        .zip(trials.iter())
        .map(|(name, (times, length))| format!("{name} {length} {times:?}"))
        .collect()
}

fn peak(text: impl AsRef<[u8]>, length: &str) -> Run {
    Run::new(PEAK).file(text).with("trial_length", length)
}

#[test]
fn lists_and_thousands_are_told_apart() {
    let data = Run::new(PEAK).case("numpy2-lists.csv").with("trial_length", "9").read();
    assert_eq!(trials(&data), ["1 9 [2.5, 3.1]", "2 9 [2.8, 3.3]"]);
    let data = Run::new(PEAK).case("peak-thousands.csv").with("trial_length", "9000").read();
    assert_eq!(trials(&data)[..2], ["1 9000 [2950.5]", "2 9000 [3100.2]"]);
}

#[test]
fn another_routines_rows_are_not_trials_with_no_response() {
    let run = || {
        Run::new(PEAK).case("psychopy-mixed.csv").with("time", "peak.rt").with("trial_length", "9")
    };
    run().fails(&["line 2", "18 row(s)", "`fi.rt`", "--where fi.rt="]);
    assert_eq!(trials(&run().with("where", "fi.rt=").read()).len(), 6);
    let keys = "keys,time\n\"['a', 'a']\",\"[1, 2]\"\n[],\n";
    assert_eq!(trials(&peak(keys, "9").read()), ["2 9 [1.0, 2.0]", "3 9 []"]);
}

#[test]
fn a_length_may_be_a_multiple_of_the_interval() {
    let text = "interval,trial,time\n30,1,80\n30,1,95\n60,2,95\n";
    let data = peak(text, "3x").read();
    assert_eq!((trials(&data), data.outline.interval), (vec!["1 90 [80.0]".into()], Some(0)));
    peak("trial,time\n1,1\n", "3x").fails(&["--interval"]);
    peak(text, "0x").fails(&["above 0"]);
}

#[test]
fn what_is_left_out_is_counted_by_its_cause() {
    let data =
        peak("trial,time\n-,\n1,3;4;0;0;0\n2,6;5;12;NA;99\n", "10").with("missing", "99").read();
    assert_eq!(trials(&data), ["1 10 [3.0, 4.0]", "2 10 [6.0, 5.0]"]);
    for note in ["3 time(s) of 0", "1 response(s) outside", "2 missing", "first in 1.csv, line 4"] {
        assert_noted(&data, note);
    }
}

#[test]
fn a_long_end_with_no_response_is_pointed_out() {
    let text: String = (1..=74).map(|time| format!("1,{time}\n")).collect();
    let read = |length| peak(format!("trial,time\n{text}"), length).read();
    assert_noted(&read("150"), "no trial has a response after 74, yet trials are read as 150 long");
    assert!(read("90").notes.is_empty());
    assert_noted(&read("0.5"), "no trial has a response;");
}

#[test]
fn subjects_rows_may_alternate_and_a_corrupt_row_costs_its_trial() {
    let text = "subject,trial,time\na,1,1\nb,1,2\na,1,3\na,2,x\na,2,4\na,3,5\na,3.0,6\n";
    let data = peak(text, "9").with("subject", "subject").with("skip_corrupt", "").read();
    assert_eq!(trials(&data), ["a|1 9 [1.0, 3.0]", "a|3 9 [5.0, 6.0]"]);
    assert_noted(&data, "1 trial(s) with a corrupt row");
    Run::new(PEAK).file("trial,trial_length,time\n1,9,1\n1,8,2\n").fails(&["line 3", "8 here"]);
}
