//! Subjects who follow a fitted model, and the way from a pilot to a sample size.

use dopatime_fit::FITS;

use crate::{Lab, Row, holds, mean_and_variance, number};

/// A synthetic pilot, with two groups in two conditions.
const PILOT: &str = "task = 'bisection'
model = 'logistic'
[set]
durations = [400, 600, 800, 1000, 1200, 1400, 1600]
subjects = 30
trials = 30
cv = { typical = 0.2, sd = 0.25, link = 'log' }
[groups.control]
location = { typical = 900, sd = 0.1, link = 'log' }
[groups.'ADHD \"combined\"']
location = { typical = 1000, sd = 0.2, link = 'log' }
[conditions.1]
location = { add = 0, sd = 0.04, link = 'log' }
[conditions.2]
location = { add = 0.05, sd = 0.04, link = 'log' }
";

const FIT: &str =
    "fit bisection trials.csv --subject subject --model logistic --lapse 0 --bootstrap 20";

fn with_trials(file: &str, options: &str) -> Lab {
    let lab = Lab::new();
    lab.write("pilot.toml", file);
    lab.write("trials.csv", lab.ok(&format!("simulate --config pilot.toml {options}")));
    lab
}

/// The mean and SD of each subject's share of long answers, in one group and condition.
fn spread(subjects: &[Row], group: &str, condition: &str) -> (f64, f64) {
    let own: Vec<&Row> = subjects
        .iter()
        .filter(|row| row["group"] == group && row["condition"] == condition)
        .collect();
    let shares: Vec<f64> = own
        .chunks(7)
        .map(|rows| rows.iter().map(|row| number(row, "p_long")).sum::<f64>() / 7.0)
        .collect();
    let (mean, variance) = mean_and_variance(&shares);
    (mean, variance.sqrt())
}

#[test]
fn a_pilots_file_gives_back_its_groups_and_their_spreads() {
    let lab = with_trials(PILOT, "--table trials");
    lab.ok(&format!("{FIT} --by group --out fit"));
    let file = lab.read("fit/study.toml");
    assert!(file.lines().count() < 55 && file.contains("\nlapse = 0\n"), "{file}");

    let pilot = lab.table("simulate --config pilot.toml --table subjects");
    let next = lab.table("simulate --config fit/study.toml --set subjects=1000 --table subjects");
    for (group, condition) in [("control", "1"), ("control", "2"), ("ADHD \"combined\"", "2")] {
        let (mean, sd) = spread(&pilot, group, condition);
        let (next_mean, next_sd) = spread(&next, group, condition);
        // The file is of these very 30 subjects. Their mean has a standard error of sd / √30, and
        // their SD one of 13%.
        assert!((next_mean - mean).abs() < sd / 30_f64.sqrt(), "{group}: {next_mean} {mean}");
        assert!((next_sd / sd - 1.0).abs() < 0.2, "{group}: {next_sd} {sd}");
    }
}

