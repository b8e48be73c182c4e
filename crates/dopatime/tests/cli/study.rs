//! Power, recovery and design.

use crate::{Lab, number};

fn two_groups(task: &str, set: &str, second: &str) -> Lab {
    let lab = Lab::new();
    lab.write(
        "study.toml",
        format!(
            "task = '{task}'\n[set]\n{}\n[groups.a]\n[groups.b]\n{second}",
            set.replace("; ", "\n")
        ),
    );
    lab
}

#[test]
fn identical_groups_are_significant_as_often_as_alpha() {
    for (task, set, studies, measures) in [
        ("mfft", "trials = 20; appetite_gain = 1.8", 4000, "accuracy accuracy@10 linear quadratic"),
        ("choice-delay", "trials = 20; large_delay = 6; discount = 0.86", 2000, "p_large"),
        ("bisection", "trials = 20; criterion = 40", 600, "bisection_point weber_ratio"),
        ("peak", "trials = 10; interval = 20; memory = 20", 400, "peak_time start stop spread"),
    ] {
        let lab = two_groups(task, set, "");
        for measure in measures.split(' ') {
            let (table, notes) = lab.both(&format!(
                "power study.toml --subjects 10 --studies {studies} --measure {measure}"
            ));
            let (power, se) = (
                number(&crate::rows(&table)[0], "power"),
                (0.05 * 0.95 / f64::from(studies)).sqrt(),
            );
            assert!(
                (power - 0.05).abs() < 3.5 * se && notes.contains("do not measurably differ"),
                "{measure}: {power} {notes}"
            );
        }
    }
}

#[test]
fn power_is_that_of_the_noncentral_t() {
    // The bisection point is then the criterion, all but exactly, and the effect size is 0.8.
    let lab = two_groups(
        "bisection",
        "trials = 1000; criterion = { mean = 44, sd = 4 }",
        "criterion = { mean = 47.2, sd = 4 }",
    );
    let rows = lab.table(
        "power study.toml --subjects 10,20,32 --studies 1500 --model log-gaussian --lapse 0",
    );
    // From SciPy's noncentral t, which reaches 0.8 with 26. The standard errors are at most 0.013.
    for (row, expected) in rows.iter().zip([0.395, 0.693, 0.883]) {
        assert!(
            (number(row, "power") - expected).abs() < 0.04
                && (number(row, "effect_size") - 0.8).abs() < 0.03,
            "{row:?}"
        );
    }
    assert!((24.0..=28.0).contains(&number(&rows[0], "smallest_sample")));
}

#[test]
fn hopeless_questions_get_plain_answers() {
    let lab = two_groups("mfft", "trials = 20", "action_bias = 0.6");
    assert!(lab.both("power study.toml --subjects 5").1.contains("the effect size suggests about"));
    let ceiling = "--set detection=1 --set memory_blur=0 --set report_brittleness=100 --set brittleness=100 --set trial_seconds=20";
    let (table, notes) = lab.both(&format!("power study.toml --subjects 5 {ceiling}"));
    assert!(
        table.ends_with("\n5,0,0,,,0,1000,1000,\n") && notes.contains("does not vary"),
        "{table}"
    );
    lab.write("one.toml", "task = 'mfft'")
        .fails("power one.toml --subjects 10", &["two groups", "has 1"]);
    for (options, word) in [
        ("--subjects 1", "--subjects"),
        ("--measure acuracy", "`accuracy`"),
        ("--measure accuracy@7", "trial_seconds 7"),
        ("--target 1", "--target"),
        ("--measure quadratic --set trial_seconds=5,10", "3 trial lengths"),
        ("--studies 10000000 --subjects 100000", "too large"),
    ] {
        lab.fails(&format!("power study.toml --set subjects=5 {options}"), &[word]);
    }
    let lab = two_groups("bisection", "trials = 3; criterion = 40", "");
    assert!(
        number(&lab.table("power study.toml --subjects 5 --studies 20")[0], "failed_subjects")
            > 20.0
    );
}

#[test]
fn a_task_without_theories_says_so() {
    let lab = Lab::new();
    lab.write("peak.toml", "task = 'peak'").fails("recover peak.toml --free inputs", &["--free"]);
    lab.fails("design peak.toml --model gausian,accumulator", &["`gaussian`"]);
}

#[test]
fn recovery_improves_with_the_root_of_the_trials() {
    let lab = Lab::with("examples");
    let rows = lab.table("recover bisection-recovery.toml --sweep trials=25,400 --subjects 400 --bootstrap 0 --lapse 0");
    let errors: Vec<_> = rows
        .iter()
        .filter(|row| row["parameter"] == "bisection_point")
        .map(|row| number(row, "rmse"))
        .collect();
    // Each error has a standard error of 4%, so their ratio has one of 0.23.
    assert!((errors[0] / errors[1] - 4.0).abs() < 0.8, "{errors:?}");
}

#[test]
fn a_parameter_with_no_effect_is_shown_as_not_identified() {
    let lab = Lab::new();
    let set = "trials = 300\naction_bias = { mean = 0.9, sd = 0.15 }\ndopamine_setpoint = { mean = 0.7, sd = 0.2 }";
    let rows = lab
        .write("study.toml", format!("task = 'mfft'\n[set]\n{set}"))
        .table("recover study.toml --subjects 30");
    assert!(
        rows[0]["status"] == "ok" && rows[1]["status"].starts_with("not identified"),
        "{rows:?}"
    );
}

#[test]
fn the_confusion_matrix_credits_each_theory_with_its_own_data() {
    let lab = Lab::new();
    let rows = lab
        .write("study.toml", "task = 'mfft'\n[set]\ntrials = 400")
        .table("recover study.toml --subjects 40 --table confusion");
    assert!(
        rows.len() == 9
            && rows
                .iter()
                .all(|row| (row["model"] == row["credited_to"]) == (number(row, "share") > 0.45))
    );
}

#[test]
fn a_design_does_not_win_by_the_assumed_values_alone() {
    let lab = Lab::new();
    let theories = "[theories.bias]\naction_bias = 1.0\n[theories.poor-sight]\ndetection = 0.2\n";
    lab.write("study.toml", format!("task = 'mfft'\n[set]\nsubjects = 12\ntrials = 20\n{theories}[designs.one]\ntrial_seconds = 10\n[designs.two]\ntrial_seconds = [3, 27]"));
    let rows = lab.table("design study.toml --studies 100");
    // At one length the assumed accuracies are far apart, but either theory can give either.
    assert!(rows[1]["design"] == "one" && number(&rows[1], "fresh_wins") < 0.65, "{rows:?}");
    assert!(
        number(&rows[0], "fresh_wins") > 0.75
            && [&*rows[0]["trials"], &rows[1]["trials"]] == ["20", "60"],
        "{rows:?}"
    );
    lab.write("long.toml", lab.read("study.toml") + "\ntrials = 21")
        .fails("design long.toml", &["`two`", "630", "600"]);
}

#[test]
fn studies_come_again_from_their_record_and_from_shards() {
    let lab = Lab::with("examples");
    lab.repeats("power", "mfft-groups.toml --subjects 4,12 --studies 500 --sweep trials=5,10");
    lab.repeats(
        "recover",
        "bisection-recovery.toml --subjects 5 --bootstrap 10 --model gaussian,logistic --lapse 0",
    );
    lab.repeats("design", "bisection-designs.toml --studies 25 --set subjects=2 --lapse 0");
}
