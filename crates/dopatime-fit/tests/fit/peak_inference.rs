//! The conclusions that are drawn from peak trials.

use dopatime_fit::peak::{Method, Shape, TimedAt, Trials, analyse, measures, runs};
use dopatime_fit::{Effort, Status};
use dopatime_infer::stats::Sample;

use crate::bouts::{Drive, Rat};

/// Of 60 fits to sessions of 30 trials, those that have a peak.
fn peaks(rat: Rat) -> usize {
    let fits = (0..30).flat_map(|seed| {
        let trials = rat.session(seed, 30);
        analyse(&trials, &Shape::ALL, Method::default(), &Effort::minimal()).unwrap().fits
    });
    fits.filter(|fit| fit.value("peak_time").is_some()).count()
}

#[test]
fn bouts_make_no_peak_and_hide_none() {
    for bout in [1.0, 5.0, 15.0] {
        let rats = Drive::UNTIMED.map(|drive| Rat { drive, bout });
        let false_peaks: usize = rats.into_iter().map(peaks).sum();
        assert!(false_peaks <= 9, "{false_peaks} of 180 with bouts of {bout}");
        let found = peaks(Rat { drive: Drive::Timed, bout });
        assert!(found >= 57, "{found} of 60 with bouts of {bout}");
    }
}

#[test]
fn a_few_trials_give_estimates_that_are_not_ok() {
    let trials = Rat { drive: Drive::Timed, bout: 1.0 }.session(1, 3);
    let set = analyse(&trials, &[Shape::Gaussian], Method::default(), &Effort::default()).unwrap();
    assert!(matches!(&set.fits[0].status, Status::Doubtful(why) if why.starts_with("too few")));
    let estimates = || set.fits[0].estimates.iter().chain(&set.measures.estimates);
    assert!(estimates().all(|estimate| estimate.value.is_some() && estimate.interval.is_none()));
}

#[test]
fn measures_are_those_of_the_runs_that_span_the_time() {
    let mut trials = Rat { drive: Drive::Timed, bout: 8.0 }.session(2, 200);
    let all: Vec<_> = runs(&trials).flatten().collect();
    let middle = Sample::from_iter(all.iter().map(|run| run.middle())).quantile(0.5);
    let check = |trials: &Trials, rule, time: Option<f64>| {
        let timed = all.iter().filter(|run| time.is_none_or(|t| run.start <= t && t <= run.stop));
        let starts = Sample::from_iter(timed.map(|run| run.start));
        let found = measures(trials, rule, &Effort::minimal()).unwrap();
        assert_eq!(found.trials as usize, starts.values().len());
        assert_eq!((found.trials + found.untimed) as usize, all.len());
        for (name, plain) in [
            ("mean_start", starts.mean()),
            ("median_start", starts.quantile(0.5)),
            ("sd_start", starts.sd()),
            ("cv_start", starts.sd() / starts.mean()),
        ] {
            assert!((found.estimate(name).unwrap().value.unwrap() - plain).abs() < 1e-9, "{name}");
        }
    };
    check(&trials, TimedAt::Interval, Some(60.0));
    check(&trials, TimedAt::Middle, Some(middle));
    check(&trials, TimedAt::None, None);
    trials.set_interval(None);
    check(&trials, TimedAt::Interval, Some(middle));
}

#[test]
fn every_measures_interval_covers() {
    let rat = Rat { drive: Drive::Timed, bout: 3.0 };
    let measured = |seed, count| {
        measures(&rat.session(seed, count), TimedAt::Interval, &Effort::default()).unwrap()
    };
    let sessions: Vec<_> = (0..300).map(|seed| measured(seed, 20)).collect();
    for (place, truth) in measured(u32::MAX, 10_000).estimates.iter().enumerate() {
        let value = truth.value.unwrap();
        let intervals = sessions.iter().filter_map(|session| session.estimates[place].interval);
        let covered = intervals.filter(|&(low, high)| low <= value && value <= high).count();
        // The standard error is 4 of 300.
        assert!(covered >= 270, "{}: {covered}", truth.name);
    }
}
