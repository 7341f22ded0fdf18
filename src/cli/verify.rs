//! The `verify` command.

use clap::Args;

use super::options::RangeOptions;
use super::output::OutputOptions;
use super::values::{self, one_of};
use super::{Outcome, meter};
use crate::error::{Error, Result};
use crate::report::markup::{Format, Sheet};
use crate::report::prose::findings::{AS_PRINTED, findings};
use crate::report::{prose, record};
use crate::simulate::SimulateOptions;
use crate::solve::SolveOptions;
use crate::study::claim::{self, Finding};
use crate::study::expression::Expression;
use crate::study::facts::Settings;
use crate::theory::{Statement, VerifyOptions, verify};

#[derive(Args)]
pub struct Arguments {
    /// The paper's statements to test [default: all but the last, which is false]
    #[arg(value_name = "NAME", value_parser = one_of(Statement::ALL), conflicts_with = "claim")]
    names: Vec<Statement>,
    /// Test every game with m and n up to this
    #[arg(long, value_name = "N", value_parser = values::whole, allow_hyphen_values = true)]
    max: Option<u64>,
    /// A statement of your own, to test on the games below
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    claim: Option<String>,
    /// Take part K of N even, disjoint parts
    #[arg(long, value_name = "K/N", value_parser = values::shard, allow_hyphen_values = true)]
    shard: Option<(u64, u64)>,
    #[command(flatten)]
    ranges: RangeOptions,
    #[command(flatten)]
    output: OutputOptions,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Arguments { names, claim, output, .. } = arguments;
    let mut out = output.open()?;
    let found = claim
        .as_deref()
        .map_or_else(|| statements(arguments), |claim| own_claim(arguments, claim))?;

    let mentions_the_false_one = claim.is_none() && names.is_empty();
    if output.format() == Format::Text {
        let note = mentions_the_false_one.then(|| format!("\n{}", prose::paragraph(0, AS_PRINTED)));
        out.finish(findings(&found, output.digits_alone()) + &note.unwrap_or_default())?;
    } else {
        let (document, rows) = (output.document(), found.iter().map(record::finding_cells));
        Sheet::new(out.writer(), &document, record::finding_headings(), Some(found.len() as u64))
            .finish(rows)?;
        out.finish("")?;
        if mentions_the_false_one {
            meter::note(AS_PRINTED);
        }
    }
    Ok(found.iter().all(|finding| finding.counterexamples == 0))
}

fn statements(Arguments { names, max, shard, ranges, .. }: &Arguments) -> Result<Vec<Finding>> {
    if !ranges.is_empty() {
        return Err(Error::invalid(
            "ranges, --where, --coins and --goal go with --claim; the paper's statements belong \
             to its rules alone, and take just --max",
        ));
    }
    let missing =
        || Error::invalid("give --max N to test the paper's statements, or ranges and --claim");
    let (part, parts) = shard.unwrap_or((1, 1));
    let options = VerifyOptions::up_to(max.ok_or_else(missing)?).shard(part, parts);
    let true_ones =
        Statement::ALL.iter().filter(|&&statement| statement != Statement::CorollaryAsPrinted);
    let chosen = if names.is_empty() { true_ones.copied().collect() } else { names.clone() };
    let verdicts = verify(&chosen, &options.progress(meter::progress("verifying")))?;
    Ok(verdicts.into_iter().map(Finding::from).collect())
}

fn own_claim(
    Arguments { max, shard, ranges, .. }: &Arguments,
    claim: &str,
) -> Result<Vec<Finding>> {
    let claim = Expression::condition(claim).map_err(|error| error.within("--claim"))?;
    let (solver, simulator) = (SolveOptions::default().float(), SimulateOptions::default());
    let sweep =
        ranges.sweep(*max, *shard, Settings { solver, simulator, fractions_on_demand: true })?;
    if sweep.filter.iter().chain([&claim]).any(Expression::is_sampled) {
        return Err(Error::invalid(
            "--claim and --where cannot rest on simulated fields, which prove nothing; \
             'table --where' can use them",
        ));
    }
    Ok(vec![claim::test(&claim, &sweep, &meter::progress("verifying"))?])
}
