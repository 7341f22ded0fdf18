//! Where results go, and in which format.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::ArgMatches;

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
pub fn format_of<T: Choice + PartialEq>(matches: &ArgMatches) -> Result<Option<T>, Error> {
    let given = matches.get_one::<String>(T::SETTING).map(|name| T::named(name)).transpose()?;
    let Some(path) = output_file(matches) else { return Ok(given) };
    let (named, ending) =
        (T::by_ending(path), path.extension().unwrap_or_default().to_string_lossy().to_lowercase());
    let is_promise = Format::by_ending(path).is_some() && ending != "txt"
        || Picture::by_ending(path).is_some()
        || Language::by_ending(path).is_some()
        || FOREIGN_ENDINGS.contains(&&*ending);
    match given.filter(|_| is_promise) {
        Some(given) if named != Some(given) => Err(Error::invalid(format!(
            "`{}={}` cannot be written to a .{ending} file; drop it, or rename `output`",
            T::SETTING,
            given.spellings()[0]
        ))),
        None if is_promise && named.is_none() => {
            let usual = |choice: &T| *choice.spellings().get(1).unwrap_or(&choice.spellings()[0]);
            let endings = T::CHOICES.iter().map(usual).collect::<Vec<_>>().join(", .");
            Err(Error::invalid(format!("`output` cannot be a .{ending} file here; use .{endings}")))
        }
        _ => Ok(given.or(named)),
    }
}

pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

fn cannot_write(what: &str, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {what}: {error}"))
}

fn of_file(path: &Path, error: io::Error) -> io::Error {
    cannot_write(&format!("-o {}", path.display()), error)
}

enum Destination {
    Standard,
    File(PathBuf, WholeFile),
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Standard => {
                let print = || io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
                meter::aside(print).map_err(|error| cannot_write("the output", error))?;
                Ok(bytes.len())
            }
            Self::File(path, file) => {
                if !file.is_begun() {
                    // There is about to be a draft, which must not be left behind.
                    meter::stop_gently_on_signals();
                }
                file.write(bytes).map_err(|error| of_file(path, error))
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Unless it is finished, a file stays as it was.
pub struct Output(BufWriter<Destination>);

impl Output {
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let destination = match path {
            Some(path) => {
                let file = WholeFile::open(path).map_err(|error| of_file(path, error))?;
                Destination::File(path.into(), file)
            }
            None => Destination::Standard,
        };
        Ok(Self(BufWriter::with_capacity(1 << 16, destination)))
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        &mut self.0
    }

    /// Writes the last bytes. A closed pipe is no failure here, so a failed check keeps its status.
    pub fn finish(mut self, last: impl AsRef<[u8]>) -> Outcome {
        let written = self.0.write_all(last.as_ref()).and_then(|()| self.0.flush());
        match (written, self.0.into_parts().0) {
            (Err(error), _) if !is_closed_pipe(&error) => return Err(error.into()),
            (_, Destination::File(path, file)) => file.finish().map_err(|e| of_file(&path, e))?,
            (_, Destination::Standard) => {}
        }
        Ok(true)
    }

    /// Ends with the rows that came before a failure. Those of a table that the user has stopped
    /// replace an old file, and others are kept beside it.
    pub fn keep_rows(mut self, failure: io::Error) -> Outcome {
        let error: Error = failure.downcast()?;
        if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::TimedOut) {
            return self.finish("").and(Err(error.into()));
        }
        if let (Ok(()), Destination::File(path, file)) = (self.0.flush(), self.0.into_parts().0)
            && let Some(rows) = file.set_aside()
        {
            let (path, rows) = (path.display(), rows.display());
            meter::note(&format!("{path} is as it was, and the rows so far are in {rows}"));
        }
        Err(error.into())
    }
}
