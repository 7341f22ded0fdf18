//! The native part of the Python package. Options go in as text by name, and typed rows come out.
//! Nothing here knows an option or a field.

mod answer;
mod errors;
mod step;
mod work;

use pyo3::prelude::*;

/// Settings by name, in the order in which they were given.
type Settings = Vec<(String, String)>;

/// The compiled library. Use the package `chipgame`, and not this.
#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;
    use std::path::PathBuf;

    use chipgame::CustomGame;
    use chipgame::report::{self, Language, Picture};
    use chipgame::study::{self, Command, Plot, Request};
    use pyo3::prelude::*;

    use pyo3::types::PyString;

    use super::Settings;
    #[pymodule_export]
    use crate::answer::Answer;
    use crate::errors::{Raise, keyword};
    use crate::step::Step;
    use crate::work::Work;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Settings as Python gives them. The text of `rules` may stand for a function.
    type Given<'py> = Vec<(String, Bound<'py, PyString>)>;

    /// A request with the function that is the rules, if one is, and all other settings.
    fn apart(py: Python, given: Given) -> PyResult<(Request, Settings)> {
        let (mut request, mut settings) = (Request::new(), Vec::new());
        for (name, text) in given {
            if name == "rules" && text.hasattr("step")? {
                let game = CustomGame::new(Step::new(&text)?).or_raise(py)?;
                request = request.set_game(text.to_str()?, game);
            } else {
                settings.push((name, text.extract()?));
            }
        }
        Ok((request, settings))
    }

    fn request(py: Python, given: Given) -> PyResult<Request> {
        let (request, settings) = apart(py, given)?;
        settings
            .iter()
            .try_fold(request, |request, (name, text)| request.add(name, text))
            .or_raise(py)
    }

    /// The rules of a valid built-in game.
    #[pyclass(frozen, eq, hash, module = "chipgame._native")]
    #[derive(PartialEq, Hash)]
    struct Rules(chipgame::Model);

    #[pymethods]
    impl Rules {
        fn in_words(&self) -> String {
            report::rules(&self.0)
        }
    }

    /// A drawn figure.
    #[pyclass(frozen, module = "chipgame._native")]
    struct Drawing(report::Figure);

    #[pymethods]
    impl Drawing {
        fn render(&self, py: Python, picture: &str) -> PyResult<Vec<u8>> {
            py.detach(|| self.0.render(picture.parse::<Picture>()?)).or_raise(py)
        }

        fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
            py.detach(|| self.0.save(&path)).or_raise(py)
        }

        fn warning(&self, py: Python, picture: &str) -> PyResult<Option<String>> {
            let picture = picture.parse::<Picture>().or_raise(py)?;
            Ok(self.0.warning(picture).map(|note| note.spelled(keyword)))
        }

        fn notes(&self) -> Vec<String> {
            self.0.notes().iter().map(|note| note.spelled(keyword)).collect()
        }
    }

    /// Checks a game. It gives nothing for one with `rules` of its own.
    #[pyfunction]
    fn rules(py: Python, settings: Given) -> PyResult<Option<Rules>> {
        let request = request(py, settings)?;
        Work::default().run(py, move |_| match request.rules() {
            Some(_) => request.custom_game().map(|_| None),
            None => request.model().map(|model| Some(Rules(model))),
        })
    }

    /// The text of the rules that a path or a text gives.
    #[pyfunction]
    fn read_rules(py: Python, typed: &str) -> PyResult<String> {
        let request = Request::new().add("rules", typed).or_raise(py)?;
        Ok(request.rules().map(ToString::to_string).unwrap_or_default())
    }

    #[pyfunction]
    fn run(py: Python, command: &str, settings: Given, work: Work) -> PyResult<Answer> {
        let (command, request) = (command.parse::<Command>().or_raise(py)?, request(py, settings)?);
        work.run(py, move |context| study::run(command, &request, context)).map(Answer)
    }

    #[pyfunction]
    fn plot(py: Python, figure: &str, settings: Given, work: Work) -> PyResult<Drawing> {
        let (figure, (request, settings)) =
            (figure.parse::<Plot>().or_raise(py)?, apart(py, settings)?);
        let draw =
            move |context: &_| study::plot_with(request.clone(), figure, settings.clone(), context);
        work.run(py, draw).map(Drawing)
    }

    /// The text, and any note on what the other tool needs.
    #[pyfunction]
    fn export(
        py: Python,
        to: &str,
        settings: Given,
        work: Work,
    ) -> PyResult<(String, Option<String>)> {
        let (request, language) = (request(py, settings)?, to.parse::<Language>().or_raise(py)?);
        let written = work.run(py, move |context| {
            let (export, mut text) = (request.export(language, context)?, Vec::new());
            Ok(export.write_to(&mut text).map(|()| (text, export.warning())))
        })?;
        let (text, note) = written.or_raise(py)?;
        Ok((String::from_utf8(text)?, note.map(|note| note.spelled(keyword))))
    }

    /// A printed formula in its shortest form, as text and as LaTeX.
    #[pyfunction]
    fn shortest(py: Python, formula: &str, names_q: bool) -> PyResult<(String, String)> {
        Ok(formula.parse::<chipgame::Formula>().or_raise(py)?.shortest(names_q))
    }

    /// The names of the settings that some kind of figure takes.
    #[pyfunction]
    fn figure_settings() -> Vec<&'static str> {
        let names = Command::ALL.iter().flat_map(|command| command.settings()).map(|s| s.name());
        let taken = names.filter(|name| Plot::ALL.iter().any(|kind| kind.takes(name)));
        taken.chain(Plot::SETTINGS.iter().copied()).collect()
    }

    /// The name and the meaning of each setting of a command, and whether it may be repeated.
    #[pyfunction]
    fn settings(py: Python, command: &str) -> PyResult<Vec<(&'static str, &'static str, bool)>> {
        let settings = command.parse::<Command>().or_raise(py)?.settings();
        Ok(settings.map(|setting| (setting.name(), setting.help(), setting.repeats())).collect())
    }

    #[pyfunction]
    fn fields() -> Vec<String> {
        study::fields().map(|field| field.name().to_owned()).collect()
    }

    /// Runs the command line, and gives its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        let status = py.detach(|| chipgame::cli::run(arguments));
        // Only a Rust program flushes this on its way out.
        std::io::stdout().flush().ok();
        status
    }
}
