//! Fits of time reproduction from end to end. All the data are synthetic.

use crate::{Lab, number};

#[test]
fn measures_are_those_worked_by_hand_and_every_trial_is_counted() {
    let lab = Lab::new();
    // Trials are numbered afresh in each block.
    lab.write(
        "data.csv",
        "trial,target,response\n1,2,2\n2,4,3\n3,2,3\n4,4,4\n1,2,6\n2,4,0\n3,2,\n4,4,27000\n",
    );
    let (targets, notes) = lab.both("fit time-reproduction data.csv --table targets");
    assert!(
        notes.contains("left out 1 of the responses") && notes.contains("leave out 2"),
        "{notes}"
    );
    let targets = crate::rows(&targets);
    let measures = lab.table("fit time-reproduction data.csv --table measures");
    let widely = lab.table("fit time-reproduction data.csv --table targets --keep 0:inf");
    for (row, column, expected) in [
        (&targets[0], "ratio", 1.25),
        (&targets[0], "cv", 0.5_f64.sqrt() / 2.5),
        (&targets[1], "absolute_error", 0.125),
        (&targets[1], "left_out", 2.0),
        (&measures[0], "trials", 4.0),
        (&measures[0], "missing", 1.0),
        (&measures[0], "not_positive", 1.0),
        (&measures[0], "outside", 2.0),
        (&measures[0], "slope", 0.5),
        (&measures[0], "indifference_point", 3.0),
        (&widely[0], "ratio", 11.0 / 6.0),
        (&widely[1], "trials", 3.0),
    ] {
        assert!((number(row, column) - expected).abs() < 1e-12, "{column} in {row:?}");
    }
    lab.fails("fit time-reproduction data.csv --keep 3:1", &["--keep", "3:1"]);
    lab.write("zero.csv", "target,response\n0,1\n")
        .fails("fit time-reproduction zero.csv", &["target", "above 0"]);
}

#[test]
fn the_networks_memory_rate_is_recovered_and_its_model_wins() {
    let lab = Lab::new();
    let simulate = "simulate time-reproduction --sweep memory_rate=0.3,0.5,0.7 --set trials=600";
    lab.write("data.csv", lab.ok(&format!("{simulate} --table trials")));
    for fit in lab.table("fit time-reproduction data.csv --model accumulator --bootstrap 0") {
        // About four standard errors.
        assert!((number(&fit, "memory_rate") - number(&fit, "by_memory_rate")).abs() < 0.05);
    }
    for row in lab.table("fit time-reproduction data.csv --table comparison --bootstrap 20") {
        assert_eq!(row["winner"] == "true", row["model"] == "accumulator", "{row:?}");
    }
}

#[test]
fn intervals_cover_the_networks_values() {
    let lab = Lab::new();
    let simulate =
        "simulate time-reproduction --set memory_rate=0.3 --set trials=20 --set subjects=300";
    lab.write("data.csv", lab.ok(&format!("{simulate} --table trials")));
    let fits = lab
        .table("fit time-reproduction data.csv --by subject --model accumulator --bootstrap 200");
    // The network's own gain and cv are from the mean and variance of 120,000 of its responses.
    for (name, truth) in [("memory_rate", 0.3), ("cv", 0.1945), ("gain", 1.026)] {
        let covers = |fit: &&crate::Row| {
            fit["status"] == "ok"
                && number(fit, &format!("{name}_low")) < truth
                && truth < number(fit, &format!("{name}_high"))
        };
        // 93% of 300 is 279, with an SD of 4.4.
        assert!(fits.iter().filter(covers).count() > 265, "{name}");
    }
}

#[test]
fn recovery_is_judged_against_the_cv_that_the_network_has() {
    let lab = Lab::new();
    // At so short a target, the responses' cv is 7% under the clock's 0.2.
    let settings = "--set targets=12 --set trials=40000";
    let simulated = lab.table(&format!("simulate time-reproduction {settings}")).remove(0);
    lab.write("study.toml", "task = 'time-reproduction'\n[set]\ntargets = [11, 13]\ntrials = 5\n");
    let rows = lab.table("recover study.toml --subjects 2 --bootstrap 0 --model accumulator");
    let cv = rows.iter().find(|row| row["parameter"] == "cv").unwrap();
    // With a memory rate of 1, the reading and the response each add as much variance.
    let ratio = number(cv, "true_mean") * 2_f64.sqrt() / number(&simulated, "cv");
    assert!((ratio - 1.0).abs() < 0.02, "{ratio}");
}

#[test]
fn groups_that_differ_in_memory_are_told_apart() {
    let lab = Lab::new();
    lab.write(
        "study.toml",
        "task = 'time-reproduction'\n[set]\nsubjects = 6\ntrials = 10\n\
         [groups.a]\nmemory_rate = 0.8\n[groups.b]\nmemory_rate = 0.3\n",
    );
    lab.write("data.csv", lab.ok("simulate --config study.toml --table trials"));
    let fit = "fit time-reproduction data.csv --subject subject --by group --model accumulator";
    let contrast = lab.table(&format!("{fit} --table contrasts --draws 100")).remove(0);
    assert!(number(&contrast, "memory_rate_high") < -0.2, "{contrast:?}");
    assert!(number(&contrast, "cv_low") < 0.0 && number(&contrast, "cv_high") > 0.0);
    lab.repeats("fit time-reproduction", "data.csv --model scalar --bootstrap 10");

    let power = lab.table("power study.toml --measure memory_rate --subjects 6 --studies 20");
    assert!(number(&power[0], "power") > 0.9);
}
