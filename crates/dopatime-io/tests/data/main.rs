//! Data files as people save them, read by layouts like those of the fits. All are synthetic.

mod choices;
mod labels;
mod selecting;
mod times;

use std::path::{Path, PathBuf};

use dopatime_io::data::{Frames, Selection, read};
use dopatime_tasks::data::{
    Choice, Column, DataError, DataLayout, Dataset, Keyword, KeywordKind, Keywords, Observation,
    Observations, Order, Response, Variable,
};

const fn keyword(name: &'static str, kind: KeywordKind) -> Keyword {
    Keyword { name, kind, placeholder: "", help: "" }
}

const fn column(usual: &'static [&'static str], kind: KeywordKind) -> Column {
    Column { keyword: keyword(usual[0], kind), usual }
}

fn positive(value: f64) -> Result<(), DataError> {
    if value > 0.0 { Ok(()) } else { Err(DataError("it must be above 0".into())) }
}

const BISECTION: DataLayout = DataLayout {
    variables: &[Variable { column: column(&["duration"], KeywordKind::Text), check: positive }],
    response: Response::Choice(Choice {
        column: column(&["response", "n_long"], KeywordKind::Text),
        codes: &[["0", "1"], ["S", "L"]],
        naming: Some([keyword("short", KeywordKind::Text), keyword("long", KeywordKind::Text)]),
    }),
    order: Order::Ignored,
    subjects: None,
};

const MFFT: DataLayout = DataLayout {
    variables: &[Variable {
        column: column(&["trial_seconds"], KeywordKind::NumberOrText),
        check: positive,
    }],
    response: Response::Choice(Choice {
        column: column(&["correct"], KeywordKind::Text),
        codes: &[["0", "1"]],
        naming: None,
    }),
    order: Order::Kept,
    subjects: Some(Column {
        keyword: keyword("child", KeywordKind::List),
        usual: &["subject", "participant", "child"],
    }),
};

const PEAK: DataLayout =
    DataLayout { variables: &[], response: Response::Times, order: Order::Ignored, subjects: None };

/// One reading of some files, put together an option at a time.
struct Run {
    layout: DataLayout,
    keywords: Keywords,
    selection: Selection,
    frames: Frames,
    folder: tempfile::TempDir,
}

impl Run {
    fn new(layout: DataLayout) -> Self {
        Self {
            layout,
            keywords: Keywords::default(),
            selection: Selection::default(),
            frames: Frames::new(),
            folder: tempfile::tempdir().unwrap(),
        }
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Adds a file, which is called `1.csv` if it is the first.
    fn file(mut self, content: impl AsRef<[u8]>) -> Self {
        let path = self.write(&format!("{}.csv", self.selection.reading.files.len() + 1), content);
        self.selection.reading.files.push(path);
        self
    }

    fn case(mut self, name: &str) -> Self {
        let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/cases/files");
        self.selection.reading.files.push(cases.join(name));
        self
    }

    /// Sets an option, by its name on the command line.
    fn with(mut self, option: &str, value: &str) -> Self {
        let list = value.split(',').map(String::from).collect();
        match option {
            "by" => self.selection.by = list,
            "subject" => self.selection.subject = Some(value.into()),
            "between" => self.selection.between = Some(list),
            "effects" => self.selection.covariates = list,
            "where" => self.selection.reading.tests.push(value.parse().unwrap()),
            "join" => self.selection.reading.join = vec![self.write("join.csv", value)],
            "decimal" => self.selection.reading.decimal = Some(value.parse().unwrap()),
            "encoding" => self.selection.reading.encoding = Some(value.parse().unwrap()),
            "missing" => self.selection.reading.missing = list,
            "skip_corrupt" => self.selection.reading.skip_corrupt = true,
            "no_header" => self.selection.reading.no_header = true,
            "child" => {
                self.keywords = self.keywords.with(option, dopatime_tasks::data::Given::List(list))
            }
            _ => self.keywords = self.keywords.with(option, value),
        }
        self
    }

    #[track_caller]
    fn read(self) -> Dataset {
        read(&self.layout, &self.keywords, &self.selection, &self.frames).unwrap()
    }

    /// Checks that reading fails, with a message that has all of `words`.
    #[track_caller]
    fn fails(self, words: &[&str]) {
        let error = read(&self.layout, &self.keywords, &self.selection, &self.frames).unwrap_err();
        assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
    }
}

fn rows(data: &Dataset, set: usize) -> &[Observation] {
    match &data.sets[set].observations {
        Observations::Rows(rows) => rows,
        Observations::Times { .. } => panic!("{data:?}"),
    }
}

/// A set's rows, each as its first variable, its response or −1, and its trials.
fn numbers(data: &Dataset, set: usize) -> Vec<[f64; 3]> {
    let plain =
        |row: &Observation| [row.variables[0], row.response.unwrap_or(-1.0), row.trials as f64];
    rows(data, set).iter().map(plain).collect()
}

fn labels(data: &Dataset) -> Vec<String> {
    data.sets.iter().map(|set| set.labels.join("|")).collect()
}

#[track_caller]
fn assert_noted(data: &Dataset, words: &str) {
    assert!(data.notes.iter().any(|note| note.contains(words)), "{:?}", data.notes);
}
