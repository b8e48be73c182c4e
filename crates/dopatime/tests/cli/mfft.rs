//! `fit mfft` on children who differ. All the data are synthetic.

use crate::{Lab, Row, number};

/// A folder with the cases, and with `data.csv` from one `simulate` command.
fn simulated(arguments: &str) -> Lab {
    let lab = Lab::with("cases/inference");
    lab.write("data.csv", lab.ok(&format!("simulate {arguments}")));
    lab
}

fn overall(lab: &Lab, arguments: &str) -> Vec<Row> {
    let mut rows = lab.table(&format!("fit mfft {arguments} --table comparison"));
    rows.retain(|row| row["scope"] == "overall");
    rows
}

fn winner(rows: &[Row]) -> Option<&str> {
    rows.iter().find(|row| row["winner"] == "true").map(|row| &*row["model"])
}

fn delta_aic(rows: &[Row], model: &str) -> f64 {
    number(rows.iter().find(|row| row["model"] == model).unwrap(), "delta_aic")
}

#[track_caller]
fn assert_holds(row: &Row, name: &str, truth: f64) {
    let interval = number(row, &format!("{name}_low"))..=number(row, &format!("{name}_high"));
    assert!(interval.contains(&truth), "{name} in {row:?}");
}

#[test]
fn differences_between_children_are_not_taken_for_appetite() {
    for (arguments, truth) in [
        ("--config varied-bias.toml --table trials", "basic-td"),
        ("--config varied-bias.toml --table subjects", "basic-td"),
        ("--config varied-deficit.toml --table trials", "cognitive-deficit"),
        ("--config varied-ability.toml --table trials", "ability"),
        ("mfft --set subjects=30 --set trials=20 --table trials", "ability"),
    ] {
        let rows = overall(&simulated(arguments), "data.csv --subject subject");
        assert_eq!(rows.len(), 4);
        assert!(winner(&rows).is_none_or(|winner| winner == truth), "{arguments}: {rows:?}");
        // Appetite frees two more values than ability, so chance may put it a little ahead.
        let behind = delta_aic(&rows, truth) - delta_aic(&rows, "state-regulation");
        assert!(behind < if truth == "ability" { 5.2 } else { 0.0 }, "{arguments}: {behind}");
    }
}

#[test]
fn appetite_wins_where_it_is_true_and_is_estimated_from_everyone() {
    let lab = simulated("--config two-groups.toml --table trials");
    assert_eq!(winner(&overall(&lab, "data.csv --where group=adhd")), Some("state-regulation"));

    let command = "fit mfft data.csv --by group --subject subject --model state-regulation";
    let rows = lab.table(&format!("{command} --table groups"));
    for (group, truth) in [("adhd", 2.3), ("control", 0.0)] {
        let row = rows.iter().find(|row| row["group"] == group).unwrap();
        assert_holds(row, "appetite_gain", truth);
        // The standard error is about 0.15.
        assert!((number(row, "appetite_gain") - truth).abs() < 0.3, "{row:?}");
        assert_eq!([&row["subjects"], &row["left_out"], &row["status"]], ["30", "0", "ok"]);
    }
}

#[test]
fn one_length_of_trial_names_no_winner_among_theories_that_it_cannot_tell_apart() {
    let lab = simulated("--config varied-deficit.toml --set trial_seconds=10 --table trials");
    assert_eq!(winner(&overall(&lab, "data.csv")), None);
    let fits = lab.table("fit mfft data.csv --bootstrap 0");
    let doubted = fits.iter().filter(|fit| fit["status"].contains("trial length"));
    let doubted: Vec<_> = doubted.map(|fit| &fit["model"]).collect();
    assert_eq!(doubted, ["ability", "basic-td", "cognitive-deficit"]);
}

#[test]
fn a_stimulant_is_within_its_interval() {
    let lab = simulated("--config varied-stimulant.toml --table trials");
    let fit =
        lab.table("fit mfft data.csv --free appetite_gain,tonic_dopamine,detection").remove(0);
    assert_holds(&fit, "tonic_dopamine", 0.2);
}

#[test]
fn no_theory_wins_on_data_that_none_can_make() {
    let lab = Lab::with("cases/inference");
    let rows = overall(&lab, "v-shape.csv");
    assert_eq!(winner(&rows), None);
    assert!(rows.iter().all(|row| row["misfit"].starts_with("accuracy at")), "{rows:?}");
    let fit = lab.table("fit mfft v-shape.csv --model basic-td").remove(0);
    assert!(fit["status"].starts_with("poor fit: accuracy at 10 s"), "{fit:?}");
}

#[test]
fn the_longest_trials_that_are_simulated_can_be_fitted() {
    let lab = simulated(
        "mfft --set trial_seconds=5,1000,100000 --set subjects=4 --set trials=20 --table trials",
    );
    let fits = lab.table("fit mfft data.csv --model ability --bootstrap 0");
    // Only the 80 short trials tell of ability, which has a standard error of 0.05.
    assert!((number(&fits[0], "detection") - 0.25).abs() < 0.15);
}

#[test]
fn settings_that_cannot_be_fitted_are_refused_by_name() {
    let lab = simulated("mfft --set trials=20 --table trials");
    let five = "reward,discount,detection,certainty,action_bias";
    lab.fails(&format!("fit mfft data.csv --free {five}"), &["from 1 to 4"]);
    lab.fails("fit mfft data.csv --free reward,reward", &["reward is freed twice"]);
    lab.fails("fit mfft data.csv --set detection=0.3", &["both set and fitted", "--free"]);
    lab.fails("fit mfft data.csv --set trials=3", &["comes from the data"]);
    let fit = lab.table("fit mfft data.csv --free dopamine_setpoint --bootstrap 0").remove(0);
    assert!(fit["status"].starts_with("not identified"), "{fit:?}");
}
