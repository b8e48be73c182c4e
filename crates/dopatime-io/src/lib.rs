//! Users' files in, and tables out.
//!
//! ```
//! use dopatime_io::{ExperimentFile, Format, write_table};
//! use dopatime_io::runner::Options;
//!
//! let text = "task = 'bisection'\n[set]\ndurations = [30, 60]\n";
//! let plan = ExperimentFile::parse("example.toml", text)?.experiment.plan()?;
//!
//! let mut csv = Vec::new();
//! write_table(&plan.table("summary", &Options::default())?, Format::Csv, &mut csv)?;
//! assert!(csv.starts_with(b"duration,p_long,se\n30,"));
//!
//! let error = ExperimentFile::parse("example.toml", &text.replace("tions", "toins")).unwrap_err();
//! assert!(error.to_string().starts_with("example.toml, line 3: there is no bisection parameter"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aligned;
pub mod data;
mod error;
mod experiment;
mod folder;
pub mod import;
mod input;
mod record;
mod writer;

// So that a program can depend on this crate alone.
pub use dopatime_runner as runner;

pub use aligned::short_number;
pub use error::FileError;
pub use experiment::{
    ExperimentFile, FittedModels, experiment_toml, no_fitted_models, parse_setting, schema,
};
pub use folder::{Folder, Overwrite};
pub use record::{DataSummary, FORMAT_VERSION, RECORD_FILE, Record};
pub use writer::{Format, TableWriter, widen, write_table};

/// Lets serde store a type as the text that it is parsed from.
macro_rules! stored_as_text {
    ($type:ty) => {
        impl TryFrom<String> for $type {
            type Error = $crate::FileError;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }

        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.to_string()
            }
        }
    };
}
use stored_as_text;
