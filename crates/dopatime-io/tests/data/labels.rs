//! How rows are divided into sets.

use super::*;

/// One bisection trial for each of some rows of labels.
fn labelled(header: &str, rows: &[&str]) -> Run {
    let rows: String = rows.iter().map(|row| format!("{row},1,0\n")).collect();
    Run::new(BISECTION).file(format!("{header},duration,response\n{rows}"))
}

#[test]
fn spellings_of_one_label_are_one_set() {
    let rows = ["Zoe\u{308}", "Zo\u{eb}", "'-/-", "-/-", "'tis", "x\u{fffe}", "x", "ｘ"];
    assert_eq!(labels(&labelled("id", &rows).with("by", "id").read()), ["'tis", "-/-", "x", "Zoë"]);
    let data =
        labelled("cafe\u{301}", &rows).with("by", "café").with("where", "café=-/-,zoë").read();
    assert_eq!(labels(&data), ["-/-", "Zoë"]);
}

#[test]
fn a_row_with_no_label_is_counted_whatever_its_response() {
    let run = Run::new(BISECTION).file("block,duration,response\n,1,space\n1,1,0\n");
    assert_eq!(run.with("by", "block").read().notes, ["of 2 rows, left out 1 with no `block`"]);
}

#[test]
fn a_workbooks_times_are_labels_and_its_errors_are_not() {
    let data = Run::new(BISECTION).case("time-labels.xlsx").with("by", "delay").read();
    assert_eq!(labels(&data), ["00:00:00.250", "00:00:00.500"]);
    assert_eq!(
        [0, 1].map(|set| rows(&data, set).iter().map(|row| row.trials).sum::<u64>()),
        [70; 2]
    );
    Run::new(BISECTION)
        .case("error-labels.xlsx")
        .with("subject", "id")
        .fails(&["line 2", "`#REF!`"]);
}

#[test]
fn a_guessed_encoding_is_named_and_can_be_overruled() {
    let run = || Run::new(BISECTION).case("micro-1252.csv").with("by", "dose");
    let data = run().read();
    assert_eq!(labels(&data), ["5 µg"]);
    assert_noted(&data, "windows-1252");
    let data = run().with("encoding", "koi8-r").read();
    assert_eq!((labels(&data), data.notes), (vec!["5 ╣g".into()], Vec::new()));
    run().with("encoding", "utf-8").fails(&["line 2", "--encoding"]);
}

#[test]
fn subjects_start_afresh_in_each_group() {
    let run = |rows: &[&str]| labelled("group,subject", rows).with("subject", "subject");
    let restarted = ["a,1", "b,1", "b,2"];
    let data = run(&restarted).read();
    assert_eq!(labels(&data), ["a|1", "b|1", "b|2"]);
    let outline = data.outline;
    assert_eq!((outline.subject, outline.between, outline.auxiliary), (Some(1), vec![0], vec![0]));

    let outline = run(&restarted).with("by", "group").read().outline;
    assert_eq!((outline.between, outline.auxiliary), (vec![0], vec![]));
    assert_eq!(labels(&run(&restarted).with("between", "none").read()), ["1", "2"]);

    let unique = ["a,1", "b,2", ",3"];
    let data = run(&unique).read();
    assert_eq!(labels(&data), ["1", "2", "3"]);
    assert_noted(&data, "--by group");
    assert_eq!(labels(&run(&unique).with("between", "group").read()), ["a|1", "b|2"]);
    assert_eq!(labels(&labelled("group,subject", &restarted).read()), [""]);
}

#[test]
fn children_are_never_pooled() {
    let text = "school,id,trial_seconds,correct\nx,1,5,1\ny,1,5,0\n";
    let data = Run::new(MFFT).file(text).file(text).read();
    assert_eq!(
        (labels(&data), data.outline.subject),
        (vec!["1.csv".into(), "2.csv".into()], Some(0))
    );
    assert_noted(&data, "each file is taken to be one child");

    let outline = Run::new(MFFT).file(text).with("child", "school,id").read().outline;
    assert_eq!(outline.columns, ["school", "id"]);
    assert_eq!((outline.subject, outline.between, outline.auxiliary), (Some(1), vec![0], vec![0]));
    let outline = Run::new(MFFT).file(text.replace("id", "Participant")).read().outline;
    assert_eq!((outline.columns, outline.subject), (vec!["Participant".into()], Some(0)));
}

#[test]
fn a_covariate_is_a_number_in_every_row() {
    let run = |age: &str| {
        labelled("id,drug,age", &["1,x,7.50", &format!("2,y,{age}")])
            .with("subject", "id")
            .with("by", "drug")
            .with("effects", "drug,age")
    };
    let data = run("1e1").read();
    assert_eq!(
        (labels(&data), data.outline.auxiliary),
        (vec!["x|1|7.5".into(), "y|2|10".into()], vec![2])
    );
    run("").fails(&["line 3", "`age`", "every row"]);
    run("old").with("skip_corrupt", "").fails(&["line 3", "`age`", "`old`", "--by"]);
}

#[test]
fn conditions_that_dopatime_wrote_are_kept_apart() {
    let types = || Run::new(PEAK).case("two-types.csv").with("subject", "subject");
    assert_eq!(labels(&types().read()), ["long|R1", "short|R1"]);
    assert_eq!(labels(&types().with("by", "none").read()), ["R1"]);
    assert_eq!(labels(&types().with("where", "type=long").read()), ["R1"]);

    // A parameter after `subject` is one subject's own, and no condition.
    let swept = "inputs,subject,connections,duration,n_long,total,p_long\n\
        5,1,3,20,2,4,0.5\n5,2,4,20,2,4,0.5\n10,1,3,20,2,4,0.5\n";
    let data = Run::new(BISECTION).file(swept).read();
    assert_eq!(labels(&data), ["5", "10"]);
    assert_noted(&data, "each `inputs` is analysed apart");
    let trend = Run::new(BISECTION).file(swept).with("effects", "inputs").read();
    assert_eq!(trend.outline.auxiliary, [0]);
    assert_eq!(labels(&labelled("trials,subject", &["1,1", "2,1"]).read()), [""]);
}
