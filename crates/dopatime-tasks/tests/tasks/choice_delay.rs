use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::{Estimate, model, simulate, table};

#[test]
fn learnt_choices_follow_the_closed_form() {
    let logistic = |x: f64| 1.0 / (1.0 + (-x).exp());
    for (settings, expected) in [
        ("discount=0.98", logistic(6.0 * (2.0 * 0.98_f64.powi(30) - 0.98 * 0.98))),
        (
            "discount=0.97 learning_rate=0.1",
            logistic(6.0 * (2.0 * 0.97_f64.powi(30) - 0.97 * 0.97)),
        ),
        ("small_delay=0 large_delay=1 discount=0.6 reward=2 action_bias=0.3", logistic(0.6)),
        ("learning_rate=0 action_bias=0.1", logistic(-0.6)),
        ("brittleness=0", 0.5),
    ] {
        let child = model("choice-delay", &format!("{settings} trials=1000"));
        assert!((child.predict(0).unwrap().chances[0] - expected).abs() < 1e-12);
        let tallies = simulate("choice-delay", &*child, 0, 64);
        Estimate::share(&tallies, 0, 1000).agrees(Estimate::exact(expected), settings);
    }
    assert!(model("choice-delay", "commit=false").predict(0).is_err());
    assert!(model("choice-delay", "practice_trials=60").predict(0).is_err());
}

#[test]
fn the_prediction_error_travels_back_a_second_each_trial() {
    let steps = table(&*model("choice-delay", "discount=0.9 trials=1"), "steps", 0);
    let forced_large = steps.iter().filter(|row| row[1] % 2.0 == 0.0);
    let surprises: Vec<_> = forced_large.filter(|row| row[6] != 0.0).collect();
    assert_eq!(surprises.len(), 31);
    for (earlier, row) in (0..).zip(surprises) {
        assert_eq!([row[1], row[2]], [f64::from(2 * earlier + 2), f64::from(30 - earlier)]);
        assert!((row[6] - 2.0 * 0.9_f64.powi(earlier)).abs() < 1e-12);
    }
}

#[test]
fn choosing_every_second_agrees_with_a_plain_learner() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let subject = |_| {
        // The values of waiting and acting in seconds 0 to 8. The choice is open from second 2 to 7.
        let (mut q, mut large) = ([[0.0_f64; 2]; 9], 0);
        for trial in 0..90 {
            let mut choose = |q: &[[f64; 2]; 9], t: usize| match t {
                2..8 if trial < 40 => usize::from(trial % 2 == 0),
                2..8 => {
                    let (wait, act) = ((4.0 * q[t][0]).exp(), (4.0 * (q[t][1] + 0.2)).exp());
                    usize::from(rng.random::<f64>() < act / (act + wait))
                }
                _ => 0,
            };
            let (mut t, mut action) = (0, 0);
            while action == 0 && t < 8 {
                let next = choose(&q, t + 1);
                q[t][0] += 0.5 * (0.95 * q[t + 1][next] - q[t][0]);
                (t, action) = (t + 1, next);
            }
            q[t][action] += 0.5 * ([2.0, 1.0][action] - q[t][action]);
            large += u32::from(trial >= 40 && action == 0);
        }
        f64::from(large) / 50.0
    };
    let plain = Estimate::of((0..3000).map(subject));
    let settings = "commit=false large_delay=8 practice_trials=40 trials=50 brittleness=4 \
                    action_bias=0.2 learning_rate=0.5 discount=0.95";
    Estimate::share(&simulate("choice-delay", &*model("choice-delay", settings), 0, 3000), 0, 50)
        .agrees(plain, settings);
}
