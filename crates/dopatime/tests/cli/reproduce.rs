use std::collections::BTreeMap;

use crate::{Lab, Row, number, root, rows};

const FALLING_SHORT: [(&str, &str); 11] = [
    ("short-trials-in-A", "not reproduced"),
    ("state-regulation", "partly"),
    ("cognitive-deficit", "partly"),
    ("both-mechanisms", "partly"),
    ("report-brittleness", "partly"),
    ("8.2", "partly"),
    ("cv-5", "partly"),
    ("more-inputs", "not reproduced"),
    ("table-9.1", "partly"),
    ("9.1", "partly"),
    ("geometric-mean", "not reproduced"),
];

#[test]
fn the_verdicts_hold_for_any_seed_and_the_report_is_complete() {
    let lab = Lab::new();
    for (folder, flags) in [("reproduction", ""), ("other", "--seed 77 --out other")] {
        let claims = rows(&lab.ok(&format!("reproduce {flags}")));
        check_verdicts(&claims);
        check_what_claims_rest_on(&claims);
        check_headline(&claims, &lab.read(&format!("{folder}/report.html")));
        check_searches(&lab, &rows(&lab.read(&format!("{folder}/searches.csv"))));
    }
    check_figures(&lab);
    check_verdicts_are_beside_their_figures(&lab.read("reproduction/report.html"));
    check_learner(&lab);
    assert_eq!(rows(&lab.read("reproduction/table-9-1.csv")).len(), 11);
}

fn check_verdicts(claims: &[Row]) {
    let verdicts = claims.iter().map(|row| (&*row["claim"], &*row["verdict"]));
    let falling_short: Vec<_> = verdicts.filter(|&(_, verdict)| verdict != "reproduced").collect();
    assert_eq!((claims.len(), falling_short), (41, FALLING_SHORT.to_vec()));
}

fn check_what_claims_rest_on(claims: &[Row]) {
    let claim = |name: &str| claims.iter().find(|row| row["claim"] == name).unwrap();
    for panel in ["2a", "2b", "2c", "2d", "2e"] {
        assert_eq!(claim(panel)["values"], "ours");
    }
    assert!(claim("2c")["our_values"].contains("appetite_gain 2.3"));
    assert_eq!(claim("8.4")["values"], "published");
    // Blur keeps beliefs in order, so it costs nothing to a child who always gives its best guess.
    assert_eq!(claim("2d")["readings"], "report step");
    assert_eq!(claim("2e")["readings"], "report step");
    assert_eq!(claim("2a")["readings"], "");
}

/// The report and the README both give the counts that the table has.
fn check_headline(claims: &[Row], page: &str) {
    let count = |values: &str| {
        claims
            .iter()
            .filter(|row| row["verdict"] == "reproduced" && row["values"] == values)
            .count()
    };
    let headline = format!(
        "Of {} published claims, {} are reproduced with the published values, and {} with values that we chose.",
        claims.len(),
        count("published"),
        count("ours")
    );
    let readme = std::fs::read_to_string(root().join("README.md")).unwrap();
    assert!(page.contains(&headline), "{headline}");
    assert!(readme.split_whitespace().collect::<Vec<_>>().join(" ").contains(&headline));
}

/// A bound is what an independent search found, and what `simulate` gives for its values.
fn check_searches(lab: &Lab, searches: &[Row]) {
    let accounts =
        [("state-regulation", 0.10, ""), ("cognitive-deficit", 0.05, "--set start_delay=3")];
    for (claim, expected, delay) in accounts {
        let search = searches.iter().find(|row| row["claim"] == claim).unwrap();
        let found = number(search, "best");
        // A step of the grid moves the deficit by about 0.01.
        assert!((found - expected).abs() < 0.015, "{search:?}");
        assert!(found < number(search, "at first"), "{search:?}");
        assert_eq!(search["others pass"], "yes");

        let accuracy = |changes: &str| {
            let command = format!(
                "simulate mfft --seed 5 --set subjects=64 --set trial_seconds=10 --set reward={} \
                 --set action_bias={} {changes}",
                search["reward"], search["action_bias"]
            );
            number(&lab.table(&command)[0], "accuracy")
        };
        let changed = search["changed"].replace(' ', "=");
        let deficit = accuracy("") - accuracy(&format!("--set {changed} {delay}"));
        // Each of the two deficits has a standard error of about 0.0012.
        assert!((found - deficit).abs() < 0.006, "{deficit}: {search:?}");
    }
}

fn check_figures(lab: &Lab) {
    let files = lab.files("reproduction");
    let figures = "1a 1b 2a 2b 2c 2d 2e best-both-mechanisms interaction 8-network 8-1 8-2 8-3 8-4 \
                   9-network 9-1 9-2 9-3 9-4 td-errors extension-gap";
    for figure in figures.split(' ') {
        assert!(files[&format!("figure-{figure}.png")].starts_with(b"\x89PNG"));
        assert!(lab.read(&format!("reproduction/figure-{figure}.svg")).contains("</svg>"));
        assert!(rows(&lab.read(&format!("reproduction/figure-{figure}.csv"))).len() > 5);
    }
    let page = lab.read("reproduction/report.html");
    assert_eq!(page.matches("src=").count(), page.matches("src=\"data:").count());
}

fn check_verdicts_are_beside_their_figures(page: &str) {
    assert_eq!(page.matches("class=\"finding\"").count(), 41);
    let after_2d = page.split_once("figure-2d.svg").unwrap().1;
    assert!(after_2d.split_once("<figure").unwrap().0.contains("<b>2d</b>"));
    for (claim, verdict) in FALLING_SHORT {
        let finding = page.split_once(&format!(">{verdict}</span> <b>{claim}</b>")).unwrap().1;
        let mut details = finding.split("<small>").skip(1);
        let reason = details.find(|detail| !detail.starts_with(['✓', '✗'])).unwrap();
        assert!(reason.find("</small>") > Some(40) && !reason.contains("alues that we"), "{claim}");
    }
}

/// The two extensions that show the TD learner.
fn check_learner(lab: &Lab) {
    let cells = |figure: &str| -> Vec<Vec<String>> {
        let text = lab.read(&format!("reproduction/figure-{figure}.csv"));
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
    };
    let choices = cells("td-impulsivity");
    let p_large = |group: &str| -> Vec<f64> {
        choices.iter().filter(|row| row[0] == group).map(|row| row[2].parse().unwrap()).collect()
    };
    let (plain, biased) = (p_large("choice made once"), p_large("with action bias 0.3"));
    assert!(plain[plain.len() - 1] - plain[0] > 0.5);
    assert!(plain.iter().zip(biased).any(|(plain, biased)| plain - biased > 0.1));

    let mut second_of_largest_error = BTreeMap::new();
    for row in cells("td-errors") {
        let [second, trial, share] = [0, 1, 2].map(|column| row[column].parse::<f64>().unwrap());
        if share == 1.0 {
            second_of_largest_error.entry(trial as u32).or_insert(second as u32);
        }
    }
    let seconds: Vec<u32> = second_of_largest_error.into_values().collect();
    assert_eq!((seconds[0], seconds[seconds.len() - 1]), (30, 0));
    assert!(seconds.is_sorted_by(|earlier, later| earlier >= later));
}
