//! `dopatime params`.

use anyhow::Result;
use dopatime_fit::Detail;
use dopatime_runner::{Options, Shard, Table};
use dopatime_tasks::{Task, row};

use crate::job::{Job, Output, Source, Take};

pub(super) struct Params(pub &'static Task);

impl Job for Params {
    fn tables(&self) -> Vec<&'static str> {
        vec!["parameters"]
    }

    fn parts(&self, _: Shard, _: Detail, _: &Options, _: &mut Take) -> Result<()> {
        Ok(())
    }

    fn finish(&self, _: &dyn Source, output: &mut dyn Output) -> Result<()> {
        let mut table = Table::new("parameters", ["name", "default", "unit", "range", "meaning"]);
        for p in self.0.parameters {
            table.push(row![p.name, &*p.default().to_string(), p.unit, &*p.allowed(), p.meaning()]);
        }
        output.whole(&table)
    }
}
