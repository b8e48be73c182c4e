//! The report of a fit.

use std::fmt::Write;

use crate::{Lab, Row, number, rows};

const FIT: &str = "fit bisection data.csv --duration ms --response long --total trials --subject id \
                   --model log-gaussian --bootstrap 30 --out out --force";

/// Synthetic counts of long answers, from six subjects in each of two `groups`, with and without a
/// drug. The drug moves the bisection point of the first group alone, by 20%.
fn bisection(groups: [&str; 2]) -> Lab {
    let mut text = "group,drug,id,ms,long,trials\n".to_owned();
    for (place, group) in groups.into_iter().enumerate() {
        for (drug, shift) in [("off", 1.0), ("on", [1.2, 1.0][place])] {
            for id in 0..6 {
                let point = (440.0 + 20.0 * f64::from(id)) * shift;
                for ms in (200..=800).step_by(100) {
                    let long = (30.0 / (1.0 + (point / f64::from(ms)).powi(7))).round();
                    writeln!(text, "\"{group}\",{drug},{id},{ms},{long},30").unwrap();
                }
            }
        }
    }
    let lab = Lab::new();
    lab.write("data.csv", text);
    lab
}

/// What the page has under a `heading`.
fn section(lab: &Lab, heading: &str) -> String {
    let page = lab.read("out/report.html").replace("&#x27;", "'").replace("&#x2f;", "/");
    let (_, rest) = page.split_once(&format!(">{heading}</h2>")).unwrap();
    rest.split("<h2").next().unwrap().split("<figure").next().unwrap().into()
}

/// The first so many numbers in some `text` that come after `words`.
#[track_caller]
fn numbers_after<const N: usize>(text: &str, words: &str) -> [f64; N] {
    let (_, rest) = text.split_once(words).unwrap_or_else(|| panic!("no `{words}` in {text}"));
    let rest = rest.replace('−', "-");
    let words = rest.split([' ', '(', ')', '%']).filter_map(|word| word.parse().ok());
    Vec::from_iter(words.take(N)).try_into().unwrap()
}

/// Checks an estimate and its interval against a table's `row`, to the rounding of three digits.
#[track_caller]
fn assert_matches(shown: [f64; 3], row: &Row, name: &str) {
    let columns = ["", "_low", "_high"].map(|end| number(row, &format!("{name}{end}")));
    let tolerance = 0.0051 * columns.iter().fold(0.0, |most: f64, own| most.max(own.abs()));
    let agree = shown.iter().zip(columns).all(|(shown, own)| (shown - own).abs() <= tolerance);
    assert!(agree, "{shown:?} {columns:?}");
}

#[test]
fn the_finding_has_the_tables_numbers_and_calls_only_real_effects_clear() {
    let lab = bisection(["adhd", "control"]);
    lab.ok(&format!("{FIT} --by group,drug --time-unit ms --seed 77 --where ms!=200"));
    let finding = section(&lab, "Finding");
    let (point, weber) = finding.split_once("Weber ratio").unwrap();

    let contrasts = rows(&lab.read("out/contrasts.csv"));
    let drug = |group: &str| contrasts.iter().find(|row| row["group"] == group).unwrap();
    let shown = numbers_after(point, "It clearly differs by drug in 1 of 2 comparisons: it is ");
    assert_matches(shown, drug("adhd"), "bisection_point");
    assert!(point.contains("higher for on than for off in adhd"), "{point}");
    let groups = rows(&lab.read("out/groups.csv"));
    let highest = point.split_once(" for ").unwrap().1;
    assert_matches(numbers_after(highest, " to "), &groups[1], "bisection_point");

    let [interaction] = numbers_after(point, "clearly differs between adhd and control");
    let expected =
        number(drug("control"), "bisection_point") - number(drug("adhd"), "bisection_point");
    assert!((interaction - expected).abs() < 0.51 && (-120.0..-80.0).contains(&interaction));
    assert!(
        weber.contains("no clear difference by drug") && !weber.contains("It clearly"),
        "{weber}"
    );
    assert!(weber.contains("4320 trials from 12 subjects"), "{weber}");

    let methods = section(&lab, "Methods");
    for words in [env!("CARGO_PKG_VERSION"), "seed 77", "of 168 rows, left out 24", "log-gaussian"]
    {
        assert!(methods.contains(words), "{words}: {methods}");
    }
    // The prior of the location is centred between the logarithms of 300 and 800.
    assert_eq!(numbers_after(&methods.replace(',', ""), "location of the curve"), [6.19, 0.5]);

    // A point of the main figure is the mean of the subjects' own proportions.
    let data = rows(&lab.read("data.csv"));
    let own = data
        .iter()
        .filter(|row| row["group"] == "adhd" && row["drug"] == "off" && row["ms"] == "500");
    let mean = own.map(|row| number(row, "long") / 30.0).sum::<f64>() / 6.0;
    let points = rows(&lab.read("out/figure-curves.csv"));
    let at_500 =
        points.iter().find(|row| !row["low"].is_empty() && number(row, "Duration (ms)") == 500.0);
    assert!((number(at_500.unwrap(), "Proportion of long answers") - mean).abs() < 1e-9);
    assert!(!lab.read("out/figure-estimates.svg").contains("bisection_point"));
}

