//! `dopatime params`.

use anyhow::Result;
use dopatime_fit::Needs;
use dopatime_runner::{Options, Shard, Table};
use dopatime_tasks::{Task, row};

use crate::job::{Job, Output, Source, TakePart};

pub(super) struct Params {
    pub task: &'static Task,
}

impl Job for Params {
    fn tables(&self) -> Vec<&'static str> {
        vec!["parameters"]
    }

    fn parts(&self, _: Shard, _: Needs, _: &Options, _: &mut TakePart) -> Result<()> {
        Ok(())
    }

    fn finish(&self, _: &dyn Source, output: &mut dyn Output) -> Result<()> {
        let mut table = Table::new("parameters", ["name", "default", "unit", "range", "meaning"]);
        for parameter in self.task.parameters {
            let default = parameter.default().to_string();
            let range = parameter.allowed();
            table.push(row![
                parameter.name,
                &*default,
                parameter.unit,
                &*range,
                parameter.meaning()
            ]);
        }
        output.whole(&table)
    }
}
