//! Conditions that every subject does, and their power.

use std::collections::BTreeMap;

use crate::{Lab, Row, holds, mean_and_variance, number, rows};

/// Synthetic subjects whose bisection points differ, and whom a drug shifts by different amounts.
const CROSSOVER: &str = "task = 'bisection'
model = 'log-gaussian'
[set]
subjects = 16
trials = 20
location = { mean = 0.9, sd = 0.15 }
[conditions.placebo]
[conditions.drug]
location = { add = 0.04, sd = 0.05 }
";

fn lab(file: &str) -> Lab {
    let lab = Lab::new();
    lab.write("study.toml", file);
    lab
}

/// A column's values in the rows that have all of some labels.
fn column(table: &[Row], name: &str, labels: &[(&str, &str)]) -> Vec<f64> {
    let has_labels = |row: &&Row| labels.iter().all(|(column, label)| row[*column] == *label);
    table.iter().filter(has_labels).map(|row| number(row, name)).collect()
}

#[test]
fn subjects_keep_their_own_values_and_a_condition_shifts_them() {
    let table = lab(CROSSOVER).table(
        "simulate --config study.toml --set subjects=4000 --set durations=1 --table subjects",
    );
    let [placebo, drug] =
        ["placebo", "drug"].map(|name| column(&table, "location", &[("condition", name)]));
    let shifts: Vec<f64> = drug.iter().zip(&placebo).map(|(drug, own)| drug - own).collect();
    // Each tolerance is four standard errors.
    let (mean, variance) = mean_and_variance(&shifts);
    assert!((mean - 0.04).abs() < 0.0032 && (variance.sqrt() - 0.05).abs() < 0.0023);
    assert!((mean_and_variance(&placebo).1.sqrt() - 0.15).abs() < 0.007);
}

#[test]
fn conditions_that_change_nothing_have_independent_trials() {
    let table = Lab::new().table(
        "simulate mfft --condition a,b --set subjects=2000 --set trials=20 --set trial_seconds=5 --table subjects",
    );
    let [a, b] = ["a", "b"].map(|name| column(&table, "accuracy", &[("condition", name)]));
    let changes: Vec<f64> = a.iter().zip(&b).map(|(a, b)| b - a).collect();
    // The ratio has a standard error of about 0.06.
    assert!((mean_and_variance(&changes).1 / mean_and_variance(&a).1 - 2.0).abs() < 0.25);
}

#[test]
fn the_command_line_says_what_a_file_does() {
    let lab = lab(CROSSOVER);
    let typed = lab.ok(
        "simulate bisection --model log-gaussian --condition placebo,drug --set subjects=16 --set trials=20 \
         --set location={mean=0.9,sd=0.15} --set drug.location={add=0.04,sd=0.05}",
    );
    assert_eq!(typed, lab.ok("simulate --config study.toml"));
    assert!(typed.starts_with("condition,duration,p_long,se\nplacebo,0.4,"), "{typed}");
    lab.repeats("simulate", "--config study.toml --sweep cv=0.1,0.3");
}

#[test]
fn a_group_can_have_its_own_effect_of_a_condition() {
    let lab = lab(&format!("{CROSSOVER}[groups.a]\n[groups.b.conditions.drug]\nlocation = 2"));
    let drug = |options: &str, group| {
        let table = lab.table(&format!("simulate --config study.toml --table subjects {options}"));
        column(&table, "location", &[("group", group), ("condition", "drug")])[0]
    };
    assert!(drug("", "a") < 1.6 && drug("", "b") == 2.0);
    assert_eq!(drug("--set a.drug.location=3", "a"), 3.0);
    assert_eq!(drug("--set drug.location=3", "b"), 3.0);
    lab.repeats("simulate", "--config study.toml");
}

#[test]
fn simulated_conditions_are_a_factor_within_subjects() {
    let lab = lab(CROSSOVER);
    lab.write(
        "trials.csv",
        lab.ok("simulate --config study.toml --set subjects=40 --table trials"),
    );
    let (table, notes) = lab.both(
        "fit bisection trials.csv --subject subject --model log-gaussian --order condition=placebo --table contrasts",
    );
    assert!(notes.contains("`condition` is taken to be within subjects"), "{notes}");
    let row = &rows(&table)[0];
    assert!(holds(row, "bisection_point", 0.04) && !holds(row, "bisection_point", 0.0), "{row:?}");
}

