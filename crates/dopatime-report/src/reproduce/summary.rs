//! The section that opens the reproduction: the count of verdicts, and the table of claims.

use std::collections::BTreeSet;

use dopatime_runner::Table;
use dopatime_tasks::row;

use super::claim::{Claim, Values, Verdict};
use crate::Section;

pub(super) fn section(claims: &[Claim], seed: u64) -> Section {
    let mut section = Section::new("Claims", headline(claims));
    section.paragraphs.extend([
        "The sources are Williams and Taylor (2004), “Dopamine appetite and cognitive impairment in \
         attention deficit/hyperactivity disorder”, and sections 8 and 9 of a thesis on an \
         accumulator network for interval timing, whose author and title our copy does not give. \
         Our copies lack their figures, so every curve here is simulated or exact, and none is data \
         from children or animals."
            .into(),
        "A claim's values are “published” if its source states every value that the test needs, and \
         otherwise “ours”. Our copy of the paper gives neither the size of the reward nor the \
         controls' action bias, and lacks the legends that gave the ADHD groups' values. So each of \
         its claims rests on values of ours. To reproduce such a claim shows that the model can \
         behave as described, and not that it did so with the authors' values."
            .into(),
        format!(
            "Each claim is one or more tests on this run (seed {seed}), each marked ✓ or ✗. It is \
             reproduced if all pass, not reproduced if the first fails, and otherwise partly. A \
             reading is a rule that we had to settle where a source is silent or disagrees with \
             itself. A claim needs a reading if it cannot be tested without it, or gets another \
             verdict when the same values are run with the other reading that the source allows."
        ),
    ]);
    section.listing(claims_table(claims)).listing(readings_table(claims))
}

fn headline(claims: &[Claim]) -> String {
    let with_verdict = |verdict| claims.iter().filter(move |claim| claim.verdict() == verdict);
    let reproduced_with =
        |values| with_verdict(Verdict::Reproduced).filter(|claim| claim.values() == values).count();
    format!(
        "Of {} published claims, {} are reproduced with the published values, and {} with values \
         that we chose. Another {} are partly reproduced, and {} are not.",
        claims.len(),
        reproduced_with(Values::Published),
        reproduced_with(Values::Ours),
        with_verdict(Verdict::Partly).count(),
        with_verdict(Verdict::NotReproduced).count()
    )
}

fn claims_table(claims: &[Claim]) -> Table {
    let columns =
        ["claim", "source", "statement", "measured", "verdict", "values", "our_values", "readings"];
    let mut table = Table::new("claims", columns);
    for claim in claims {
        table.push(row![
            claim.name,
            &*claim.source,
            claim.statement,
            &*claim.measured(),
            claim.verdict().word(),
            claim.values().word(),
            &*claim.our_values,
            &*claim.reading_names()
        ]);
    }
    table
}

fn readings_table(claims: &[Claim]) -> Table {
    let needed: BTreeSet<_> = claims.iter().flat_map(|claim| &claim.readings).collect();
    let mut table = Table::new("readings", ["reading", "explanation"]);
    for reading in needed {
        table.push(row![reading.name(), reading.explanation()]);
    }
    table
}
