//! What there is to tell of CVS runs.

mod cases;

use super::booth::Question;
use super::plot::{cell, titles};
use super::subject::{Kind, Member};
use super::{Brief, Case, Examples, Finding, Plot, PlotRow};
use crate::export::cvs::figures::criterion_name;
use crate::export::cvs::with_deviation;
use crate::export::table::{Cell, Table};
use crate::model::Responder;
use crate::protocol::cvs::LabelRule;
use crate::score::cvs::headline::{cautions, headline};
use crate::score::cvs::{Board, Entrant, Judgements, THRESHOLD, Target};
use crate::score::{Estimate, percent};
use crate::text::counted;

pub(super) struct Cvs {
    board: Board,
    /// For each run, the place of the entrant that stands for it. Never empty.
    leading: Vec<usize>,
}

impl Cvs {
    pub fn new(members: &[Member], brief: &Brief) -> Option<Self> {
        let read: Vec<_> = members.iter().filter_map(|member| Judgements::read(&member.run)).collect();
        let board = Board::new(&read, brief.labels.as_deref().and_then(LabelRule::from_slug).unwrap_or_default());
        let board = members.first()?.bundle.iter().fold(board, |board, bundle| board.with_details(bundle));
        let lead = |Member { run, .. }: &Member| {
            let own = board.entrants.iter().enumerate().filter(|(_, entrant)| entrant.judgements.run.id == run.id);
            let is_named = |entrant: &Entrant| brief.method == Some(format!("{}.{}", run.id, entrant.method.slug()));
            Some(own.min_by_key(|(_, it)| (!is_named(it), it.is_partial, !it.method.is_weighted()))?.0)
        };
        let leading = members.iter().map(lead).collect::<Option<_>>()?;
        Some(Self { board, leading })
    }

    fn entrant(&self, run: usize) -> Option<&Entrant> {
        self.board.entrants.get(*self.leading.get(run)?)
    }

    fn first(&self) -> &Entrant {
        &self.board.entrants[self.leading[0]]
    }

    /// A row's name, with whatever sets it apart.
    fn name(&self, entrant: &Entrant) -> String {
        let is_baseline = matches!(entrant.judgements.run.responder, Responder::Baseline(_));
        let marks = [(is_baseline, ", baseline"), (entrant.is_tuned(), ", tuned"), (entrant.is_partial, ", partial")];
        marks.into_iter().filter(|(is_so, _)| *is_so).fold(self.board.name(entrant), |name, (_, mark)| name + mark)
    }

    fn finding(&self, entrant: &Entrant) -> Finding {
        let headline = headline(&self.board, entrant);
        Finding { claim: headline.claim, evidence: headline.evidence }
    }

    fn table(&self, title: &str, note: &str, last: &str, cell: impl Fn(&Entrant, Target) -> Cell) -> Table {
        let row = |entrant: &Entrant| {
            let cells = self.board.targets().map(|target| cell(entrant, target));
            std::iter::once(self.name(entrant).into()).chain(cells).collect()
        };
        let criteria = self.board.criteria.iter().map(|criterion| &*criterion.id);
        Table {
            title: title.to_owned(),
            caption: format!("On {}. {note}", counted(self.board.common().count(), "frame")),
            columns: titles(["Method"].into_iter().chain(criteria).chain([last])),
            rows: self.board.entrants.iter().map(row).collect(),
        }
    }
}

impl Kind for Cvs {
    fn marking(&self) -> String {
        format!("Labels: {}", self.board.rule.title().to_lowercase())
    }

    fn theme(&self) -> &'static str {
        "Can it tell when the view is safe?"
    }

    fn findings(&self) -> Vec<Vec<Finding>> {
        (0..self.leading.len()).map(|run| self.entrant(run).map(|it| self.finding(it)).into_iter().collect()).collect()
    }

    fn cautions(&self) -> Vec<String> {
        cautions(&self.board)
    }

    fn plots(&self) -> Vec<Plot> {
        let (board, own) = (&self.board, self.board.scores(self.first()));
        let chance = board.chance().value(Target::All);
        let method = |entrant: &Entrant| {
            let precision = board.scores(entrant).precision(Target::All).map(|precision| precision.estimate);
            PlotRow { tick: chance.filter(|_| !entrant.is_partial), ..PlotRow::new(self.name(entrant), [precision]) }
        };
        let calls = board.criteria.iter().enumerate().map(|(at, criterion)| {
            let target = Target::Criterion(at);
            PlotRow::new(
                criterion_name(criterion),
                [own.recall(target, THRESHOLD), own.false_safe_rate(target, THRESHOLD)],
            )
        });
        vec![
            Plot {
                finding: self.finding(self.first()),
                title: "Mean average precision".to_owned(),
                series: vec![("Mean over criteria".to_owned(), 0)],
                rows: board.entrants.iter().map(method).collect(),
                tick_name: Some("Chance".to_owned()),
            },
            Plot {
                finding: Finding {
                    claim: "How often it says “achieved”, rightly and wrongly".to_owned(),
                    evidence: format!("{}, with a score above {THRESHOLD}.", self.name(self.first())),
                },
                title: "Frames called achieved".to_owned(),
                series: vec![("Where it is achieved".to_owned(), 0), ("Where it is not: false “safe”".to_owned(), 1)],
                rows: calls.collect(),
                tick_name: None,
            },
        ]
    }

    fn tables(&self) -> Vec<Table> {
        let board = &self.board;
        let note = "± is the standard deviation over repeats. Chance is what a constant score gets.";
        let mut precision = self.table("Average precision (%)", note, "Mean", |entrant, target| {
            let Some(precision) = board.scores(entrant).precision(target) else { return cell(None, percent) };
            Cell { text: with_deviation(precision, 2), ..cell(Some(precision.estimate), percent) }
        });
        let chance = board.targets().map(|target| board.chance().value(target).map(|level| Estimate::bare(level, 0)));
        precision.rows.push(std::iter::once("Chance".into()).chain(chance.map(|level| cell(level, percent))).collect());
        let note = format!("Of the frames where it is not achieved, the share scored above {THRESHOLD}.");
        let false_safe = self.table("False “safe” (%)", &note, "All together", |entrant, target| {
            cell(board.scores(entrant).false_safe_rate(target, THRESHOLD), percent)
        });
        vec![precision, false_safe]
    }

    fn methods(&self) -> Vec<String> {
        let (board, rubric) = (&self.board, self.first().rubric());
        let criteria = board.criteria.iter().map(|it| format!(" {}: {}", criterion_name(it), it.definition));
        let methods = board.entrants.iter().map(|entrant| {
            format!(
                "{} ({}): {}",
                self.name(entrant),
                counted(entrant.repeats.len(), "repeat"),
                entrant.method.description()
            )
        });
        let rule = board.rule.title().to_lowercase();
        vec![
            format!("Each frame is judged against the rubric “{}”.{}", rubric.title, criteria.collect::<String>()),
            methods.collect::<Vec<_>>().join(" "),
            format!(
                "A criterion is labelled achieved by the rule “{rule}”. Average precision is averaged over criteria, then repeats."
            ),
        ]
    }

    fn examples(&self, most: usize, failures_only: bool) -> Examples {
        cases::examples(&self.board, self.first(), most, failures_only)
    }

    fn case(&self, run: usize, item: usize) -> Option<Case> {
        cases::of_frame(&self.board, self.entrant(run)?, item)
    }

    fn questions(&self) -> Vec<Question> {
        cases::questions(&self.board, self.first())
    }

    fn game_rules(&self) -> &'static str {
        "The raters decide. Both answers come up about equally here, unlike in surgery."
    }
}
