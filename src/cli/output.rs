//! Where results go, and in which format.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, value_parser};

use super::{Failure, Outcome, meter};
use crate::error::{Error, ErrorKind};
use crate::format::{Choice, Format};
use crate::report::Document;
use crate::report::whole_file::WholeFile;

/// Endings that promise another format, so that plain text in them would be a broken file.
const FOREIGN_ENDINGS: [&str; 8] = ["pdf", "png", "svg", "html", "tsv", "xls", "xlsx", "docx"];

/// An option of the output that takes a value.
pub fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    let option = Arg::new(name).long(name).help(help).help_heading("Output");
    option.value_name(value).allow_hyphen_values(true)
}

/// A flag of the output, which only the long help shows.
pub fn flag(name: &'static str, help: &'static str) -> Arg {
    let flag = Arg::new(name).long(name).help(help).help_heading("Output");
    flag.action(ArgAction::SetTrue).hide_short_help(true)
}

pub fn file_option(help: &'static str) -> Arg {
    let option = option("output", "FILE", help).short('o').allow_hyphen_values(false);
    option.value_parser(value_parser!(PathBuf))
}

/// The file that `-o` names, unless that is the standard output.
pub fn file_of(matches: &ArgMatches) -> Option<&Path> {
    matches
        .get_one::<PathBuf>("output")
        .map(PathBuf::as_path)
        .filter(|path| *path != Path::new("-"))
}

/// An option that reads a choice by any of its spellings, and lists the names in the help.
pub fn choice<T: Choice + Send + Sync>(value: &'static str, help: &'static str) -> Arg {
    let names = T::CHOICES.iter().map(|choice| {
        let spellings = choice.spellings();
        PossibleValue::new(spellings[0]).aliases(&spellings[1..])
    });
    let parser = PossibleValuesParser::new(names).try_map(|name| T::named(&name));
    option(T::SETTING, value, help)
        .allow_hyphen_values(false)
        .ignore_case(true)
        .value_parser(parser)
}

pub struct OutputOptions {
    is_format_given: bool,
    output: Option<PathBuf>,
    pub digits: Option<usize>,
    document: Document,
}

impl OutputOptions {
    pub fn arguments() -> Vec<Arg> {
        vec![
            choice::<Format>("FORMAT", "The format [default: by the ending of -o, or text]"),
            file_option("Write to this file"),
            option("digits", "DIGITS", "Decimal places, correctly rounded")
                .value_parser(crate::study::digits::places),
            option("caption", "TEXT", "The table's caption, as plain text unless --raw is given"),
            option("label", "LABEL", "The table's label in LaTeX or Typst")
                .allow_hyphen_values(false),
            flag("standalone", "Write a whole LaTeX or Typst document").hide_short_help(false),
            flag("bare", "Write only the LaTeX or Typst table, with no float or caption"),
            flag("raw", "Take the caption and the names given with 'as' for LaTeX or Typst"),
            flag("numeric", "Write CSV with decimals in place of fractions, for spreadsheets"),
        ]
    }

    pub fn of(matches: &ArgMatches) -> Self {
        let (output, numeric) = (file_of(matches), matches.get_flag("numeric"));
        let given = matches.get_one("format").copied();
        let format = given.or(output.and_then(Format::of_file)).or(numeric.then_some(Format::Csv));
        let document = Document {
            caption: matches.get_one("caption").cloned(),
            label: matches.get_one("label").cloned(),
            standalone: matches.get_flag("standalone"),
            raw: matches.get_flag("raw"),
            bare: matches.get_flag("bare"),
            numeric,
            command: command_line(),
            is_watched: output.is_none() && io::stdout().is_terminal(),
            ..Document::new(format.unwrap_or(Format::Text))
        };
        let (output, digits) = (output.map(Into::into), matches.get_one("digits").copied());
        Self { is_format_given: given.is_some(), output, digits, document }
    }

    pub fn format(&self) -> Format {
        self.document.format
    }

    pub fn document(&self) -> Document {
        self.document.clone()
    }

    pub fn open(&self) -> Result<Output, Failure> {
        self.document.check()?;
        let ending = self.output.as_deref().and_then(Path::extension).unwrap_or_default();
        if !self.is_format_given && FOREIGN_ENDINGS.iter().any(|f| ending.eq_ignore_ascii_case(f)) {
            return Err(Failure::Refused(Error::invalid(format!(
                "-o cannot be a .{} file here; use .txt, .json, .csv, .md, .tex or .typ",
                ending.display()
            ))));
        }
        Ok(Output::open(self.output.as_deref())?)
    }
}

/// What the program was called with, after its own name. Under Python the process has others.
static ARGUMENTS: std::sync::Mutex<Vec<std::ffi::OsString>> = std::sync::Mutex::new(Vec::new());

pub fn set_arguments(arguments: &[std::ffi::OsString]) {
    *ARGUMENTS.lock().expect("nothing panics with it") =
        arguments.iter().skip(1).cloned().collect();
}

/// The command as a shell would take it, on one line.
pub fn command_line() -> String {
    let arguments = ARGUMENTS.lock().expect("nothing panics with it");
    let quoted = arguments.iter().map(|argument| {
        let argument = argument
            .to_string_lossy()
            .replace(|c: char| c.is_control() || "\u{2028}\u{2029}".contains(c), " ");
        match argument.chars().all(|c| c.is_alphanumeric() || "-_./,:=+%".contains(c))
            && !argument.is_empty()
        {
            true => format!(" {argument}"),
            false => format!(" '{}'", argument.replace('\'', "'\\''")),
        }
    });
    "chipgame".to_owned() + &quoted.collect::<String>()
}

fn of_file(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write -o {}: {error}", path.display()))
}

enum Destination {
    Standard,
    File(PathBuf, WholeFile),
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Standard => {
                meter::aside(|| io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))
                    .map(|()| bytes.len())
                    .map_err(|error| {
                        io::Error::new(error.kind(), format!("cannot write the output: {error}"))
                    })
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
            (Err(error), _) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            (_, Destination::File(path, file)) => {
                file.finish().map_err(|error| of_file(&path, error))
            }
            (_, Destination::Standard) => Ok(()),
        }?;
        Ok(true)
    }

    /// Ends with the rows that came before a failure. Those of a table that the user has stopped
    /// replace an old file, and others are kept beside it.
    pub fn keep_rows(mut self, failure: Failure) -> Outcome {
        let Failure::Refused(error) = &failure else { return Err(failure) };
        if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::TimedOut) {
            return self.finish("").and(Err(failure));
        }
        if let (Ok(()), Destination::File(path, file)) = (self.0.flush(), self.0.into_parts().0)
            && let Some(rows) = file.set_aside()
        {
            let (path, rows) = (path.display(), rows.display());
            meter::note(&format!("{path} is as it was, and the rows so far are in {rows}"));
        }
        Err(failure)
    }
}
