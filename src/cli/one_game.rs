//! The commands that take one game.

use std::path::Path;

use super::options::{SimulatorOptions, SolverOptions};
use super::output::{Output, OutputOptions, by_ending};
use super::{Outcome, meter};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::report::cell::{self, Cell, Digits, Style};
use crate::report::export::{Export, Language};
use crate::report::markup::{Format, Heading, Sheet, write_record};
use crate::report::{formula, prose, record};
use crate::solve::{LengthOptions, SolveOptions};
use crate::study::column::Column;
use crate::study::facts::{Facts, Settings};
use crate::study::field::Source;
use crate::theory::Route;

fn fields(facts: &mut Facts, columns: &[Column], digits: Digits) -> Result<Vec<(Heading, Cell)>> {
    let cells = cell::row(facts, columns, Style { digits, fractions: false })?;
    Ok(columns.iter().map(Heading::of).zip(cells).collect())
}

fn finish_record(
    mut out: Output,
    options: &OutputOptions,
    fields: Vec<(Heading, Cell)>,
) -> Outcome {
    let (headings, cells) = fields.into_iter().unzip();
    write_record(out.writer(), &options.document(), headings, cells)?;
    out.finish("")
}

/// `solve`, `simulate`, or with both sets of options `compare`.
pub fn odds(
    game: &Game,
    solver: Option<&SolverOptions>,
    simulator: Option<&SimulatorOptions>,
    options: &OutputOptions,
) -> Outcome {
    let (mut settings, mut sources) = (Settings::default(), Vec::new());
    if let Some(solver) = solver {
        settings.solver =
            solver.build(SolveOptions::default())?.progress(meter::progress("solving"));
        sources.push(Source::Solver);
    }
    if let Some(simulator) = simulator {
        settings.simulator = simulator.build()?.0.progress(meter::progress("simulating"));
        sources.push(Source::Simulator);
    }
    let compares = solver.is_some() && simulator.is_some();
    let (out, digits) = (options.open()?, options.digits_alone());
    let facts = &mut Facts::new(*game, 1, &settings);

    if options.format() == Format::Text {
        let mut parts = vec![prose::game(game)];
        parts.extend(solver.map(|_| prose::odds::solution(facts, digits)).transpose()?);
        parts
            .extend(simulator.map(|_| prose::odds::simulation(facts, options.digits)).transpose()?);
        if compares {
            parts.extend([prose::theory::theorem_on_bob(game), prose::odds::verdict(facts)?]);
        }
        out.finish(parts.join("\n"))?;
    } else {
        sources.extend(compares.then_some(Source::Comparison));
        let more: &[_] = if compares { &["bob_can_win", "bob_can_win_by_theorem"] } else { &[] };
        finish_record(out, options, fields(facts, &record::columns(&sources, more), digits)?)?;
        facts.known_solution().and_then(prose::odds::shortfall).into_iter().for_each(meter::note);
    }
    Ok(!compares || facts.comparison()?.consistent())
}

pub fn reach(game: &Game, to: Option<(u64, u64)>, options: &OutputOptions) -> Outcome {
    let out = options.open()?;
    let route =
        to.map(|(x, y)| crate::route(game, x, y, &meter::progress("finding a way"))).transpose()?;
    let reach = crate::reach(game, &meter::progress("searching"))?;
    if options.format() == Format::Text {
        use prose::theory::{positions, theorem_on_bob, theorem_on_positions, way};
        let mut parts = vec![
            prose::game(game),
            positions(game, &reach),
            theorem_on_positions(game),
            theorem_on_bob(game),
        ];
        parts.extend(to.zip(route).map(|(to, route)| way(to, &route)));
        return out.finish(parts.join("\n"));
    }
    let settings = Settings::default();
    let columns =
        record::columns(&[Source::Search], &["all_reachable_by_theorem", "bob_can_win_by_theorem"]);
    let mut fields = fields(
        &mut Facts::new(*game, 1, &settings).with_survey(reach.survey),
        &columns,
        Digits::Double,
    )?;
    if let Some(route) = route {
        let reason = prose::theory::reason(&route).map_or(Cell::Null, Cell::Text);
        let path = if let Route::Path(path) = route { Cell::Text(path) } else { Cell::Null };
        fields.extend([
            (Heading::titled("path", "Path"), path),
            (Heading::titled("reason", "Reason"), reason),
        ]);
    }
    finish_record(out, options, fields)
}

pub fn lengths(game: &Game, up_to: u64, exact: bool, options: &OutputOptions) -> Outcome {
    let digits = options.digits_in_table();
    let settled = |fractions: bool| {
        let chosen =
            if fractions { LengthOptions::default().exact() } else { LengthOptions::default() };
        crate::lengths(game, up_to, &chosen)
    };
    // Digits that were asked for must all be known, which a first pass finds out.
    let is_asked = matches!(digits, Digits::Asked(_));
    let needs_fractions =
        exact || is_asked && settled(false)?.any(|round| !record::is_settled(&round, digits));
    let rounds = settled(needs_fractions).map_err(|error| {
        if needs_fractions && !exact {
            error.within("--digits needs fractions here")
        } else {
            error
        }
    })?;

    let (mut out, document) = (options.open()?, options.document());
    let with_fractions = exact || options.format() == Format::Json;
    let mut sheet =
        Sheet::new(out.writer(), &document, record::round_headings(with_fractions), Some(up_to));
    let progress = meter::progress("counting");
    for round in rounds {
        sheet.push(record::round_cells(&round, digits, with_fractions))?;
        progress.report(round.round as f64 / up_to as f64)?;
        if round.alice_exact.is_some() {
            sheet.catch_up()?;
        }
    }
    sheet.finish([])?;
    out.finish("")
}

pub fn formula(game: &Game, options: &OutputOptions) -> Outcome {
    let (out, document) = (options.open()?, options.document());
    let formulas = crate::formula(game, &meter::progress("interpolating"))?;
    match document.format {
        Format::Text => out.finish(formula::text(game, &formulas)),
        Format::Latex => out.finish(formula::to_latex(&document, &formulas)),
        Format::Typst => out.finish(formula::to_typst(&document, &formulas)),
        Format::Json | Format::Csv | Format::Markdown => {
            let (settings, mut columns) = (Settings::default(), record::columns(&[], &[]));
            columns.retain(|column| column.name() != "p");
            let mut fields =
                fields(&mut Facts::new(*game, 1, &settings), &columns, Digits::Double)?;
            fields.extend(formula::fields(&formulas));
            finish_record(out, options, fields)
        }
    }
}

pub fn export(game: &Game, to: Option<Language>, path: Option<&Path>) -> Outcome {
    let unnamed = || Error::invalid("--to is missing; give --to prism, --to mtx or --to dot");
    let language = to.or_else(|| by_ending(path)).ok_or_else(unnamed)?;
    let mut out = Output::open(path)?;
    Export::new(game, language)?.write(out.writer(), game)?;
    out.finish("")
}
