use crate::{Lab, rows};

#[test]
fn the_verdicts_hold_for_any_seed_and_the_report_is_complete() {
    let lab = Lab::new();
    let short = [
        ("short-trials-in-A", "not reproduced"),
        ("state-regulation", "partly"),
        ("cognitive-deficit", "partly"),
        ("discount", "partly"),
        ("report-brittleness", "partly"),
        ("8.2", "partly"),
        ("cv-5", "partly"),
        ("table-9.1", "partly"),
        ("9.1", "partly"),
        ("geometric-mean", "not reproduced"),
        ("more-inputs", "not reproduced"),
    ];
    for flags in ["", "--seed 77 --out other"] {
        let claims = rows(&lab.ok(&format!("reproduce {flags}")));
        let falling_short = claims
            .iter()
            .map(|row| (&*row["claim"], &*row["verdict"]))
            .filter(|row| row.1 != "reproduced");
        assert_eq!((claims.len(), falling_short.collect::<Vec<_>>()), (41, short.to_vec()));
    }

    let (files, page) = (lab.files("reproduction"), lab.read("reproduction/report.html"));
    for figure in
        "2a 2b 2c 2d 2e 8-1 8-2 8-3 8-4 9-1 9-2 9-3 9-4 td-errors extension-gap".split(' ')
    {
        assert!(files[&format!("figure-{figure}.png")].starts_with(b"\x89PNG"));
        assert!(lab.read(&format!("reproduction/figure-{figure}.svg")).contains("</svg>"));
        assert!(rows(&lab.read(&format!("reproduction/figure-{figure}.csv"))).len() > 5);
    }
    assert_eq!(rows(&lab.read("reproduction/table-9-1.csv")).len(), 11);
    assert_eq!(page.matches("src=").count(), page.matches("src=\"data:").count());
    for (claim, verdict) in short {
        let explained = page.split_once(&format!("<p>{claim} ({verdict}). ")).unwrap().1;
        assert!(explained.find("</p>") > Some(40), "{claim}");
    }
}