#[test]
fn wrong_conditions_are_refused_with_their_line() {
    for (text, words) in [
        ("[set]\ndetection = { add = 0.1 }", &["line 3", "only a condition"][..]),
        ("[conditions.a]\nsubjects = 3", &["line 3", "every subject"]),
        ("[conditions.a]\ntrials = { add = 3 }", &["line 3", "cannot differ"]),
        ("[conditions.a]\ndetection = { add = 0.1, sd = -1 }", &["line 3", "sd of detection"]),
        ("[conditions.a]\ndetection = { add = nan }", &["line 3", "shift of detection"]),
        ("[conditions.a]\ndetection = { ad = 0.1 }", &["line 3", "`add`"]),
        ("[conditions.a]\ndetection = { add = 1, link = 'lg' }", &["line 3", "`log`"]),
        ("[conditions.a]\n[groups.g.conditions.b]", &["line 3", "[conditions.NAME]"]),
        ("model = 'acumulator'", &["line 2", "mfft model"]),
        ("[pilot]\ntrials = 3", &["subjects"]),
    ] {
        lab(&format!("task = 'mfft'\n{text}")).fails("simulate --config study.toml", words);
    }
    lab("task = 'bisection'\n[conditions.a]\ncriterion = { add = 1 }")
        .fails("simulate --config study.toml", &["line 3", "condition `a`", "no value to add to"]);
    lab("task = 'mfft'\n[groups.a]\n[conditions.a]")
        .fails("simulate --config study.toml --set a.detection=0.2", &["conditions.a"]);
    lab(CROSSOVER).fails("power study.toml --test interaction", &["two groups"]);
    lab(CROSSOVER).fails("power study.toml --test paired", &["condition"]);
}

const MIXED: &str = "task = 'mfft'
[set]
trials = 20
trial_seconds = 10
detection = { mean = 0.25, sd = 0.08 }
[groups.a]
[groups.b]
[conditions.before]
[conditions.after]
detection = { add = 0, sd = 0.05 }
";

#[test]
fn with_no_effect_each_test_rejects_as_often_as_alpha() {
    let lab = lab(MIXED);
    // Each test keeps its level beside the other effects, and with groups whose spreads differ.
    for (test, others) in [
        ("group", "--set after.detection={add=0.1}"),
        ("condition", "--set after.detection={add=0} --set b.detection={mean=0.15,sd=0.02}"),
        ("interaction", "--set after.detection={add=0.1,sd=0.05}"),
    ] {
        let command =
            format!("power study.toml --subjects 10 --studies 4000 --test {test} {others}");
        let power = number(&lab.table(&command)[0], "power");
        // The standard error is 0.0034.
        assert!((power - 0.05).abs() < 0.012, "{test}: {power}");
    }
}

#[test]
fn power_agrees_with_t_tests_on_simulated_trials() {
    const STUDIES: usize = 600;
    const SIZE: usize = 10;
    let effects =
        "--set b.detection={mean=0.15,sd=0.06} --set b.after.detection={add=0.06,sd=0.05}";
    let lab = lab(MIXED);
    let trials = lab.ok(&format!(
        "simulate --config study.toml {effects} --set subjects={} --table trials --seed 1",
        STUDIES * SIZE
    ));
    let mut accuracy = BTreeMap::<(&str, &str), Vec<f64>>::new();
    for line in trials.lines().skip(1) {
        let fields: Vec<&str> = line.split(',').collect();
        let own =
            accuracy.entry((fields[0], fields[1])).or_insert_with(|| vec![0.0; STUDIES * SIZE]);
        own[fields[2].parse::<usize>().unwrap() - 1] += f64::from(line.ends_with(",1")) / 20.0;
    }

    // With ten subjects in each of two groups that spread about alike, t has some 17 degrees of freedom.
    for (test, before_weight, first_group_weight) in
        [("group", 1.0, -1.0), ("condition", -1.0, 1.0), ("interaction", -1.0, -1.0)]
    {
        let is_significant = |study: &usize| {
            let [a, b] = ["a", "b"].map(|group| {
                let score = |one: usize| {
                    accuracy[&(group, "after")][one]
                        + before_weight * accuracy[&(group, "before")][one]
                };
                mean_and_variance(&Vec::from_iter((study * SIZE..(study + 1) * SIZE).map(score)))
            });
            (b.0 + first_group_weight * a.0).abs() > 2.11 * ((a.1 + b.1) / SIZE as f64).sqrt()
        };
        let expected = (0..STUDIES).filter(is_significant).count() as f64 / STUDIES as f64;
        let command =
            format!("power study.toml {effects} --subjects {SIZE} --studies 3000 --test {test}");
        let power = number(&lab.table(&command)[0], "power");
        let se = (power * (1.0 - power) * (1.0 / STUDIES as f64 + 1.0 / 3000.0)).sqrt();
        assert!(power > 0.08 && (power - expected).abs() < 3.5 * se, "{test}: {power} {expected}");
    }
}

