use dopatime_math::Key;
use dopatime_math::lanes::VectorLevel;
use dopatime_tasks::{Batch, Context, Kind, Parameter, Settings, TASKS, Task, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

#[test]
fn bad_values_are_refused_by_name_and_range() {
    for task in TASKS {
        for parameter in task.parameters {
            assert!(parameter.check(&parameter.default()).is_ok(), "{}", parameter.name);
            for bad in ["NaN", "inf", "-inf", "-1e6", "1e30", "", "six", "1;2"] {
                let error = task.settings().set(parameter.name, bad).unwrap_err().to_string();
                assert!(
                    error.contains(parameter.name) && error.contains(&parameter.allowed()),
                    "{error}"
                );
            }
            let misspelt = format!("{}x", parameter.name);
            let error = task.settings().set(&misspelt, 1).unwrap_err().to_string();
            assert!(error.contains(&format!("did you mean `{}`", parameter.name)), "{error}");
        }
    }
}

#[test]
fn rules_between_parameters_name_them() {
    for (task, settings, culprit) in [
        ("peak", &[("learning_rate", "0.11")][..], "learning_rate"),
        ("peak", &[("interval", "900000")], "interval"),
        ("peak", &[("memory", "9"), ("generalisation_rate", "0.1")], "generalisation_rate"),
        ("bisection", &[("short", "80")], "short"),
        ("choice-delay", &[("learning_rate", "1e-9")], "learning_rate"),
        ("choice-delay", &[("commit", "FALSE"), ("small_delay", "30")], "small_delay"),
    ] {
        let mut all = Task::named(task).unwrap().settings();
        settings.iter().for_each(|&(name, value)| all.set(name, value).unwrap());
        let error = all.check().unwrap_err();
        assert!(error.names()[0] == culprit && error.to_string().contains(culprit), "{error}");
    }
}

/// Any valid value, with the ends of the range and values near the default all likely.
fn any_value(parameter: &'static Parameter) -> BoxedStrategy<Value> {
    let (min, max) = parameter.range;
    let usual = parameter.default().number().unwrap_or(40.0).abs().max(1.0);
    let number = prop_oneof![
        Just(min),
        Just(max),
        min..=max,
        (0.0..2.0 * usual).prop_map(move |x| x.clamp(min, max))
    ];
    let changed = match parameter.kind {
        Kind::Real => number.prop_map(Value::Number).boxed(),
        Kind::Whole | Kind::List | Kind::Reals => {
            number.prop_map(|x| Value::Number(x.round())).boxed()
        }
        Kind::Flag => any::<bool>().prop_map(Value::Flag).boxed(),
        Kind::Choice(words) => proptest::sample::select(words).prop_map(Value::from).boxed(),
    };
    prop_oneof![3 => Just(parameter.default()), 2 => changed].boxed()
}

fn any_settings(task: &'static Task) -> impl Strategy<Value = Settings> {
    let values: Vec<_> = task.parameters.iter().map(any_value).collect();
    (values, 1..150_u32).prop_map(move |(values, trials)| {
        let mut settings = task.settings();
        task.parameters
            .iter()
            .zip(values)
            .for_each(|(p, value)| settings.set(p.name, value).unwrap());
        settings.set("trials", trials).unwrap();
        settings
    })
}

fn check(task: &'static Task, cases: u32, test: impl Fn(&[Batch])) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let run = |all: Vec<Settings>| {
        let models: Vec<_> = all.iter().filter_map(|settings| settings.check().ok()).collect();
        let batches = (models.iter().zip(0..))
            .map(|(model, i)| Batch {
                alone: true,
                ..Batch::whole(&**model, Key::new(i), model.conditions()[0])
            })
            .filter(|batch| {
                batch.model.cost(batch.condition).total(batch.model.trials()) < 100_000
            });
        test(&batches.collect::<Vec<_>>());
        Ok(())
    };
    TestRunner::new(config).run(&proptest::collection::vec(any_settings(task), 40), run).unwrap();
}

#[test]
fn neither_the_vector_level_nor_the_neighbours_change_a_result() {
    for task in TASKS {
        check(task, if task.lanes > 1 { 60 } else { 4 }, |batches| {
            let run = |batches, level| {
                task.simulate(batches, &Context { level, ..Context::default() }).unwrap()
            };
            let apart: Vec<_> =
                batches.chunks(1).flat_map(|one| run(one, VectorLevel::SCALAR)).collect();
            for level in VectorLevel::available() {
                assert_eq!(run(batches, level), apart, "{}", level.name());
            }
        });
    }
}

#[test]
fn any_valid_settings_give_sound_numbers() {
    for task in TASKS {
        check(task, 6, |batches| {
            for (batch, tally) in
                batches.iter().zip(task.simulate(batches, &Context::default()).unwrap())
            {
                let (model, trials) = (batch.model, f64::from(batch.model.trials()));
                assert_eq!(tally.totals().count(), model.points(batch.condition));
                assert!(tally.hits.iter().all(|&hits| hits <= model.trials()));
                assert!(
                    tally.excess_variance.iter().chain(&tally.learnt).all(|x| x.is_finite()),
                    "{model:?}"
                );
                for table in task.tables {
                    let numbered = table.numbered.map_or(0, |_| model.numbered_columns());
                    let mut check_row = |row: &[dopatime_tasks::Datum]| {
                        assert_eq!(row.len(), table.columns.len() + numbered);
                        assert!(
                            row.iter().filter_map(|x| x.number()).all(f64::is_finite),
                            "{model:?}"
                        );
                        Ok(())
                    };
                    model.trace(table.name, batch, &Context::default(), &mut check_row).unwrap();
                }
                // Only small laws are quick enough here.

                let small =
                    model.points(batch.condition) < 200 && model.cost(batch.condition).trial < 200;
                let exact = small.then(|| model.predict(batch.condition).ok()).flatten();
                if let Some(exact) = exact.filter(|exact| exact.learnt == tally.learnt) {
                    for (&hits, p) in tally.hits.iter().zip(exact.chances) {
                        assert!((0.0..=1.0).contains(&p), "{model:?}");
                        // Bernstein's inequality, for a chance of 1e-8.
                        let allowed = 13.0 + 6.2 * (trials * p * (1.0 - p)).sqrt();
                        assert!((f64::from(hits) - trials * p).abs() < allowed, "{model:?}");
                    }
                }
            }
        });
    }
}
