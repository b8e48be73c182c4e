//! `dopatime reproduce`.

use anyhow::Result;
use dopatime_runner::{Options, Shard};

use crate::job::{Job, Output, Part, Source, Take, foreign_part};

pub(super) struct Reproduce {
    pub seed: u64,
}

impl Job for Reproduce {
    fn tables(&self) -> Vec<&'static str> {
        vec!["claims", "ranges", "variations", "peak-shapes", "table-9-1"]
    }

    fn parts(&self, _: Shard, options: &Options, take: &mut Take) -> Result<()> {
        take(Part::Report(dopatime_report::reproduce(self.seed, options)?.report))
    }

    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
        source.parts(&mut |part| {
            let Part::Report(report) = part else { return Err(foreign_part()) };
            report
                .sections
                .iter()
                .flat_map(|section| &section.tables)
                .try_for_each(|table| output.whole(table))?;
            output.report(report)
        })
    }
}