#[test]
fn a_paired_test_has_the_power_of_the_noncentral_t() {
    // The effect size is 0.8, as so many trials leave next to no error of measurement.
    let table = lab(CROSSOVER).table(
        "power study.toml --subjects 6,12 --studies 1000 --set trials=300 --set cv=0.1 --lapse 0 \
         --set durations=0.8,0.9,1,1.1,1.2,1.3,1.4 --set location={mean=1,sd=0.05} --set drug.location={add=0.08,sd=0.1}",
    );
    // From SciPy. The standard errors are at most 0.016.
    for (row, expected) in table.iter().zip([0.356, 0.714]) {
        assert!((number(row, "power") - expected).abs() < 0.05, "{row:?}");
    }
}

#[test]
fn reliability_is_the_share_of_true_variance() {
    let lab =
        lab("task = 'choice-delay'\nmodel = 'hyperbolic'\n[set]\nlarge_delay = 30\ntrials = 25\n\
         p_large = { mean = 0.5, sd = 0.1 }\n[groups.a]\n[groups.b]");
    // The variance of true chances is 0.01, and the binomial's mean variance is 0.24 / 25.
    let expected = 0.01 / (0.01 + 0.24 / 25.0);
    let power = lab.table("power study.toml --subjects 40");
    // Two groups of 2000 give a standard error of 0.012.
    assert!((number(&power[0], "reliability") - expected).abs() < 0.04, "{power:?}");

    let all = self::lab(CROSSOVER).table("power study.toml --studies 20 --table reliability");
    let measures: Vec<&str> = all[..4].iter().map(|row| &*row["measure"]).collect();
    assert_eq!(measures, ["bisection_point", "weber_ratio", "difference_limen", "p_long"]);
    // These subjects differ in their points, and not in their Weber ratios. There are 200 of them.
    assert!(number(&all[0], "reliability") > 0.85 && number(&all[1], "reliability").abs() < 0.25);
}

#[test]
fn a_doubtful_fit_stays_in_its_test() {
    // Half of the bisection points are beyond the longest duration.
    let table = lab(CROSSOVER).table(
        "power study.toml --studies 10 --set trials=200 --set location={mean=1.6,sd=0.1} --lapse 0",
    );
    assert_eq!(table[0]["failed_subjects"], "0");

    // Nearly every curve is a step.
    let steps = lab(CROSSOVER).table(
        "power study.toml --studies 10 --set cv=0.02 --set trials=5 --measure weber_ratio --table samples",
    );
    assert!(number(&steps[0], "first_mean") < 0.03 && !steps[0]["answer"].contains("fails"));
}

#[test]
fn later_groups_and_conditions_are_each_compared_with_the_first() {
    let lab = lab(&format!("{MIXED}[groups.c]\n[conditions.late]"));
    let table = lab.table("power study.toml --subjects 5 --studies 10");
    assert_eq!(table.len(), 4);
    assert_eq!(table[3]["comparison"], "c against a in the change from before to late");
    lab.repeats("power", "--config study.toml --subjects 5,300 --studies 20");
}
