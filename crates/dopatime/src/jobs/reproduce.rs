//! `dopatime reproduce`.

use anyhow::Result;
use dopatime_fit::Needs;
use dopatime_runner::{Options, Shard};

use crate::job::{Job, Output, Part, Source, TakePart};

pub(super) struct Reproduce {
    pub seed: u64,
}

impl Job for Reproduce {
    fn tables(&self) -> Vec<&'static str> {
        vec!["claims", "readings", "variations", "searches", "ranges", "peak-shapes", "table-9-1"]
    }

    fn parts(&self, _: Shard, _: Needs, options: &Options, take: &mut TakePart) -> Result<()> {
        take(Part::Report(dopatime_report::reproduce(self.seed, options)?.report))
    }

    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
        super::finished_report(source, output)
    }
}
