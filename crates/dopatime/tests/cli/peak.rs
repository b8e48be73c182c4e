//! `fit peak`, on synthetic animals.

use crate::{Lab, holds, number, root};

/// Rats that each have one of three intervals. A rat's runs are as wide as its interval to a `power`.
fn rats(power: f64) -> String {
    let mut text = String::from("subject,interval,trial,time\n");
    for rat in 0..9 {
        let interval = [20.0_f64, 40.0, 80.0][rat % 3];
        let width = 15.0 * (interval / 40.0).powf(power) * [0.95, 1.0, 1.05][rat / 3];
        for trial in 0..12 {
            // Steps of irrational size spread the runs' ends evenly, with no random numbers.
            let jitter = |step: f64| ((rat * 12 + trial) as f64 * step).fract() - 0.5;
            let start = interval + width * (0.6 * jitter(0.618) - 0.5);
            let stop = interval + width * (0.6 * jitter(0.414) + 0.5);
            let times =
                (0..20).map(|i| format!("{:.3}", start + (stop - start) * f64::from(i) / 19.0));
            text += &format!("{rat},{interval},{trial},{}\n", Vec::from_iter(times).join(";"));
        }
    }
    text
}

const RATS: &str =
    "fit peak rats.csv --trial-length 3x --model gaussian --bootstrap 40 --draws 100";

#[test]
fn random_bouts_have_no_peak_with_or_without_resampling() {
    let lab = Lab::with("cases/peak");
    for resamples in [0, 20] {
        let fit = |data: &str| lab.table(&format!("fit peak {data} --bootstrap {resamples}"));
        let fits = fit("untimed-bouts.csv --subject subject");
        assert_eq!(fits.len(), 200);
        assert!(fits.iter().filter(|fit| !fit["status"].starts_with("no peak")).count() <= 10);
        assert!(fit("one-burst.csv").iter().all(|fit| fit["status"].starts_with("no peak")));
    }
}

#[test]
fn late_runs_are_counted_and_not_measured() {
    let lab = Lab::with("cases/peak");
    let table =
        |options: &str| lab.table(&format!("fit peak late-runs.csv --bootstrap 10 {options}"));
    let r = |rule: &str| number(&table(&format!("--table correlations {rule}"))[0], "correlation");
    assert!((r("") + 0.35).abs() < 0.005 && (r("--timed-at none") - 0.98).abs() < 0.005);

    let measures = &table("--table measures")[0];
    let counts = ["trials", "timed_trials", "untimed_trials"].map(|column| &*measures[column]);
    assert_eq!(counts, ["40", "38", "2"]);
    assert_eq!(table("--table trials").iter().filter(|trial| trial["timed"] == "true").count(), 38);
    assert!(lab.both("fit peak late-runs.csv --bootstrap 0").1.contains("2 of 40 trials"));
    lab.fails("fit peak late-runs.csv --timed-at midle", &["--timed-at", "`middle`"]);
}

#[test]
fn imported_types_are_fitted_apart_and_another_routines_rows_are_named() {
    let lab = Lab::with("cases/files");
    let fits = lab.table("fit peak two-types.csv --subject subject --model gaussian");
    assert_eq!(Vec::from_iter(fits.iter().map(|fit| &*fit["type"])), ["long", "short"]);
    assert!(number(&fits[0], "peak_time") > 2.0 * number(&fits[1], "peak_time"));

    let mixed = "fit peak psychopy-mixed.csv --time peak.rt --trial-length 9 --bootstrap 0";
    lab.fails(mixed, &["another kind of trial", "--where fi.rt="]);
    let fit = &lab.table(&format!("{mixed} --where fi.rt= --model gaussian"))[0];
    assert!(fit["trials"] == "6" && (number(fit, "height") - 3.35).abs() < 0.01, "{fit:?}");
}

#[test]
fn a_groups_measures_depend_on_no_curve() {
    let lab = Lab::new();
    // The last rat's runs are timed, but too few for any curve.
    lab.write("rats.csv", rats(1.0) + "9,20,1,5;19;20;21\n");
    let groups = |model: &str| {
        let fit = RATS.replace("gaussian", model);
        lab.table(&format!("{fit} --subject subject --where interval=20 --table groups")).remove(0)
    };
    let (gaussian, accumulator) = (groups("gaussian"), groups("accumulator"));
    assert_eq!([&*gaussian["subjects"], &gaussian["left_out"]], ["3", "1"]);
    for name in ["mean_start", "sd_stop_low", "r_start_stop", "r_start_stop_high"] {
        assert_eq!(number(&gaussian, name), number(&accumulator, name), "{name}");
    }
    assert!(holds(&gaussian, "r_start_stop", 0.0), "{gaussian:?}");
}

#[test]
fn scalar_timing_is_told_from_a_constant_width() {
    let lab = Lab::new();
    for power in [1.0, 0.0] {
        lab.write("rats.csv", rats(power));
        for subjects in ["--subject subject", "--trial subject,trial"] {
            let scalar = &lab.table(&format!("{RATS} {subjects} --table scalar"))[0];
            assert!(holds(scalar, "slope", power) && !holds(scalar, "slope", 0.5), "{scalar:?}");
            assert!((number(scalar, "peak_over_interval") - 1.0).abs() < 0.02, "{scalar:?}");
        }
        let curves = lab.table(&format!("{RATS} --subject subject --table superimposition"));
        assert_eq!((curves.len(), &*curves[0]["subject"], &*curves[0]["intervals"]), (1, "", "3"));
        assert_eq!(number(&curves[0], "eta_squared") > 0.95, power == 1.0, "{curves:?}");
    }
}

#[test]
fn the_accumulator_predicts_its_own_single_trials_and_not_those_of_a_fixed_spread() {
    let lab = Lab::new();
    let settings = "--set interval=100 --set memory=100 --set trials=1000";
    lab.write("network.csv", lab.ok(&format!("simulate peak {settings} --table responses")));
    let difference = |data: &str, measure: &str| {
        let rows = lab.table(&format!("fit peak {data} --bootstrap 0 --table simulated"));
        number(rows.iter().find(|row| row["measure"] == measure).unwrap(), "difference")
    };
    // About three standard errors.
    assert!(difference("network.csv", "r_start_stop").abs() < 0.1);
    assert!(difference("network.csv", "sd_stop").abs() < 2.5);

    let mut fixed = String::from("trial,trial_length,time\n");
    for trial in 0..200 {
        let start =
            45.0 + 25.0 * ((f64::from(trial) * 0.618).fract() + (f64::from(trial) * 0.414).fract());
        let times = (0..60).map(|second| format!("{:.2}", start + f64::from(second)));
        fixed += &format!("{trial},300,{}\n", Vec::from_iter(times).join(";"));
    }
    lab.write("fixed.csv", fixed);
    assert!(difference("fixed.csv", "r_start_stop") > 0.3);
}

#[test]
fn the_first_formats_trials_have_no_verdict() {
    let lab = Lab::new();
    lab.copy(&root().join("fixtures/format-1/runs/fit-peak"), ".");
    let trials = lab.table("merge shard-1 shard-2 --table trials");
    assert!(trials.iter().any(|trial| !trial["start"].is_empty()));
    assert!(trials.iter().all(|trial| trial["timed"].is_empty()));
}
