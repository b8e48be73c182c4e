//! Data files as people save them, and as they get them wrong. All the data are synthetic.

use crate::{Lab, number};

const FIT: &str = "--bootstrap 0 --lapse 0 --model gaussian";

/// Durations in seconds, each with ten answers.
fn trials() -> impl Iterator<Item = (f64, bool)> {
    [(0.5, 1), (0.75, 3), (1.0, 6), (1.25, 9)]
        .into_iter()
        .flat_map(|(duration, long)| (0..10).map(move |i| (duration, i < long)))
}

fn file(header: &str, row: impl Fn(f64, bool) -> String) -> String {
    trials().fold(header.to_owned(), |text, (duration, long)| text + &row(duration, long))
}

fn clean() -> String {
    file("duration,response\n", |d, long| format!("{d},{}\n", u8::from(long)))
}

#[test]
fn every_way_of_saving_gives_the_same_fit() {
    let lab = Lab::new();
    let expected = lab.write("clean.csv", clean()).ok(&format!("fit bisection clean.csv {FIT}"));
    let word = |long, [no, yes]: [&'static str; 2]| if long { yes } else { no };
    let german = file("Größe: ein Titel, mit \"Komma\r\n\r\n Duration ;RESPONSE\r\n", |d, l| {
        format!("{};{}\r\n;\r\n", d.to_string().replace('.', ","), word(l, ["Short", "LONG"]))
    });
    let psychopy =
        file("\u{feff}text,duration,response,frames,\nwelcome,,,\"[1, 2]\",\n", |d, l| {
            format!(",{d},{},,\n,,,3,\n,{d},None,,\n", word(l, ["s", "l"]))
        });
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().write(0, 0, "Notes").unwrap();
    let sheet = book.add_worksheet();
    sheet.write(0, 0, "Title").unwrap().write_row(2, 1, ["duration", "response"]).unwrap();
    (3..).zip(trials()).for_each(|(row, (duration, long))| {
        _ = sheet.write(row, 1, duration).unwrap().write(row, 2, long).unwrap()
    });
    for (bytes, options) in [
        (german.chars().map(|c| c as u8).collect(), ""),
        (psychopy.into_bytes(), ""),
        (book.save_to_buffer().unwrap(), ""),
        (
            "\u{feff}"
                .encode_utf16()
                .chain(clean().replace(',', "\t").encode_utf16())
                .flat_map(u16::to_le_bytes)
                .collect(),
            "",
        ),
        (clean().replace('\n', "\r").trim_end().into(), ""),
        (clean().replace("1,1\n", "1,1.0\nduration,response\n").into(), ""),
        (
            (file("t,key\n", |d, l| format!("{d},{}\n", word(l, ["left", "right"]))) + "1,-1\n")
                .into(),
            "--duration T --response Key --long right --missing -1",
        ),
    ] {
        assert_eq!(
            lab.write("data", &bytes).ok(&format!("fit bisection data {FIT} {options}")),
            expected,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_look_up_table_gives_durations_groups_and_each_subjects_key() {
    let lab = Lab::new();
    let expected =
        lab.write("clean.csv", clean()).table(&format!("fit bisection clean.csv {FIT}")).remove(0);
    for (name, keys) in [("a", ["f", "j"]), ("b", ["j", "f"])] {
        lab.write(
            &format!("{name}.csv"),
            file("code,response\n", |d, long| {
                format!("c{},{}\n", d * 4.0, keys[usize::from(long)])
            }),
        );
    }
    lab.write("keys.csv", "file,group,long_key\na.csv,=1+1,j\nb.csv,<b>,f\n")
        .write("codes.csv", "Code;duration\nC2;0,5\nC3;0,75\nC4;1\nC5;1,25\n");
    let fit = format!(
        "fit bisection a.csv b.csv --join keys.csv --join codes.csv --long long_key --by group {FIT}"
    );
    let fits = lab.table(&format!("{fit} --out out"));
    assert!(fits.iter().all(|fit| fit["bisection_point"] == expected["bisection_point"]));
    assert!(
        [&*fits[0]["group"], &fits[1]["group"]] == ["<b>", "'=1+1"]
            && !lab.read("out/report.html").contains("<b>")
    );
    lab.write("codes.csv", "code,duration\nc2,0.5\n")
        .fails(&fit, &["a.csv, line 12", "codes.csv has no row for code `c3`"]);
}

#[test]
fn what_could_be_misread_is_an_error_with_its_line() {
    let lab = Lab::new();
    for (last, words, skippable) in [
        ("1,2", &["third code", "`2`"][..], true),
        ("0.37.72,1", &["`0.37.72`", "`duration`"], true),
        ("0,5,1", &["3 values"], true),
        ("-1,1", &["above 0"], true),
        ("\"1,1\n1,0", &["never closed"], false),
    ] {
        lab.write("data.csv", format!("Title\r\n\r\n{}{last}\r\n", clean().replace('\n', "\r\n")));
        let fit = format!("fit bisection data.csv {FIT}");
        lab.fails(
            &fit,
            &[words, &["data.csv, line 44", if skippable { "--skip-corrupt" } else { "" }]]
                .concat(),
        );
        if skippable {
            let (table, notes) = lab.both(&format!("{fit} --skip-corrupt"));
            assert!(
                table.contains("gaussian,40,")
                    && notes.contains("line 44")
                    && notes.contains("of 41 rows, left out 1 corrupt")
            );
        }
    }
    for (text, options, word) in [
        ("duration,response,total\n1,0.35,20\n", "--skip-corrupt", "proportion"),
        ("duration,response,total\n1,35,20\n", "", "more than the total"),
        ("duration,response\n1,1\n2,2\n", "--skip-corrupt", "--long"),
        ("duration,response\n1,a\n2,b\n3,c\n", "--long a", "third code"),
        ("duration,response,total\n1,0,57\n2,1,57\n", "", "--total none"),
        ("duration;response\n800;0\n1,200;1\n", "", "--decimal"),
        ("duration,response,Response\n1,1,0\n", "--response RESPONSE", "several columns"),
        (
            "id,duration,response,total\n1,1,2,9\n1,2,7,9\nTotal,3,9,18\n",
            "",
            "line 4: the last row seems to sum up",
        ),
        ("", "", "empty"),
        ("duration,response\n", "", "no row"),
        ("duration,response\n1,1\n", "data.csv", "twice"),
    ] {
        lab.write("data.csv", text).fails(&format!("fit bisection data.csv {options}"), &[word]);
    }
}

#[test]
fn subjects_in_several_files_and_pooled_subjects_are_pointed_out() {
    let lab = Lab::new();
    let of = |subject: &str| {
        file("subject,duration,response\n", |d, long| format!("{subject},{d},{long}\n"))
    };
    lab.write("a.csv", of("P1")).write("b.csv", of("p1")).write("c.csv", of("P2"));
    let notes = lab.both(&format!("fit bisection a.csv b.csv c.csv --subject subject {FIT}")).1;
    assert!(
        notes.contains("several files")
            && notes.contains("`p1` is taken to be the same as `P1`")
            && !notes.contains("P2"),
        "{notes}"
    );
    assert!(lab.both(&format!("fit bisection a.csv c.csv {FIT}")).1.contains("pooled"));
}

#[test]
fn peak_trials_are_the_same_as_rows_and_as_lists() {
    let lab = Lab::new();
    lab.write("rows.csv", "trial,time\n1,0\n1,3\n1,25\n1,27.5\n1,30\n1,34\n1,80\n1,95\n2,\n3,4\n");
    lab.write("lists.csv", "trial,time\n1,\"[0, 3, 25, 30, 27.5, 34, 80, 95]\"\n2,[]\n3,4\n");
    let fit = |name: &str| format!("fit peak {name}.csv --trial-length 90 --table trials");
    let expected = "trial,trial_length,responses,start,stop,spread,middle,timed\n1,90,6,25,34,9,29.5,true\n2,90,0,,,,,false\n3,90,1,,,,,false\n";
    for (table, notes) in ["rows", "lists"].map(|name| lab.both(&fit(name))) {
        assert!(
            table == expected
                && notes.contains("1 time(s) of 0")
                && notes.contains("1 response(s) outside the trial"),
            "{table}{notes}"
        );
    }
    lab.write("merged.csv", lab.read("rows.csv") + "1,5\n")
        .fails(&fit("merged"), &["line 12", "comes back"]);
    lab.write("fused.csv", lab.read("rows.csv").replace("27.5", "27.5.28"));
    assert_eq!(lab.table(&(fit("fused") + " --skip-corrupt")).len(), 2);
}

#[test]
fn other_programs_files_give_the_same_bisection_point() {
    let lab = Lab::with("cases/files");
    for (arguments, sets) in [
        ("counts-plain.csv", 1),
        ("counts-short-long.csv --response n_long --short n_short", 1),
        ("thousands-point.tsv --decimal comma", 1),
        ("thousands-text.xlsx --decimal comma", 1),
        ("time-labels.xlsx --by delay", 2),
        ("merged-subject.xlsx --subject subject", 1),
        ("micro-1252.csv --by dose --encoding latin1", 1),
        ("presentation.log --duration ms(num) --response resp(num) --where event_type=Picture", 1),
        ("r-write-table.tsv", 1),
    ] {
        let fits = lab.table(&format!("fit bisection {arguments} --bootstrap 0"));
        assert_eq!(fits.len(), sets, "{arguments}");
        for fit in fits {
            assert!((number(&fit, "bisection_point") - 924.45).abs() < 0.005, "{arguments}");
            assert_eq!(fit["trials"], "70");
        }
    }
    let dose = lab.table("fit bisection dose-comma.csv --where dose=\"0,5\" --bootstrap 0");
    assert!((number(&dose[0], "bisection_point") - 335.3).abs() < 0.05);
}

#[test]
fn our_own_tables_keep_their_labels_and_conditions() {
    let lab = Lab::new();
    lab.write(
        "signs.json",
        r#"{"task": "bisection", "set": {"trials": 20}, "sweep": {"inputs": [5, 20]},
            "groups": {"-drug": {}, "+drug": {}, "a\ufffe": {}}}"#,
    );
    for table in ["trials", "subjects"] {
        lab.write("data.csv", lab.ok(&format!("simulate --config signs.json --table {table}")));
        let fit = "fit bisection data.csv --where group=-drug --bootstrap 0";
        let fits = lab.table(fit);
        let sets = fits.iter().map(|fit| [&fit["by_inputs"], &fit["trials"]]);
        assert_eq!(Vec::from_iter(sets), [["5", "140"], ["20", "140"]]);
        assert_eq!(lab.table(&format!("{fit} --by none"))[0]["trials"], "280");
    }
    // XML forbids the last group's second character.
    lab.ok("simulate --config signs.json --out simulated");
    lab.ok("fit bisection data.csv --by group,none --bootstrap 0 --out fitted");
}

#[test]
fn an_edited_join_is_noticed_and_skipped_rows_have_a_table() {
    let lab = Lab::new();
    lab.write("data.csv", clean() + &"x,1\n".repeat(8)).write("dx.csv", "file,dx\ndata.csv,a\n");
    let fit = format!("fit bisection data.csv --join dx.csv --by dx --skip-corrupt {FIT}");
    lab.ok(&format!("{fit} --out out"));
    assert_eq!(lab.read("out/skipped.csv").lines().nth(8).unwrap().split(',').nth(1), Some("49"));
    let is_noticed = || lab.both("fit bisection --config out/run.json").1.contains("not the same");
    assert!(!is_noticed());
    lab.write("dx.csv", "file,dx\ndata.csv,b\n");
    assert!(is_noticed());
}
