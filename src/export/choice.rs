//! Choice runs and benchmarks as plain text.

use std::fmt::Write;
use std::sync::Arc;

use super::terminal::{columns, finding_text, heading};
use crate::audit::choice::audit;
use crate::bundle::published::{HOW_TO_GET_IMAGES, NEUROABENCH};
use crate::bundle::{Bundle, set};
use crate::protocol::choice::{letter, picture_for, sets};
use crate::run::Run;
use crate::score::choice::{Scores, Sheet, headlines};
use crate::score::{Outcome, percent, signed_points};
use crate::text::{counted, grouped};

/// The titles of the columns of [`crate::score::choice::METRICS`].
pub const COLUMNS: [&str; 7] =
    ["Accuracy", "Precision", "Recall", "F1", "Anatomy precision", "Anatomy recall", "Anatomy F1"];
/// Longer lists are cut here; the CSV and the page have the rest.
const LISTED: usize = 10;

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    columns(&std::iter::once(header.map(str::to_owned)).chain(rows).map(Vec::from).collect::<Vec<_>>())
}

pub fn run_report(run: &Arc<Run>) -> String {
    let sheet = Sheet::new(run);
    let mut text = heading(run, "choice questions");
    for headline in headlines(&sheet) {
        let _ = writeln!(text, "{}. {}", headline.claim, headline.evidence);
    }
    for (mode, tally) in sheet.modes.iter().map(|&mode| (mode.title(), sheet.tally(mode))) {
        if let Some(floor) = tally.floor() {
            let (missing, total, floor) = (grouped(tally.missing()), grouped(tally.total()), percent(floor, 2));
            let _ = writeln!(
                text,
                "{mode} is incomplete: {missing} of {total} answers are missing; were they all wrong, accuracy would be {floor}."
            );
        }
        if let unread @ 1.. = tally.of(Outcome::Unreadable) + tally.of(Outcome::Refused) {
            let _ = writeln!(text, "{mode}: {} chose no option, counted as not correct.", counted(unread, "reply"));
        }
    }
    if let overrides @ 1.. = sheet.overrides() {
        let _ = writeln!(text, "A person overrode {}.", counted(overrides, "answer"));
    }
    let Some(&lead) = sheet.modes.first() else { return text };

    let row = |name: &str, scores: Scores| {
        let cells = scores.map(|score| score.map_or_else(|| "-".to_owned(), |score| percent(score.value, 2)));
        std::iter::once(name.to_owned()).chain(cells).collect::<Vec<_>>()
    };
    let mut rows = vec![["Mode"].into_iter().chain(COLUMNS).map(str::to_owned).collect()];
    rows.extend(sheet.modes.iter().map(|&mode| row(mode.title(), sheet.scores(mode))));
    rows.push(row("Random", sheet.random_scores(lead)));
    let structures = sheet.by_structure(lead).into_iter().take(LISTED);
    let confusions = sheet.confusions(lead).into_iter().take(LISTED);
    let letters = sheet.letter_shares(lead).into_iter().map(|share| {
        let [chosen, keyed] = [share.chosen.value, share.keyed].map(|share| percent(share, 2));
        [letter(share.letter).into(), chosen, keyed, signed_points(share.bias.value, 2)]
    });
    let tables = [
        text,
        columns(&rows),
        table(
            ["Commonest structures", "Questions", "Accuracy"],
            structures.map(|score| [score.structure, grouped(score.accuracy.n), percent(score.accuracy.value, 2)]),
        ),
        table(["Shown", "Taken for", "Times"], confusions.map(|it| [it.shown, it.chosen, grouped(it.count)])),
        table(["Letter", "Chosen", "Right", "Bias"], letters),
    ];
    tables.join("\n")
}

pub fn bundle_report(bundle: &Bundle) -> String {
    let mut text = String::new();
    for (name, size) in sets(bundle) {
        let askable =
            bundle.choices.iter().filter(|item| item.set == name && picture_for(bundle, item).is_ok()).count();
        let (title, questions) = (set::title(&name), counted(size, "choice question"));
        let _ = writeln!(text, "\n{title}: {questions}, of which {} can be asked with their image", grouped(askable));
        if askable < size && bundle.id == NEUROABENCH {
            let _ = writeln!(text, "  {HOW_TO_GET_IMAGES}");
        }
        for finding in audit(bundle, &name) {
            text += &finding_text(finding.severity, finding.title, &finding.summary, finding.table, LISTED);
        }
    }
    text
}