#[test]
fn a_slope_is_told_as_a_percentage() {
    let lab = bisection(["adhd", "control"]);
    let doses = lab.read("data.csv").replace(",off,", ",0,").replace(",on,", ",10,");
    lab.write("data.csv", doses).ok(&format!("{FIT} --where group=adhd --effects drug"));
    let [change] = numbers_after(&section(&lab, "Finding"), "clearly rises with drug, by ");
    // Ten units make 20%.
    assert!((change - 1.84).abs() < 0.15, "{change}");
    assert!(lab.read("out/figure-curves.svg").contains("drug 10"));
}

#[test]
fn nothing_is_called_clear_without_a_sound_posterior() {
    let lab = bisection(["adhd", "control"]);
    let fit = format!("{FIT} --where group=adhd --by drug");
    lab.ok(&format!("{fit} --draws 10"));
    let finding = section(&lab, "Finding");
    assert!(
        finding.contains("The sampler did not converge") && !finding.contains("clearly"),
        "{finding}"
    );

    lab.ok(&fit.replace("--bootstrap 30", "--bootstrap 0 --model diffusion"));
    let finding = section(&lab, "Finding");
    assert!(
        finding.contains("The sampler was not run") && !finding.contains("clearly"),
        "{finding}"
    );
    assert!(finding.contains("No model wins"), "{finding}");
}

#[test]
fn labels_stay_text_and_a_subject_who_is_left_out_is_counted_and_marked() {
    let lab = bisection(["<script>$x$&", "../up"]);
    let reversed =
        (2..=8).map(|step| format!("../up,off,odd,{step}00,{},30\n", 30 - 4 * (step - 2)));
    lab.write("data.csv", lab.read("data.csv") + &String::from_iter(reversed));
    lab.ok(&format!("{FIT} --by group --where drug=off --time-unit <i>"));

    let files = lab.files("out");
    assert!(files.keys().all(|name| !name.contains("up") || name == "groups.csv"));
    for name in files.keys().filter(|name| name.ends_with(".svg") || name.ends_with(".html")) {
        let text = lab.read(&format!("out/{name}"));
        assert!(!text.contains("<script") && !text.contains("<i>"), "{name}");
    }
    assert!(lab.read("out/figure-curves.svg").contains("&lt;script&gt;$x$&amp;"));
    assert!(lab.read("out/figure-subjects-1.svg").contains("* odd"));
    assert!(section(&lab, "Finding").contains("leave out 1 of 13 sets of data as unusable"));
    assert!(section(&lab, "Methods").contains("leave out 1 of 13 sets"));
}

#[test]
fn data_that_cannot_be_fitted_still_get_a_report_that_says_so() {
    let lab = Lab::new();
    lab.write("data.csv", "id,ms,long,trials\n1,200,9,9\n1,400,9,9\n1,800,9,9\n");
    lab.ok(&FIT.replace("--subject id", ""));
    let finding = section(&lab, "Finding");
    assert!(finding.contains("all long") && finding.contains("No fit is sound"), "{finding}");
}

#[test]
fn a_given_interval_is_marked_and_an_animal_with_no_peak_is_not_said_to_count() {
    let lab = Lab::new();
    let timed = lab.table(
        "simulate peak --set subjects=3 --set trials=20 --set interval=30 --table responses",
    );
    let mut text = "subject,trial,trial_length,time\n".to_owned();
    for row in timed {
        writeln!(text, "{},{},90,{}", row["subject"], row["trial"], row["time"]).unwrap();
    }
    for response in 0..600 {
        writeln!(text, "steady,{},90,{}", response / 30, 1 + 3 * (response % 30)).unwrap();
    }
    lab.write("data.csv", text);
    lab.fails("fit peak data.csv --interval 0", &["--interval must be"]);
    lab.ok("fit peak data.csv --subject subject --interval 30 --bootstrap 0 --model gaussian --out out");
    let points = rows(&lab.read("out/figure-curves.csv"));
    let mark = points.iter().find(|row| row["series"] == "Reinforced time").unwrap();
    assert_eq!(number(mark, "Time in trial (time units)"), 30.0);
    for heading in ["Finding", "Methods"] {
        let text = section(&lab, heading);
        assert!(text.contains("leave out 1 of 4 sets of data for having no peak time"), "{text}");
        assert!(!text.contains("no subject is left out") && !text.contains("were kept"), "{text}");
    }
}

/// The peak procedure has the most tables and figures, and these sets cannot share panels.
#[test]
fn a_hundred_and_fifty_fits_make_a_small_page_and_few_files_and_are_all_drawn() {
    let lab = Lab::new();
    let simulate = "simulate peak --set subjects=25 --set trials=12 --set interval=20,24,28,32,36,40 --table responses";
    lab.write("data.csv", lab.ok(simulate));
    lab.ok("fit peak data.csv --subject subject --bootstrap 0 --model gaussian --out out");
    assert_eq!(rows(&lab.read("out/fits.csv")).len(), 150);

    let files = lab.files("out");
    assert!(files.len() < 57, "{:?}", files.keys());
    assert!(files["report.html"].len() < 5_000_000);
    let sheets =
        files.keys().filter(|name| name.starts_with("figure-subjects") && name.ends_with(".svg"));
    let panels = sheets.map(|name| {
        lab.read(&format!("out/{name}")).matches(">subject ").count()
            + lab.read(&format!("out/{name}")).matches(">* subject ").count()
    });
    assert_eq!(panels.sum::<usize>(), 150);
    assert!(lab.read("out/figure-curves.svg").contains("Reinforced time"));
    assert!(lab.read("out/report.html").contains("Only 15 of the 150 sets are drawn"));
}
