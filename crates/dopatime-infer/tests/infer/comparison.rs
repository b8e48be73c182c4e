use dopatime_infer::stats::Sample;
use dopatime_infer::{Effort, Misfit, Rival, Term, compare, lowest_aic, resample_terms};

/// A model with no parameters, whose log-likelihood for each subject is given.
fn rival(subjects: &[f64]) -> Rival {
    let terms: Vec<_> =
        subjects.iter().map(|&log_likelihood| Term { log_likelihood, count: 1 }).collect();
    let resampled = resample_terms(&terms, &Effort::default()).unwrap();
    Rival { log_likelihood: subjects.iter().sum(), resampled, ..Rival::default() }
}

#[test]
fn one_subject_cannot_make_a_winner() {
    let mut lopsided = [-0.1; 10];
    lopsided[0] = 30.0;
    let standing = compare(&[rival(&lopsided), rival(&[0.0; 10])])[0];
    // It wins when that subject is drawn, which has the chance 1 − 0.9¹⁰ ± 0.015.
    assert!(standing.delta_aic == 0.0 && standing.aic_weight > 0.999 && !standing.winner);
    assert!((standing.share_of_wins.unwrap() - 0.651).abs() < 0.06);
}

#[test]
fn a_steady_lead_wins_unless_the_model_misses_the_data() {
    let misfit = Misfit { summary: "accuracy".into(), observed: 0.3, expected: 0.7 };
    for (misfit, wins) in [(None, true), (Some(misfit), false)] {
        let standings = compare(&[Rival { misfit, ..rival(&[0.5; 10]) }, rival(&[0.0; 10])]);
        assert_eq!([standings[0].winner, standings[1].winner], [wins, false]);
    }
    assert_eq!([lowest_aic(&[2.0, 1.0, 3.0]), lowest_aic(&[1.0, 1.0, 3.0])], [Some(1), None]);
}

#[test]
fn counted_trials_are_resampled_as_a_multinomial() {
    let terms = [(1.0, 300), (0.0, 0), (0.0, 700)]
        .map(|(log_likelihood, count)| Term { log_likelihood, count });
    let sums = Sample::from_iter(resample_terms(&terms, &Effort::default()).unwrap());
    // Binomial(1000, 0.3) has the SD 14.5. The standard errors are 0.46 and 0.32.
    assert!((sums.mean() - 300.0).abs() < 2.0 && (sums.sd() - 14.49).abs() < 1.3);
}
