//! The `table` command.

use clap::Args;

use super::options::{RangeOptions, SimulatorOptions, SolverOptions};
use super::output::OutputOptions;
use super::{Failure, Outcome, meter, values};
use crate::error::{Error, Result};
use crate::report::cell::{self, Cell, Digits, Style};
use crate::report::markup::{Heading, Sheet};
use crate::report::pivot::{Axes, Pivot};
use crate::report::prose::odds::shortfall;
use crate::solve::{SolveOptions, check_exact_size};
use crate::study::column::Column;
use crate::study::expression::Expression;
use crate::study::facts::{Facts, Settings};
use crate::study::field::{Shape, Source};

#[derive(Args)]
pub struct Arguments {
    /// Fields and expressions, each perhaps with 'as NAME' [default: a,b,m,n,p,alice,bob,rounds]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    columns: Option<String>,
    /// Lay one column out as a grid [default column: alice]
    #[arg(long, value_name = "ROW,COLUMN")]
    pivot: Option<String>,
    /// Take part K of N even, disjoint parts
    #[arg(long, value_name = "K/N", value_parser = values::shard, allow_hyphen_values = true)]
    shard: Option<(u64, u64)>,
    #[command(flatten)]
    ranges: RangeOptions,
    #[command(flatten)]
    solver: SolverOptions,
    #[command(flatten)]
    simulator: SimulatorOptions,
    #[command(flatten)]
    output: OutputOptions,
}

impl Arguments {
    fn columns(&self, solver: &SolveOptions, axes: Option<&Axes>) -> Result<Vec<Column>> {
        let (exact, is_data) = (solver.is_exact(), self.output.format().is_data());
        let default = match (axes.is_some(), exact && is_data) {
            (true, true) => "alice_exact",
            (true, false) => "alice",
            (false, true) => "a,b,m,n,p,alice,bob,rounds,alice_exact,bob_exact,rounds_exact",
            (false, false) => "a,b,m,n,p,alice,bob,rounds",
        };
        let simulated = if self.simulator.is_given() && axes.is_none() {
            ",sim_alice,sim_alice_lower,sim_alice_upper"
        } else {
            ""
        };
        // After a time limit an estimate may be far off, and a program must be able to tell.
        let bounds = if solver.is_timed() && is_data && axes.is_none() {
            ",alice_lower,alice_upper,bob_lower,bob_upper,timed_out"
        } else {
            ""
        };
        let text = self.columns.clone().unwrap_or(format!("{default}{bounds}{simulated}"));
        let mut columns = Column::list(&text).map_err(|error| error.within("--columns"))?;
        columns.retain(|column| !axes.is_some_and(|axes| axes.includes(column)));
        if axes.is_some() && columns.len() != 1 {
            return Err(Error::invalid("--pivot shows one value; give just one in --columns"));
        }
        // For a reader, --exact turns the odds into fractions, unless those have a column already.
        let names: Vec<_> = columns.iter().map(|column| column.expression.text.clone()).collect();
        for column in
            columns.iter_mut().filter(|_| exact && !is_data && self.output.digits.is_none())
        {
            let name = column.expression.text.as_str();
            if matches!(name, "alice" | "bob" | "rounds")
                && !names.contains(&format!("{name}_exact"))
            {
                column.shape = Shape::Fraction;
            }
        }
        Ok(columns)
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Arguments { pivot, shard, ranges, solver, simulator, output, .. } = arguments;
    let (solver, (player, seed)) =
        (solver.build(SolveOptions::default().float())?, simulator.build()?);
    let (exact, is_timed) = (solver.is_exact(), solver.is_timed());
    let axes =
        pivot.as_deref().map(Axes::new).transpose().map_err(|error| error.within("--pivot"))?;
    let columns = arguments.columns(&solver, axes.as_ref())?;
    let sweep = ranges.sweep(
        None,
        *shard,
        Settings { solver, simulator: player, fractions_on_demand: true },
    )?;
    let digits = output.digits_in_table();
    let style = Style { digits, fractions: exact && !matches!(digits, Digits::Asked(_)) };

    let fields = columns.iter().flat_map(|column| &column.expression.fields);
    let mut solved = fields.filter(|field| field.source == Source::Solver);
    let needs_fractions = !is_timed && solved.any(|field| exact || field.shape == Shape::Fraction);
    let mut places = Pivot::default();
    let count = sweep.preview(|facts| {
        needs_fractions.then(|| check_exact_size(&facts.game)).transpose()?;
        let mut cheap = columns
            .iter()
            .map(|column| &column.expression)
            .filter(|e| e.is_cheap() && e.as_field().is_none());
        cheap.try_for_each(|expression| expression.value(facts).map(drop))?;
        axes.as_ref()
            .map_or(Ok(()), |axes| places.insert(axes.place(facts)?, facts.game, Cell::Null))
    })?;

    let (mut out, mut document) = (output.open()?, output.document());
    let mut expressions = columns.iter().map(|column| &column.expression).chain(&sweep.filter);
    if simulator.seed.is_none() && expressions.any(Expression::is_sampled) {
        document.command += &format!(" --seed {seed}");
        meter::note(&format!("--seed {seed} repeats these simulations"));
    }
    let work = |facts: &mut Facts| {
        let place = axes.as_ref().map(|axes| axes.place(facts)).transpose()?;
        Ok((
            cell::row(facts, &columns, style)?,
            place,
            facts.game,
            facts.known_solution().and_then(shortfall),
        ))
    };
    let mut sheet =
        Sheet::new(out.writer(), &document, columns.iter().map(Heading::of).collect(), count);
    let (mut grid, mut first_shortfall) = (Pivot::default(), None);
    sweep.run(count, &meter::progress("tabulating"), work, |result| -> Result<(), Failure> {
        let Some((mut cells, place, game, shortfall)) = result else {
            return Ok(sheet.catch_up()?);
        };
        first_shortfall = first_shortfall.or(shortfall.map(|shortfall| (game, shortfall)));
        match place {
            Some(place) => {
                Ok(grid.insert(place, game, cells.remove(0)).map_err(|error| error.within(game))?)
            }
            None => Ok(sheet.push(cells)?),
        }
    })?;
    if let Some(axes) = &axes {
        drop(sheet);
        let (headings, rows) = grid.into_table(axes);
        Sheet::new(out.writer(), &document, headings, Some(rows.len() as u64)).finish(rows)?;
    } else {
        sheet.finish([])?;
    }
    out.finish("")?;
    if let Some((game, shortfall)) = first_shortfall {
        meter::note(&format!("for {game}, and perhaps later games: {shortfall}"));
    }
    Ok(true)
}
