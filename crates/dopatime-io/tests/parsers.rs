//! Random text into the parsers of settings, sweeps and experiment files.

use dopatime_io::{ExperimentFile, Record};
use dopatime_runner::sweep_values;
use dopatime_tasks::TASKS;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

const NUMBER: &str = "(-?[0-9]{1,3}(\\.[0-9]{0,2})?(e-?[0-9]{1,3})?|nan|-?inf|none|true|é| |)";

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 3000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_setting_or_a_sweep_gives_allowed_values_or_names_its_parameter(
        parameter in select(Vec::from_iter(TASKS.iter().flat_map(|task| task.parameters))),
        text in prop::string::string_regex(&format!("\\[?{NUMBER}((:{NUMBER}:[0-9]{{0,2}})|([,:;]{NUMBER}){{0,3}})\\]?")).unwrap(),
    ) {
        let set = parameter.check(&text.clone().into()).map(|value| vec![value]).map_err(Into::into);
        for outcome in [set, sweep_values(parameter, &text)] {
            match outcome {
                Ok(values) => prop_assert!(values.iter().all(|value| parameter.check(value).is_ok()), "{values:?}"),
                Err(error) => prop_assert!(error.to_string().contains(parameter.name), "{error}"),
            }
        }
    }

    #[test]
    fn a_file_is_refused_or_survives_being_recorded(
        lines in prop::collection::vec("\\[(set|sweep|groups\\.[aé]|theories\\.a|designs\\.a)\\]|(inputs|memory|interval|seed|budget) = ([0-9]{1,2}|nan|1\\.5|'none'|\\[2, ?[13]\\]|\\{ ?mean = 5, sd = [01] ?\\}|'1:3:3')", 0..6),
    ) {
        if let Ok(file) = ExperimentFile::parse("f", &format!("task = 'peak'\n{}", lines.join("\n"))) {
            let record = Record::new("simulate", file.experiment.seed, Some(file.experiment));
            prop_assert_eq!(Record::parse("run.json", &record.to_json(), dopatime_io::no_fitted_models)?.to_json(), record.to_json());
        }
    }
}
