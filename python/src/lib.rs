//! The native part of the Python package. Options go in as values by name, and typed rows come out.
//! Nothing here knows an option or a field.

mod answer;
mod errors;
mod step;
mod values;
mod work;

use pyo3::prelude::*;

/// The compiled library. Use the package `chipgame`, and not this.
#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;
    use std::path::PathBuf;

    use chipgame::Game;
    use chipgame::report::{self, Language, Picture};
    use chipgame::study::{self, Command, Plot, Request};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::answer::Answer;
    use crate::errors::{Raise, keyword};
    use crate::step::Step;
    use crate::values::{Settings, input, of_fraction};
    use crate::work::Work;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// `None` takes away what was given before it. The text of `rules` may stand for a function.
    fn request(py: Python, settings: Settings) -> PyResult<Request> {
        settings.into_iter().try_fold(Request::new(), |request, (name, value)| {
            if value.is_none() {
                Ok(request.without(&name))
            } else if name == "rules" && value.hasattr("step")? {
                let game = Game::from_process(Step::new(&value)?).or_raise(py)?;
                request.set_game(value.extract()?, game).or_raise(py)
            } else {
                request.put(&name, input(&value)?).or_raise(py)
            }
        })
    }

    /// The rules of a valid built-in game.
    #[pyclass(frozen, eq, hash, module = "chipgame._native")]
    #[derive(PartialEq, Hash)]
    struct Rules(Game);

    #[pymethods]
    impl Rules {
        fn in_words(&self) -> String {
            study::rules(&self.0).unwrap_or_default()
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
    fn rules(py: Python, settings: Settings) -> PyResult<Option<Rules>> {
        let request = request(py, settings)?;
        let is_built_in = request.rules().is_none();
        let game = Work::default().run(py, move |_| request.game())?;
        Ok(is_built_in.then_some(Rules(game)))
    }

    /// A setting's value as it would be typed.
    #[pyfunction]
    fn shown(value: Bound<PyAny>) -> PyResult<String> {
        Ok(input(&value)?.to_string())
    }

    /// The number that a text such as `1/3` or `30%` states.
    #[pyfunction]
    fn read_number<'py>(py: Python<'py>, typed: &str) -> PyResult<Bound<'py, PyAny>> {
        of_fraction(py, &typed.parse::<chipgame::Fraction>().or_raise(py)?)
    }

    /// The text of the rules that a path or a text gives.
    #[pyfunction]
    fn read_rules(py: Python, typed: &str) -> PyResult<String> {
        let request = Request::new().add("rules", typed).or_raise(py)?;
        Ok(request.rules().map(ToString::to_string).unwrap_or_default())
    }

    #[pyfunction]
    fn run(py: Python, command: &str, settings: Settings, work: Work) -> PyResult<Answer> {
        let (command, request) = (command.parse::<Command>().or_raise(py)?, request(py, settings)?);
        work.run(py, move |context| study::run(command, &request, context)).map(Answer)
    }

    #[pyfunction]
    fn plot(py: Python, figure: &str, settings: Settings, work: Work) -> PyResult<Drawing> {
        let (figure, request) = (figure.parse::<Plot>().or_raise(py)?, request(py, settings)?);
        work.run(py, move |context| study::plot(figure, &request, context)).map(Drawing)
    }

    /// The text, and any note on what the other tool needs.
    #[pyfunction]
    fn export(
        py: Python,
        to: &str,
        settings: Settings,
        work: Work,
    ) -> PyResult<(String, Option<String>)> {
        let (request, language) = (request(py, settings)?, to.parse::<Language>().or_raise(py)?);
        let written = work.run(py, move |context| {
            let (export, mut text) = (request.game()?.export(language, context)?, Vec::new());
            Ok(export.write_to(&mut text).map(|()| (text, export.warning())))
        })?;
        let (text, note) = written.or_raise(py)?;
        Ok((String::from_utf8(text)?, note.map(|note| note.spelled(keyword))))
    }

    /// A printed formula in its shortest form, as text and as LaTeX.
    #[pyfunction]
    fn shortest(py: Python, formula: &str, names_q: bool) -> PyResult<(String, String)> {
        Ok(formula.parse::<chipgame::results::Formula>().or_raise(py)?.shortest(names_q))
    }

    /// The names of the settings that some kind of figure takes.
    #[pyfunction]
    fn figure_settings() -> Vec<&'static str> {
        let settings = Plot::ALL.iter().flat_map(|&kind| Command::Plot(kind).settings());
        settings.map(|setting| setting.name()).collect()
    }

    /// The name and the meaning of each setting of a command, whether it may be repeated, and
    /// whether it is a rule of the game.
    #[pyfunction]
    fn settings(
        py: Python,
        command: &str,
    ) -> PyResult<Vec<(&'static str, &'static str, bool, bool)>> {
        let settings = command.parse::<Command>().or_raise(py)?.settings();
        Ok(settings.map(|s| (s.name(), s.help(), s.repeats(), s.is_of_the_game())).collect())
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
