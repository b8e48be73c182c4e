//! MED-PC's text files.

mod file;
mod format;
mod saves;

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::file::ArrayName;
use self::file::{Annotated, Array, Saved};
use self::format::{Decoder, Format, fraction_code};
use self::saves::Saves;
use super::codes::Codes;
use super::imported::Imported;
use super::session::{Labels, Session};
use super::trial_type::{Cuts, End, TrialType, canonical_code};
use crate::FileError;
use crate::input::decode::{Encoding, MAX_LINE_BYTES, Opened};
use crate::input::names::{quoted, short_names, shown};

const WHAT_TO_TRY: &str = "give --array for TIME.CODE values, with --code-first if the code leads or --relative if times count from the event before; --times and --codes for two arrays; or, for an array of times for each event, their letters as the codes of --trial-type";

/// Where MED-PC's files have their events. If no array is named, the codes of the trial types are
/// the letters of arrays of times.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MedpcLayout {
    /// The array whose values each have a time and a code, by default as TIME.CODE.
    pub array: Option<ArrayName>,
    /// The array of times, if codes are in another.
    pub times: Option<ArrayName>,
    /// The array of codes, if times are in another.
    pub codes: Option<ArrayName>,
    /// Each value is a code times this, plus a time.
    pub code_first: Option<u64>,
    /// Whether each time counts from the event before.
    pub relative: bool,
    /// The lines of the header of a file in the stripped format.
    pub skip_lines: Option<u64>,
    /// The files' encoding. It is otherwise guessed.
    pub encoding: Option<Encoding>,
}

impl MedpcLayout {
    /// Reads each session in `files`, and cuts it into trials.
    pub fn read(&self, files: &[PathBuf], mut cuts: Cuts) -> Result<Imported, FileError> {
        let format = self.format(&cuts)?;
        let is_time_code = matches!(format, Some(Format::TimeCode(_)));
        if is_time_code {
            // A code may be written as it is in the array, such as `.530`.
            cuts.map_codes(|code| match code.strip_prefix("0.") {
                Some(digits) => canonical_code(&fraction_code(digits)),
                None => code.into(),
            });
        }
        let mut codes = Codes::new(cuts, if is_time_code { 3 } else { 0 });
        let wanted = format.as_ref().map(Format::arrays).unwrap_or_default();
        let mut saves = Saves::default();
        let mut first_contents = None;
        for (path, file) in files.iter().zip(short_names(files)?) {
            let name = shown(path);
            let sessions = self.read_file(path, &wanted)?;
            let lacking = |saved: &Saved| wanted.iter().find(|one| !saved.arrays.contains_key(one));
            let contents = contents(&sessions);
            let Some(format) = &format else {
                return Err(FileError::new(
                    name,
                    format!("no array is named; {contents}; {WHAT_TO_TRY}"),
                ));
            };
            let is_useless = sessions.iter().all(|saved| lacking(saved).is_some());
            if let Some(array) = sessions.first().and_then(lacking).filter(|_| is_useless) {
                return Err(FileError::new(name, format!("it has no array {array}; {contents}")));
            }
            first_contents.get_or_insert(contents);
            for saved in sessions {
                if let Some(array) = lacking(&saved) {
                    saves.leave_out(&file, saved.first_line, &format!("has no array {array}"));
                    continue;
                }
                let decoder = Decoder {
                    file: &name,
                    codes: &mut codes,
                    is_relative: self.relative,
                    session: Session::new(Labels { file: file.clone(), ..saved.labels.clone() }),
                    clock: 0.0,
                };
                saves.add(decoder.decode(&saved, format)?, &saved.start_time, saved.first_line);
            }
        }
        let advice = match first_contents.filter(|_| self.skip_lines.is_none()) {
            Some(contents) => format!("{contents}; {WHAT_TO_TRY}"),
            None => "check --skip-lines, and try --code-first or --relative".into(),
        };
        let advice =
            advice + ". If trials have no end code, give their length instead, such as +10";
        Imported::new(saves.sessions, &codes, saves.notes, &advice)
    }

