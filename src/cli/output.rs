//! Where results go, and in which format.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use itertools::Itertools;

use super::{Outcome, meter};
use crate::error::{Error, ErrorKind};
use crate::format::Choice;
use crate::report::whole_file::WholeFile;
use crate::report::{Format, Language, Picture};

/// Endings that promise a format which nothing here writes.
const FOREIGN_ENDINGS: [&str; 7] = ["html", "tsv", "xls", "xlsx", "docx", "jpg", "eps"];

/// The file that `-o` names, unless that is the standard output.
pub fn output_file(matches: &ArgMatches) -> Option<&Path> {
    let path: &PathBuf = matches.get_one("output")?;
    (path != Path::new("-")).then_some(path)
}

/// The format that was given, or else that of the file's ending. A file is never given the ending
/// of one format and the contents of another, but anything may be called `.txt`.
pub fn format_of<T: Choice>(matches: &ArgMatches) -> Result<Option<T>, Error> {
    let given = matches.get_one::<String>(T::SETTING).map(|name| name.parse()).transpose()?;
    let Some(path) = output_file(matches) else { return Ok(given) };
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_promise = Format::by_ending(path).is_some() && ending != "txt"
        || Picture::by_ending(path).is_some()
        || Language::by_ending(path).is_some()
        || FOREIGN_ENDINGS.contains(&&*ending);
    match (given, T::by_ending(path)) {
        (Some(given), named) if is_promise && named != Some(given) => Err(Error::invalid(format!(
            "`{}={given}` cannot be written to a .{ending} file; drop it, or rename `output`",
            T::SETTING
        ))),
        (None, None) if is_promise => {
            let usual = T::VARIANTS.iter().map(|choice| choice.get_serializations()[0]).join(", .");
            Err(Error::invalid(format!("`output` cannot be a .{ending} file here; use .{usual}")))
        }
        (given, named) => Ok(given.or(named)),
    }
}

pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// Says what could not be written: a file, or the standard output.
fn cannot_write(path: Option<&Path>, error: io::Error) -> io::Error {
    let what = path.map_or("the output".into(), |path| format!("-o {}", path.display()));
    io::Error::new(error.kind(), format!("cannot write {what}: {error}"))
}

/// A file, or else the standard output. Unless it is finished, a file stays as it was.
pub struct Destination<'a> {
    path: Option<&'a Path>,
    file: Option<WholeFile>,
}

pub type Output<'a> = BufWriter<Destination<'a>>;

impl Write for Destination<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let print = || io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
        let written = match &mut self.file {
            None => meter::aside(print).map(|()| bytes.len()),
            Some(file) => {
                // There is about to be a draft, which must not be left behind.
                meter::stop_gently_on_signals();
                file.write(bytes)
            }
        };
        written.map_err(|error| cannot_write(self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn open(path: Option<&Path>) -> io::Result<Output<'_>> {
    let file = path.map(WholeFile::open).transpose().map_err(|error| cannot_write(path, error))?;
    Ok(BufWriter::with_capacity(1 << 16, Destination { path, file }))
}

/// Writes the last bytes. A closed pipe is no failure here, so a failed check keeps its status.
pub fn finish(mut out: Output, last: &[u8]) -> Outcome {
    let written = out.write_all(last).and_then(|()| out.flush());
    let Destination { path, file } = out.into_parts().0;
    written.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })?;
    file.map_or(Ok(()), WholeFile::finish).map_err(|error| cannot_write(path, error))?;
    Ok(true)
}

/// Ends with the rows that came before a failure. Those of a table that the user has stopped
/// replace an old file, and others are kept beside it.
pub fn keep_rows(mut out: Output, failure: io::Error) -> Outcome {
    let error: Error = failure.downcast()?;
    if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::TimedOut) {
        return finish(out, b"").and(Err(error.into()));
    }
    if let (Ok(()), Destination { path: Some(path), file }) = (out.flush(), out.into_parts().0)
        && let Some(rows) = file.and_then(WholeFile::set_aside)
    {
        let (path, rows) = (path.display(), rows.display());
        meter::note(format!("{path} is as it was, and the rows so far are in {rows}"));
    }
    Err(error.into())
}
