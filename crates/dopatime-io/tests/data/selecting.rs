//! The tests of `--where`.

use dopatime_io::data::RowTest;

use super::*;

/// A trial for each label, of which those that pass a test are read.
fn selecting(cells: &[&str], test: &str) -> Run {
    let rows: String = cells.iter().map(|cell| format!("{cell};1;0\n")).collect();
    let run = Run::new(BISECTION).file(format!("x;duration;response\n{rows}"));
    run.with("by", "x").with("where", test)
}

#[test]
fn a_value_that_matches_nothing_is_named() {
    let data = selecting(&["P1", "P2", "P3"], "x!=p1,P22").read();
    assert_eq!(labels(&data), ["P2", "P3"]);
    assert_noted(&data, "`P22` matches no row; `x` has `P1`, `P2`, `P3`");
    selecting(&["P1"], "x=Q").fails(&["no row is left", "`Q` matches no row"]);
    // A row that another test leaves out still has its value.
    assert_eq!(selecting(&["1", "2"], "x>1").with("where", "x!=1").read().notes.len(), 1);
}

#[test]
fn a_comma_inside_a_value_selects_that_value_or_is_asked_about() {
    let dose =
        |test| Run::new(BISECTION).case("dose-comma.csv").with("by", "dose").with("where", test);
    dose("dose=0,5").fails(&["one value or several", "\"0,5\""]);
    assert_eq!(labels(&dose("dose=\"0,5\"").read()), ["0.5"]);
    assert_eq!(labels(&dose("dose=0.5").read()), ["0.5"]);
    selecting(&["0", "0.5"], "x=0,5").fails(&["\"0.5\" for one"]);
    for (cells, test, expected) in [
        (&["0,5", "1,5", "2,5"][..], "x=0,5,2,5", &["0.5", "2.5"][..]),
        (&["0", "0.5", "5"], "x=0,5", &["0", "5"]),
        (&["0", "0,5", "5"], "x=\"0\", \"5\"", &["0", "5"]),
        (&["Paris, TX", "Rome", "Oslo"], "x!=Paris, TX,Rome", &["Oslo"]),
        (&["1.1", "1.10"], "x=\"1.10\"", &["1.10"]),
    ] {
        assert_eq!(labels(&selecting(cells, test).read()), expected, "{test}");
    }
    assert_noted(&selecting(&["1.1", "1.10"], "x=1.1").read(), "matches `1.1`, `1.10`");
    let grouped = selecting(&["1", "1.000"], "x=1000").with("decimal", "comma");
    assert_eq!(labels(&grouped.read()), ["1000"]);
    assert!("x<1,500".parse::<RowTest>().unwrap_err().cause.contains("1.500 or 1500"));
}

#[test]
fn dates_are_compared_as_dates() {
    let dates = ["2024-01-30", "2024-01-31 00:00:00", "2024-01-31T09:30:00", "2024-02-01"];
    for (test, sets) in [("x=2024-01-31", 1), ("x<=2024-01-31", 3), ("x>2024-01-31 09:00", 2)] {
        assert_eq!(selecting(&dates, test).read().sets.len(), sets, "{test}");
    }
    selecting(&["31.1.24"], "x>2024-01-01").fails(&["line 2", "not a date"]);
}

#[test]
fn a_test_survives_being_written() {
    let values = vec!["a,b".into(), "say \"x\"".into(), String::new()];
    let typed = ["a=1,2", "a!=", "a<=0.5", "a>2024-01-31"].map(|text| text.parse().unwrap());
    for test in typed
        .into_iter()
        .chain([RowTest::among("a", values.clone()), RowTest::not_among("a", values)])
    {
        assert_eq!(test.to_string().parse(), Ok(test));
    }
}