#[test]
fn the_power_of_a_pilot_is_given_at_both_ends_of_its_interval() {
    let lab = with_trials(PILOT, "--table trials");
    let contrast =
        &lab.table(&format!("{FIT} --where group=control --out fit --table contrasts"))[0];
    let power = "power fit/study.toml --studies 400 --lapse 0";
    let sample = &lab.table(&format!("{power} --subjects 8 --table samples"))[0];
    let [low, high] =
        ["low", "high"].map(|end| number(contrast, &format!("bisection_point_{end}")));
    assert!(low > 0.0 && holds(contrast, "bisection_point", number(sample, "effect")));
    for (end, expected) in [("effect_low", low), ("effect_high", high)] {
        assert!(
            (number(sample, end) - expected).abs() < 0.15 * (high - low),
            "{sample:?} {contrast:?}"
        );
    }

    // A file whose effect is at an end has that end's power. Each has a standard error under 0.025.
    let row = &lab.table(&format!("{power} --subjects 20"))[0];
    let file = lab.read("fit/study.toml");
    let shift =
        file.split("[conditions.2]").nth(1).unwrap().split("location = { add = ").nth(1).unwrap();
    let add = shift.split(',').next().unwrap();
    for (end, column) in [("effect_low", "power_low"), ("effect_high", "power_high")] {
        let at_end = add.parse::<f64>().unwrap() * number(sample, end) / number(sample, "effect");
        lab.write("end.toml", file.replace(&format!("add = {add},"), &format!("add = {at_end},")));
        let own = &lab.table("power end.toml --studies 400 --lapse 0 --subjects 20")[0];
        assert!((number(own, "power") - number(row, column)).abs() < 0.12, "{own:?} {row:?}");
    }

    // More trials in the next study make the pilot no surer.
    let longer = &lab.table(&format!("{power} --subjects 8 --set trials=120 --table samples"))[0];
    let width = |row: &Row| number(row, "effect_high") - number(row, "effect_low");
    assert!((width(longer) - width(sample)).abs() < 1e-9);
    // A condition that the pilot lacked has no interval.
    let added = lab.table("power fit/study.toml --studies 5 --subjects 5 --condition 3");
    assert!(!added[0]["power_low"].is_empty() && added[1]["power_low"].is_empty());
}

#[test]
fn a_pilot_that_shows_no_effect_promises_no_sample() {
    let lab = with_trials(&PILOT.replace("add = 0.05", "add = 0"), "--table trials");
    lab.ok(&format!("{FIT} --where group=control --out fit"));
    let (table, notes) = lab.both("power fit/study.toml --studies 100 --subjects 40 --lapse 0");
    assert!(notes.contains("no sample is sure to be enough"), "{notes}");
    assert!(number(&crate::rows(&table)[0], "power_low") < 0.06, "{table}");
}

#[test]
fn every_fitted_model_makes_data_that_it_recovers() {
    let lab = Lab::new();
    for task in FITS.iter().filter(|task| task.planning.following().task().is_some()) {
        for model in task.models {
            lab.write("model.toml", format!("task = '{}'\nmodel = '{model}'", task.name));
            let recovery =
                lab.table("recover model.toml --subjects 12 --bootstrap 0 --set trials=200");
            let truths = lab.table(
                "recover model.toml --subjects 1 --bootstrap 0 --set trials=9 --table estimates",
            );
            assert!(recovery.len() >= 3, "{model}");
            for row in &recovery {
                let own = truths.iter().find(|own| own["parameter"] == row["parameter"]).unwrap();
                // The mean error of twelve subjects is within four standard errors, or 3% of the truth.
                // An estimate whose truth is 0 cannot err below it.
                let allowed =
                    (4.0 * number(row, "rmse") / 12_f64.sqrt()).min(0.25 * number(own, "truth"));
                let is_floor = number(own, "truth") == 0.0;
                assert!(is_floor || number(row, "bias").abs() < allowed, "{model}: {row:?}");
            }
        }
    }
}

#[test]
fn every_tasks_pilot_leads_to_a_sample_size() {
    for (task, file, table, fit) in [
        (
            "time-reproduction",
            "model = 'observer'\n[set]\ntrials = 8\nlapse = 0.05\ngain = { mean = 1, sd = 0.1 }\n\
             [conditions.a]\n[conditions.b]\ngain = { add = -0.15 }",
            "trials",
            "--model scalar,observer",
        ),
        (
            "choice-delay",
            "model = 'hyperbolic'\n[set]\ntrials = 10\n[conditions.a]\n[conditions.b]\ndiscount_rate = 0.1",
            "trials",
            "--free action_bias --model hyperbolic",
        ),
        (
            "choice-delay",
            "model = 'hyperbolic'\n[set]\ntrials = 40\nlarge_delay = 30\np_large = { mean = 0.4, sd = 0.1 }\n\
             [conditions.a]\n[conditions.b]\np_large = { add = 0.2 }",
            "trials",
            "",
        ),
        (
            "peak",
            "model = 'gaussian'\n[set]\ntrials = 20\nbase = 0.05\n[conditions.a]\n[conditions.b]\npeak_time = 36",
            "responses",
            "--model gaussian",
        ),
        (
            "mfft",
            "[set]\ntrials = 30\ndetection = { mean = 0.15, sd = 0.03 }\n\
             [conditions.a]\n[conditions.b]\ndetection = { add = 0.15 }",
            "trials",
            "--model ability",
        ),
    ] {
        let lab = with_trials(
            &format!("task = '{task}'\n{file}"),
            &format!("--set subjects=10 --table {table}"),
        );
        lab.ok(&format!("fit {task} trials.csv --subject subject --bootstrap 20 --out fit {fit}"));
        let effect = |file| {
            let command = format!("power {file} --subjects 10 --studies 20 --table samples");
            lab.table(&command).swap_remove(0)
        };
        let (truth, planned) = (effect("pilot.toml"), effect("fit/study.toml"));
        assert!(
            holds(&planned, "effect", number(&truth, "effect")),
            "{task}: {planned:?} {truth:?}"
        );
        assert!(!holds(&planned, "effect", 0.0), "{task}: {planned:?}");
    }
}

