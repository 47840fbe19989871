//! The results as text, for the terminal and for the docs.

use super::report::{INTRODUCTION, Report};
use crate::results::{Section, Table};

const WIDTH: usize = 100;

pub(super) fn terminal(report: &Report) -> String {
    let mut blocks = vec![textwrap::fill(INTRODUCTION, WIDTH)];
    for section in &report.sections {
        blocks.push(format!("\n== {} ({}) ==", section.title, section.name));
        blocks.extend(body(section, |table| format!("{}\n{}", table.caption, aligned(table))));
    }
    blocks.join("\n\n") + "\n"
}

pub(super) fn markdown(report: &Report, with_data: bool) -> String {
    let Report { seed, machine, sections } = report;
    let data = if with_data { " --data DIR" } else { "" };
    let origin = format!(
        "`cargo xtask reproduce --seed {seed}{data} --write-docs` wrote this page, on {machine}. The \
         plots are in the `target/reproduce/report.html` of any run. `--only NAME` runs one section."
    );
    let mut blocks = vec!["# Reproducing the papers".to_owned()];
    blocks.extend([&origin, INTRODUCTION].map(|text| textwrap::fill(text, WIDTH)));
    for section in sections {
        blocks.push(format!("## {} (`{}`)", section.title, section.name));
        blocks.extend(body(section, |table| format!("**{}**\n\n{}", table.caption, piped(table))));
    }
    blocks.join("\n\n") + "\n"
}

fn body(section: &Section, show: impl Fn(&Table) -> String) -> Vec<String> {
    let mut blocks = vec![textwrap::fill(&section.method, WIDTH)];
    blocks.extend(section.all_tables().iter().map(show));
    blocks.extend(section.not_run.iter().map(|advice| textwrap::fill(advice, WIDTH)));
    blocks
}

/// The header and then the rows.
fn cells(table: &Table) -> Vec<Vec<String>> {
    let rows = table.rows.iter().map(|row| row.iter().map(ToString::to_string).collect());
    [table.columns.clone()].into_iter().chain(rows).collect()
}

fn aligned(table: &Table) -> String {
    let rows = cells(table);
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let padded =
            row.iter().enumerate().map(|(column, cell)| format!("  {cell:0$}", width(column)));
        padded.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn piped(table: &Table) -> String {
    let mut lines: Vec<String> =
        cells(table).iter().map(|row| format!("| {} |", row.join(" | "))).collect();
    lines.insert(1, "|---".repeat(table.columns.len()) + "|");
    lines.join("\n")
}