    /// How events are stored, if the options say.
    fn format(&self, cuts: &Cuts) -> Result<Option<Format>, FileError> {
        let refused = |cause: &str| Err(FileError::general(cause));
        if cuts.types.iter().any(|kind| matches!(kind.end, End::AfterColumn(_))) {
            return refused(
                "MED-PC files have no columns, so a length in --trial-type must be a number",
            );
        }
        let array = self.skip_lines.map(|_| ArrayName::STRIPPED).or(self.array);
        Ok(Some(match (array, self.code_first, self.times, self.codes) {
            (_, Some(0 | 1), ..) => {
                return refused("--code-first must be above 1, such as 1000000");
            }
            (Some(array), None, None, None) => Format::TimeCode(array),
            (Some(array), Some(factor), None, None) => {
                Format::CodeFirst { array, factor: factor as f64 }
            }
            (None, None, Some(times), Some(codes)) if times != codes => {
                Format::Parallel { times, codes }
            }
            (None, Some(_), None, None) => return refused("--code-first needs --array"),
            (None, None, None, None) => {
                let codes = cuts.types.iter().flat_map(TrialType::codes);
                let arrays: Option<BTreeSet<_>> = codes.map(|code| ArrayName::new(code)).collect();
                return Ok(arrays.map(|arrays| Format::PerEvent(Vec::from_iter(arrays))));
            }
            _ => {
                return refused(
                    "--times and --codes name two arrays, and go with each other but not with --array, --code-first or --skip-lines",
                );
            }
        }))
    }

    /// A file's sessions, of which there is at least one.
    fn read_file(&self, path: &Path, wanted: &[ArrayName]) -> Result<Vec<Saved>, FileError> {
        if let Some(skipped) = self.skip_lines {
            let mut array = Array::default();
            self.each_line(path, |number, line| {
                if number > skipped && !line.trim_start().starts_with('\\') {
                    array.add(number, line, true);
                }
                Ok(())
            })?;
            let arrays = [(ArrayName::STRIPPED, array)].into();
            return Ok(vec![Saved { first_line: 1, arrays, ..Saved::default() }]);
        }
        let mut annotated = Annotated::new(wanted);
        self.each_line(path, |number, line| annotated.line(number, line))?;
        if annotated.sessions.is_empty() {
            let cause = "it has no array in MED-PC's annotated text format; if it is in the stripped format, with a value on each line, give the length of its header with --skip-lines";
            return Err(FileError::new(shown(path), cause));
        }
        Ok(annotated.sessions)
    }

    fn each_line(
        &self,
        path: &Path,
        mut each: impl FnMut(u64, &str) -> Result<(), String>,
    ) -> Result<(), FileError> {
        let name = shown(path);
        let mut text = BufReader::new(Opened::new(path)?.decode(self.encoding).text);
        let mut line = String::new();
        for number in 1.. {
            line.clear();
            let read = text.by_ref().take(MAX_LINE_BYTES).read_line(&mut line);
            if read.map_err(FileError::system(&name))? == 0 {
                break;
            }
            if !line.ends_with('\n') {
                return Err(FileError::new(&name, "a line may have at most 64 MB").at(number));
            }
            each(number, &line).map_err(|cause| FileError::new(&name, cause).at(number))?;
        }
        Ok(())
    }
}

/// The arrays of a file's first session, for a message.
fn contents(sessions: &[Saved]) -> String {
    let describe = |(name, array): (&ArrayName, &Array)| match &array.example {
        Some(example) => format!("{name} ({} values, such as {})", array.len, quoted(example)),
        None => format!("{name} (only zeros)"),
    };
    let arrays: Vec<_> =
        sessions.iter().take(1).flat_map(|saved| &saved.arrays).map(describe).collect();
    match arrays.is_empty() {
        true => "its first session has no arrays".into(),
        false => format!("the arrays found are {}", arrays.join(", ")),
    }
}
