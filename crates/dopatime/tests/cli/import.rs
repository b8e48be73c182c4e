//! Event records into trials. All the data are synthetic.

use crate::Lab;

const CUT: &str = "--tick 0.1 --trial-type a=530:330:100 --trial-type b=540:340:010";
const SESSION: &str = "Start Date: 01/02/24\nSubject: R1\nBox: 1\nStart Time:  9:00:00\nB:  1.000\nC:\n     \
    0:   5.100  10.530  13.100  14.010  20.001\n     5:  40.330  50.540  80.340 99999990.530  99999991.100\n    10:  0.000\nD:\n  0: 1.330\n";

#[test]
fn sessions_are_cut_by_their_codes_whatever_the_line_ends() {
    let lab = Lab::new();
    let two =
        format!("File: x\n\r\r\n{SESSION}\n{}", SESSION.replace("R1", "R2").replace('\n', "\r"));
    lab.write("one", two)
        .write("two", SESSION.replace("9:00", "11:00").replace('\n', "\r\n"))
        .write("copy", SESSION);
    let (table, notes) = lab.both(&format!("import medpc one two copy --array c {CUT}"));
    let expected = "file,subject,date,box,session,type,trial,trial_length,time\n\
        one,R1,01/02/24,1,1,a,1,3,0.3\none,R1,01/02/24,1,1,b,2,3,\none,R2,01/02/24,1,2,a,3,3,0.3\n\
        one,R2,01/02/24,1,2,b,4,3,\ntwo,R1,01/02/24,1,3,a,5,3,0.3\ntwo,R1,01/02/24,1,3,b,6,3,\n";
    assert_eq!(table, expected);
    assert!(
        ["3 trial(s) cut off", "6 response(s) outside", "is a copy"]
            .iter()
            .all(|note| notes.contains(note)),
        "{notes}"
    );

    lab.write(
        "events.csv",
        "Time;Code\n5;100\n10;530\n13;100\n14;10\n40;330\n50;540\n80;340\n90;530\n",
    );
    let tail = |table: &str| {
        table
            .lines()
            .take(3)
            .map(|line| line.splitn(5, ',').last().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(tail(&lab.ok(&format!("import events events.csv {CUT}"))), tail(expected));
}

#[test]
fn damage_and_wrong_options_are_named() {
    let lab = Lab::new();
    let import = format!("import medpc raw --array C {CUT}");
    for (from, to, words) in [
        ("13.100", "1.3.100", ["line 7", "`1.3.100`"]),
        ("     5:", "    10:", ["line 8", "index 5"]),
        ("40.330", "4.330", ["line 8", "goes back"]),
        ("C:", "E:", ["raw", "no array C"]),
    ] {
        lab.write("raw", SESSION.replace(from, to)).fails(&import, &words);
    }
    lab.write("raw", SESSION).fails(
        "import medpc raw --array C --tick 0.1 --trial-type a=1:2:3",
        &["001, 010, 100, 330"],
    );
    lab.fails("import medpc raw --array C --trial-type a=1:2:3", &["--tick"]);
    lab.fails("import medpc raw --array B --tick 1 --trial-type a=1:2:3", &["single number"]);
    lab.fails("import medpc raw --array C --tick 1 --trial-type a=1:2", &["START:END:RESPONSE"]);
}

#[test]
fn each_layout_has_its_options() {
    let lab = Lab::with("cases/events");
    let peak = "--trial-type peak=530:330:100";
    for arguments in [
        format!("medpc medpc-two-arrays.txt --times D --codes E --tick 0.1 {peak}"),
        format!("medpc medpc-relative.txt --array C --relative --tick 0.1 {peak}"),
        format!("medpc medpc-stripped.txt --skip-lines 16 --tick 0.1 {peak}"),
        format!("events events-no-header.txt --no-header --time 1 --code 2 {peak}"),
        "medpc medpc-array-per-event.txt --tick 1 --trial-type peak=A:B:C".into(),
        "medpc medpc-code-first.txt --array C --code-first 1000000 --tick 0.1 --trial-type p=1:2:3".into(),
        "events events-bids.tsv --time onset --code trial_type --trial-type p=probe:+duration:press".into(),
    ] {
        let rows = lab.table(&format!("import {arguments}"));
        let rows = rows.iter().map(|row| [&row["trial"], &row["trial_length"], &row["time"]]);
        let expected = [["1", "10", "3"], ["1", "10", "5"], ["2", "10", "4"]];
        assert_eq!(Vec::from_iter(rows), expected, "{arguments}");
    }
}
