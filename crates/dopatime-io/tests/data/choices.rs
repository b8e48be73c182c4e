//! Numbers, counts and answers.

use std::sync::Arc;

use dopatime_io::data::{Frame, Series, has_changed, skipped_table};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn curve() -> Vec<[f64; 3]> {
    let longs = [0.0, 1.0, 3.0, 5.0, 8.0, 9.0, 10.0];
    (2..).zip(longs).map(|(step, long)| [f64::from(200 * step), long, 10.0]).collect()
}

fn case(name: &str) -> Run {
    Run::new(BISECTION).case(name)
}

#[test]
fn other_programs_files_give_the_same_counts() {
    let log = case("presentation.log").with("duration", "ms(num)").with("response", "resp(num)");
    for (place, run) in [
        case("counts-plain.csv"),
        case("counts-short-long.csv"),
        case("counts-short-long.csv").with("response", "n_long").with("short", "n_short"),
        case("thousands-point.tsv").with("decimal", "comma"),
        case("thousands-text.xlsx").with("decimal", "comma"),
        case("merged-subject.xlsx").with("subject", "subject"),
        case("r-write-table.tsv"),
        log.with("where", "Event Type=Picture"),
    ]
    .into_iter()
    .enumerate()
    {
        let data = run.read();
        assert_eq!((data.sets.len(), numbers(&data, 0)), (1, curve()), "case {place}");
    }
}

#[test]
fn a_point_among_hundreds_is_asked_about() {
    case("thousands-point.tsv").fails(&["line 5", "`1.000`", "--decimal"]);
    case("thousands-text.xlsx").fails(&["line 5", "`1.000`", "--decimal"]);
    let data =
        Run::new(BISECTION).file("duration\tresponse\n1.000\t0\n1.500\t1\n2.000\t1\n").read();
    assert_eq!(numbers(&data, 0), [[1.0, 0.0, 1.0], [1.5, 1.0, 1.0], [2.0, 1.0, 1.0]]);
}

#[test]
fn a_workbooks_own_numbers_keep_their_point_whatever_the_decimal_mark() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["duration", "response"]).unwrap();
    sheet.write_row(1, 0, [1.125, 1.0]).unwrap().write_row(2, 0, ["1.125", "0"]).unwrap();
    let run = Run::new(BISECTION).file(book.save_to_buffer().unwrap());
    let data = run.with("decimal", "comma").read();
    assert_eq!(numbers(&data, 0), [[1.125, 1.0, 1.0], [1125.0, 0.0, 1.0]]);
}

#[test]
fn counts_are_never_taken_for_a_column_of_codes() {
    let run = Run::new(BISECTION).file("duration,a,b\n1,0,10\n2,1,9\n3,3,7\n");
    run.with("response", "a").with("short", "b").fails(&["line 4", "--total"]);
}

#[test]
fn spaces_separate_and_a_header_may_be_absent() {
    let expected = [[0.5, 0.0, 1.0], [2.0, 1.0, 1.0]];
    let r_table = "\"duration\" \"response\"\n\"1\" 0.5 \"S\"\n\"2\" 2 \"L\"\n";
    assert_eq!(numbers(&Run::new(BISECTION).file(r_table).read(), 0), expected);
    for text in ["  0.5   0\n  2     1 \n", "0,5;0\n2;1\n", "0.5,0\n2,1"] {
        let run = Run::new(BISECTION).file(text).with("no_header", "");
        assert_eq!(numbers(&run.with("duration", "1").with("response", "2").read(), 0), expected);
    }
}

#[test]
fn a_wide_sheet_is_read_as_its_long_form() {
    let wide = |run: Run| {
        run.with("correct", "correct_5,correct_10,correct_15")
            .with("trial_seconds", "5,10,15")
            .with("total", "20")
            .with("child", "ID")
    };
    let data = wide(Run::new(MFFT).case("mfft-wide.csv")).with("by", "Drug").read();
    assert_eq!((data.sets.len(), &*labels(&data)[0]), (120, "MPH|S001"));
    assert_eq!(numbers(&data, 0), [[5.0, 11.0, 20.0], [10.0, 18.0, 20.0], [15.0, 17.0, 20.0]]);

    let sheet =
        |row: &str| wide(Run::new(MFFT).file(format!("ID,correct_5,correct_10,correct_15\n{row}")));
    let data = sheet("a,3,,9\nb,1,x,2\n").with("skip_corrupt", "").read();
    assert_eq!(
        (data.sets.len(), numbers(&data, 0)),
        (1, vec![[5.0, 3.0, 20.0], [15.0, 9.0, 20.0]])
    );
    assert_noted(&data, "1 empty cell(s)");
    sheet("a,1,2,3\n").with("trial_seconds", "5,10").fails(&["--trial-seconds has 2 values"]);
    sheet("a,1,2,3\n").with("trial_seconds", "5,0,15").fails(&["--trial-seconds", "above 0"]);
    sheet("a,1,2,3\n").with("total", "2.5").fails(&["--total", "2.5"]);
}

