use dopatime_fit::bisection::{Counts, Lapse, Shape};
use dopatime_fit::{Analysis, Effort, Results, Status};
use dopatime_math::Key;
use dopatime_runner::Table;
use dopatime_tasks::Datum;
use rand::RngExt;
use rand_distr::StandardNormal;

/// Results with these conditions, subjects and bisection points. NaN stands for a doubtful fit.
fn results(rows: impl Iterator<Item = (u32, u32, f64)>) -> Results {
    let mut fit =
        Counts::new([]).unwrap().fit(Shape::Gaussian, Lapse::Free, &Effort::minimal()).unwrap();
    fit.estimates.truncate(1);
    let analysis = |(condition, subject, value): (u32, u32, f64)| {
        let mut fit = fit.clone();
        if !value.is_nan() {
            (fit.status, fit.estimates[0].value) = (Status::Ok, Some(value));
        }
        Analysis {
            labels: vec![condition.to_string(), subject.to_string()],
            ..Analysis::new(vec![fit], Vec::new())
        }
    };
    Results {
        columns: vec!["drug".into(), "id".into()],
        subject: Some(1),
        analyses: rows.map(analysis).collect(),
    }
}

fn covers(table: &Table, truth: f64) -> bool {
    table.numbers("bisection_point_low")[0] < truth
        && truth < table.numbers("bisection_point_high")[0]
}

#[test]
fn means_and_differences_have_their_stated_coverage() {
    let mut covered = [0; 3];
    for study in 0..1000 {
        let normal = |id: u32| Key::new(study).rng(id).sample::<f64, _>(StandardNormal);
        let rows = |apart: u32| {
            (0..2).flat_map(move |c| {
                (0..8).map(move |s| {
                    (
                        c,
                        s + c * apart,
                        10.0 + f64::from(c) + normal(s + c * apart) + 0.3 * normal(100 + 2 * s + c),
                    )
                })
            })
        };
        let (within, between) = (results(rows(0)), results(rows(8)));
        let effort = Effort { resamples: 300, ..Effort::default() };
        let tables = [
            (within.groups(&effort), 10.0),
            (within.contrasts(&effort), 1.0),
            (between.contrasts(&effort), 1.0),
        ];
        covered.iter_mut().zip(tables).for_each(|(count, (table, truth))| {
            *count += u32::from(covers(&table.unwrap(), truth))
        });
    }
    // The standard error is 7. Between groups the smaller group sets the stretch, which errs wide.
    assert!(covered.iter().all(|count| (922..=985).contains(count)), "{covered:?}");
}

#[test]
fn subjects_with_a_doubtful_or_missing_fit_are_counted() {
    let rows = [
        (1, 1, 10.0),
        (1, 2, 20.0),
        (1, 3, f64::NAN),
        (1, 4, 70.0),
        (2, 1, 11.0),
        (2, 2, 23.0),
        (2, 3, 50.0),
    ];
    let (results, effort) = (results(rows.into_iter()), Effort::minimal());
    let (groups, contrasts) =
        (results.groups(&effort).unwrap(), results.contrasts(&effort).unwrap());
    assert_eq!(
        (groups.numbers("left_out"), groups.numbers("bisection_point")[1]),
        (vec![1.0, 0.0], 28.0)
    );
    assert_eq!(
        ["subjects", "left_out", "bisection_point"].map(|name| contrasts.numbers(name)),
        [[2.0]; 3]
    );
    assert_eq!(contrasts.column("paired").next(), Some(Datum::Flag(true)));
}
