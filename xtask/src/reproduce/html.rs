//! The results as one page that needs no other file.

use anyhow::Result;
use askama::Template;

use super::plot::{self, Plot};
use super::report::{INTRODUCTION, Report};
use crate::results::{Cell, Section, Verdict};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    introduction: &'a str,
    sections: Vec<(&'a Section, Vec<Plot>)>,
}

pub(super) fn render(report: &Report) -> Result<String> {
    let plots = |section: &Section| section.figures.iter().map(plot::draw).collect::<Result<_>>();
    let sections = report.sections.iter().map(|section| Ok((section, plots(section)?)));
    let sections = sections.collect::<Result<_>>()?;
    Ok(Page { report, introduction: INTRODUCTION, sections }.render()?)
}

fn style_of(cell: &Cell) -> &'static str {
    match cell {
        Cell::Verdict(Verdict::Agrees) => "agrees",
        Cell::Verdict(Verdict::Unclear | Verdict::NotRun) => "open",
        Cell::Verdict(_) => "differs",
        _ => "plain",
    }
}