#[test]
fn an_order_that_is_kept_has_its_blanks_and_sessions() {
    let text = "subject,trial,trial_seconds,correct\n1,1,10,1\n1,2,5,\n1,3,10,0\n2,1,5,NA\n";
    let data = Run::new(MFFT).file(text).file(text).read();
    assert_eq!(numbers(&data, 0), [[10.0, 1.0, 1.0], [5.0, -1.0, 1.0], [10.0, 0.0, 1.0]].repeat(2));
    assert_eq!(Vec::from_iter(rows(&data, 0).iter().map(|row| row.session)), [0, 0, 0, 1, 1, 1]);
    assert_noted(&data, "4 trial(s) with no `correct`");
    assert_noted(&data, "left out, with no trial to use: `2`");

    Run::new(MFFT).file(format!("{text}1,1,10,1\n")).fails(&["line 6", "`1` again", "--child"]);
    let days = "subject,session,trial,trial_seconds,correct\n1,a,1,5,1\n1,b,1,5,0\n";
    assert_eq!(rows(&Run::new(MFFT).file(days).read(), 0)[1].session, 1);
}

#[test]
fn quantities_are_never_added_up() {
    let response = Response::Quantity(column(&["response"], KeywordKind::Text));
    let text = "trial_seconds,response\n2,1.5\n2,-9\n2,2.5\n";
    let run =
        |order| Run::new(DataLayout { response, order, ..MFFT }).file(text).with("missing", "-9");
    assert_eq!(numbers(&run(Order::Ignored).read(), 0), [[2.0, 1.5, 1.0], [2.0, 2.5, 1.0]]);
    let constant = run(Order::Kept).with("trial_seconds", "0,5").read();
    assert_eq!(numbers(&constant, 0), [[0.5, 1.5, 1.0], [0.5, -1.0, 1.0], [0.5, 2.5, 1.0]]);
}

#[test]
fn the_first_corrupt_rows_are_noted_and_all_are_listed() {
    let text = format!("duration,response\n1,0\n{}", "x,1\n".repeat(12));
    let data = Run::new(BISECTION).file(text).with("skip_corrupt", "").read();
    assert!(data.notes[0].starts_with("skipped 1.csv, line 3:") && data.notes.len() == 7);
    assert_noted(&data, "`skipped` lists these corrupt rows and 7 more");
    assert_eq!(Vec::from_iter(data.skipped.iter().map(|row| row.line)), Vec::from_iter(3..15));
    assert_eq!(skipped_table(&data.skipped).rows().count(), 12);
}

#[test]
fn a_join_is_in_the_digest_and_is_blamed_for_its_own_numbers() {
    let run = |join| Run::new(BISECTION).file("code,response\na,0\na,0\nb,1\n").with("join", join);
    let digest = |join| run(join).read().outline.digest;
    let first = digest("code,duration\na,1\nb,2\n");
    assert!(has_changed(&first, &digest("code,duration\na,1\nb,3\n")));
    assert!(!has_changed(&first, &digest("code,duration\r\na,1\r\nb,2\r\n")));
    assert!(!has_changed("0123456789abcdef", &first));
    run("code,duration\na,1\nb,2x\n").fails(&["join.csv, line 3", "`2x`"]);
    run("code;duration\na;800\nb;1,200\n").fails(&["join.csv, line 3", "--decimal"]);
}

#[test]
fn a_frame_is_asked_only_for_the_columns_that_are_used() {
    struct Awkward;
    impl Frame for Awkward {
        fn names(&self) -> Vec<String> {
            ["dates", "duration", "response"].map(Into::into).into()
        }

        fn column(&self, place: usize) -> Result<Series, String> {
            match place {
                1 => Ok(Series::Real(vec![1.125, f64::NAN, 400.0])),
                2 => Ok(Series::Text(vec![0, 0, 1], vec!["S".into(), "L".into()])),
                _ => Err("`dates` holds lists".into()),
            }
        }
    }
    let run = || {
        let mut run = Run::new(BISECTION);
        run.frames.insert("frame".into(), Arc::new(Awkward));
        run.selection.reading.files.push("frame".into());
        run
    };
    assert_eq!(numbers(&run().read(), 0), [[1.125, 0.0, 1.0], [400.0, 1.0, 1.0]]);
    run().with("by", "dates").fails(&["frame: `dates` holds lists"]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 200, failure_persistence: None, ..Config::default() })]

    #[test]
    fn answers_are_added_up_by_duration(trials in prop::collection::vec((1..20_u8, 0..2_u8), 1..60)) {
        let mut text = String::from("duration,response\n");
        let mut sums = std::collections::BTreeMap::new();
        for (duration, long) in trials {
            text += &format!("{duration},{long}\n");
            let [_, longs, total] = sums.entry(duration).or_insert([f64::from(duration), 0.0, 0.0]);
            *longs += f64::from(long);
            *total += 1.0;
        }
        prop_assert_eq!(numbers(&Run::new(BISECTION).file(text).read(), 0), Vec::from_iter(sums.into_values()));
    }

    #[test]
    fn an_error_has_its_line_whatever_comes_before(
        before in prop::collection::vec("1,0,a\n|\n|1,0,\"a\n\nb\"\n", 0..6),
        last in "x,0,a|x,0,\"a\nb\"\n\n|1,0,\"a\n1,0,b\n",
        end in "\n|\r|\r\n",
    ) {
        let before = format!("Title\n\nduration,response,note\n{}", before.concat());
        let line = format!("line {}:", 1 + before.matches('\n').count());
        Run::new(BISECTION).file((before + &last).replace('\n', &end)).fails(&[&line]);
    }
}
