//! The theories that a user has chosen, ready to be fitted.

use std::collections::BTreeSet;
use std::sync::Arc;

use dopatime_infer::population::{Design, Population};
use dopatime_tasks::Value;
use dopatime_tasks::data::{Keyword, KeywordKind, Keywords, Observations};

use super::answers::Answers;
use super::free::Free;
use super::theory::{FROM_THE_DATA, Theory};
use crate::error::require;
use crate::{Analysis, Effort, FitError, Fitter, Status};

pub(super) const FREE: Keyword = Keyword {
    name: "free",
    kind: KeywordKind::List,
    placeholder: "NAME,...",
    help: "Fit just these parameters, up to four, as the model `free`. NAME=LOW:HIGH gives the range to search",
};
pub(super) const SET: Keyword = Keyword {
    name: "set",
    kind: KeywordKind::Assignments,
    placeholder: "NAME=VALUE",
    help: "Fix a parameter at another value than its default, as for another number of pictures",
};

/// The parameters that the `keywords` fix, each with its checked value.
pub(super) fn fixed(keywords: &Keywords) -> Result<Vec<(&'static str, Value)>, FitError> {
    let mut fixed = Vec::new();
    for text in keywords.list(&SET) {
        let Some((name, value)) = text.split_once('=') else {
            return Err(FitError::Invalid(format!("--set needs NAME=VALUE, but has `{text}`")));
        };
        let parameter = super::task().parameter(name)?;
        let name = parameter.name;
        require!(!FROM_THE_DATA.contains(&name), "{name} comes from the data, and cannot be set");
        fixed.push((name, parameter.check(&value.to_owned().into())?));
    }
    Ok(fixed)
}

/// Rival theories.
#[derive(Clone, Debug)]
pub(crate) struct Theories(pub Vec<Theory>);

impl Theories {
    /// The `named` theories, and any that the `keywords` free. With neither, the default ones.
    pub fn chosen(named: &[&str], keywords: &Keywords, seed: u64) -> Result<Self, FitError> {
        let mut settings = super::task().settings();
        let fixed = fixed(keywords)?;
        for (name, value) in &fixed {
            settings.set(name, value.clone())?;
        }

        let free = keywords.list(&FREE);
        let named = if free.is_empty() { super::FIT.or_default(named) } else { named };
        let mut theories = Vec::new();
        for name in named {
            theories.push(Theory::published(name, &settings, seed)?);
        }
        if !free.is_empty() {
            let free = free.iter().map(|text| Free::parse(text)).collect::<Result<_, _>>()?;
            theories.push(Theory::new("free", free, &settings, seed)?);
        }
        for (name, _) in fixed {
            require!(
                !theories.iter().all(|theory| theory.frees(name)),
                "{name} is both set and fitted; use --free to name what is fitted"
            );
        }
        Ok(Self(theories))
    }
}

impl Fitter for Theories {
    fn models(&self) -> Vec<&str> {
        self.0.iter().map(|theory| &*theory.name).collect()
    }

    /// Children are fitted only together, so this just checks and keeps one's trials.
    fn analyse(&self, observations: &Observations, _: &Effort) -> Result<Analysis, FitError> {
        let Observations::Rows(rows) = observations else { return Err(FitError::ForeignData) };
        let observed = Answers::from_rows(rows)?.observed();
        Ok(Analysis { observed, rows: rows.clone(), ..Analysis::default() })
    }

    fn populations(
        &self,
        model: usize,
        cells: &[&Analysis],
        design: &Arc<Design>,
        effort: &Effort,
    ) -> Result<Vec<Population>, FitError> {
        let children = cells.iter().map(|cell| Answers::from_rows(&cell.rows));
        let children: Vec<_> = children.collect::<Result<_, _>>()?;
        Ok(vec![self.0[model].population(&children, design.clone(), effort)?])
    }

    fn doubt(&self, model: usize, cells: &[&Analysis]) -> Option<Status> {
        let points = cells.iter().flat_map(|cell| &cell.observed);
        let lengths = BTreeSet::from_iter(points.map(|point| point.x as u32));
        self.0[model].doubt_among(&self.0, lengths.len())
    }
}
