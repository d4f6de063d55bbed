//! Which answers a list shows: the form that every figure's link takes.

use std::collections::HashMap;

use crate::bundle::CueKind;
use crate::protocol::paired::Condition;
use crate::score::Outcome;
use crate::score::paired::breakdown::Confusion;
use crate::score::paired::compare::Comparison;
use crate::score::paired::{Contrast, Group, Line, Sheet};
use crate::score::significance::Pattern;
use crate::ui::route::Route;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub group: Group,
    pub condition: Option<Condition>,
    /// In `condition`, or in any.
    pub outcome: Option<Outcome>,
    /// What the reply in `condition` was read as.
    pub reading: Option<Reading>,
    /// Keeps the pairs that have both of its sides.
    pub contrast: Option<Contrast>,
    /// Keeps the pairs that this other run also answered in `condition`.
    pub versus: Option<String>,
    /// Who was right, of the contrast's sides or of the two runs.
    pub pattern: Option<Pattern>,
}

/// A column of a confusion matrix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    Class(String),
    Other,
}

impl Filter {
    pub fn read(route: &Route) -> Self {
        let text = |name: &str| route.get(name).map(str::to_owned);
        Self {
            group: Group {
                reworded: route.has("reworded"),
                aligned: route.has("aligned"),
                task: text("task"),
                cue: route.get("cue").and_then(CueKind::from_tag),
                answer: text("answer"),
                removed: text("removed"),
            },
            condition: route.get("condition").and_then(Condition::from_slug),
            outcome: route.get("outcome").and_then(Outcome::from_slug),
            reading: text("read").map(|class| if class.is_empty() { Reading::Other } else { Reading::Class(class) }),
            contrast: route.get("contrast").and_then(Contrast::from_slug),
            versus: text("versus"),
            pattern: route.get("pattern").and_then(Pattern::from_slug),
        }
    }

    pub fn write(&self, route: Route) -> Route {
        let reading =
            self.reading.as_ref().map(|reading| if let Reading::Class(class) = reading { class.as_str() } else { "" });
        route
            .with_flag("reworded", self.group.reworded)
            .with_flag("aligned", self.group.aligned)
            .with_option("task", self.group.task.as_ref())
            .with_option("cue", self.group.cue.map(CueKind::tag))
            .with_option("answer", self.group.answer.as_ref())
            .with_option("removed", self.group.removed.as_ref())
            .with_option("condition", self.condition.map(Condition::slug))
            .with_option("outcome", self.outcome.map(Outcome::slug))
            .with_option("read", reading)
            .with_option("contrast", self.contrast.map(Contrast::slug))
            .with_option("versus", self.versus.as_ref())
            .with_option("pattern", self.pattern.map(Pattern::slug))
    }

    /// The lines of `sheet` that pass. `other` is the sheet of the run in `versus`.
    pub fn apply<'a>(&self, sheet: &'a Sheet, other: Option<&'a Sheet>) -> Vec<&'a Line> {
        let partners: Option<HashMap<usize, &Line>> = other.map(|other| {
            Comparison::new(sheet, other).common.into_iter().map(|(own, partner)| (own.pair, partner)).collect()
        });
        let side = self.condition.unwrap_or(Condition::Original);
        let confusion = self
            .reading
            .as_ref()
            .map(|_| Confusion::new(&sheet.slice(&Group { answer: None, ..self.group.clone() }), side));

        let has_outcome = |line: &Line| {
            let sides = Condition::ALL.into_iter().filter(|&side| self.condition.is_none_or(|own| own == side));
            sides
                .filter_map(|side| line.marked(side))
                .any(|marked| self.outcome.is_none_or(|outcome| outcome == marked.outcome))
        };
        let has_reading = |line: &Line| {
            confusion.as_ref().is_none_or(|confusion| {
                let read = confusion
                    .classes
                    .get(confusion.column_of(line, side))
                    .cloned()
                    .map_or(Reading::Other, Reading::Class);
                line.credit(side).is_some() && Some(read) == self.reading
            })
        };
        let has_pattern = |line: &Line| {
            let credits = match (&partners, self.contrast) {
                (Some(partners), _) => {
                    [line.credit(side), partners.get(&line.pair).and_then(|partner| partner.credit(side))]
                }
                (None, Some(contrast)) => contrast.sides().map(|side| line.credit(side)),
                (None, None) => return true,
            };
            credits[0]
                .zip(credits[1])
                .is_some_and(|(first, second)| self.pattern.is_none_or(|pattern| pattern == Pattern::of(first, second)))
        };
        sheet
            .slice(&self.group)
            .lines
            .into_iter()
            .filter(|line| has_outcome(line) && has_reading(line) && has_pattern(line))
            .collect()
    }
}