#[test]
fn a_parameter_of_another_model_is_refused() {
    let lab = Lab::new();
    lab.fails(
        "simulate time-reproduction --model observer --set memory_rate=0.3",
        &["has no memory_rate"],
    );
    lab.fails("simulate peak --model gaussian --set memory=20", &["has no memory"]);
    lab.fails(
        "simulate choice-delay --model hyperbolic --set large_reward=2,3",
        &["large_reward has 2"],
    );
    lab.fails("simulate bisection --model logistic --set criterion=40", &["criterion"]);
}

#[test]
fn labels_that_cannot_be_names_cost_only_the_file() {
    let lab = with_trials(PILOT, "--set subjects=3 --table trials");
    lab.write("trials.csv", lab.read("trials.csv").replace("control", &"x".repeat(300)));
    let (_, notes) = lab.both(&format!("{FIT} --by group --out fit"));
    assert!(
        notes.contains("study.toml is not written") && lab.path("fit/fits.csv").exists(),
        "{notes}"
    );
}

#[test]
fn a_recovery_is_not_ok_if_most_fits_are_doubtful() {
    let lab = Lab::new();
    // The bisection point is just beyond the longest duration, where many trials still place it.
    lab.write("far.toml", "task = 'bisection'\nmodel = 'logistic'\n[set]\nlocation = 1.7");
    let recovery = lab.table("recover far.toml --subjects 12 --lapse 0");
    assert!(recovery[0]["status"].starts_with("doubtful"), "{recovery:?}");
}

#[test]
fn a_steady_group_stays_steady_beside_an_erratic_one() {
    let steady = "[groups.control.conditions.1]\nlocation = { add = 0 }\n\
                  [groups.control.conditions.2]\nlocation = { add = 0 }";
    let file = PILOT.replace("sd = 0.04", "sd = 0.15") + steady;
    let lab = with_trials(&file, "--set subjects=12 --set trials=200 --table trials");
    lab.ok(&format!("{FIT} --by group --out fit"));
    let sample =
        &lab.table("power fit/study.toml --measure p_long --studies 50 --table samples")[0];
    // The changes in P(long) truly have SDs of 0.14 in the first group, and 0.01 in the controls.
    assert!(number(sample, "first_sd") > 0.08 && number(sample, "second_sd") < 0.025, "{sample:?}");
}

#[test]
fn the_same_fit_again_keeps_changes_to_its_study() {
    let lab = with_trials(PILOT, "--set subjects=2 --table trials");
    let fit = "fit bisection trials.csv --subject subject --by group --bootstrap 0 --out fit";
    lab.ok(fit);
    let written = lab.read("fit/study.toml");
    assert!(!lab.both(fit).1.contains("has been changed"));

    lab.write("fit/study.toml", "task = 'mfft'");
    assert!(lab.both(fit).1.contains("has been changed"));
    assert_eq!(lab.read("fit/study.toml"), "task = 'mfft'");
    lab.ok(&format!("{fit} --force"));
    assert_eq!(lab.read("fit/study.toml"), written);
}
