//! The controls that narrow a list of answers.

use leptos::prelude::*;

use super::Listing;
use super::filter::{Filter, Reading};
use crate::bundle::task;
use crate::score::Outcome;
use crate::score::significance::Pattern;
use crate::text::spoken;
use crate::ui::results::scored::Scored;
use crate::ui::widgets::{afresh, filter_chip, filter_menu};

pub(super) fn view(listing: Listing, scored: &Scored) -> AnyView {
    let sheet = &scored.sheet;
    view! {
        <div class="row end filters">
            {filter_menu("Task", "task", sheet.tasks().into_iter().map(|name| (name, task::title(name))))}
            {filter_menu("Cue", "cue", sheet.cues().into_iter().map(|cue| (cue.tag(), cue.title())))}
            {filter_menu("Condition", "condition", sheet.conditions.iter().map(|side| (side.slug(), side.title())))}
            {filter_menu("Outcome", "outcome", Outcome::ALL.map(|outcome| (outcome.slug(), outcome.title())))}
            {afresh(move || listing.filter.get(), move |filter| chips(listing, &filter))}
        </div>
    }
    .into_any()
}

/// The filters that came with a link and have no menu.
fn chips(listing: Listing, filter: &Filter) -> Vec<AnyView> {
    let board = listing.board.get();
    let name = |id: &str| board.find(id).map(|scored| scored.name().to_owned()).unwrap_or_default();
    let sides = match (&filter.versus, filter.contrast) {
        (Some(other), _) => Some([name(&listing.run.get()), name(other)]),
        (None, contrast) => contrast.map(|contrast| contrast.sides().map(|side| side.title().to_lowercase())),
    };
    let pattern = sides.map(|[first, second]| match filter.pattern {
        Some(Pattern::Both) => format!("Right in {first} and {second}"),
        Some(Pattern::OnlyFirst) => format!("Right in {first}, not in {second}"),
        Some(Pattern::OnlySecond) => format!("Right in {second}, not in {first}"),
        Some(Pattern::Neither) => format!("Right in neither {first} nor {second}"),
        None => format!("Answered in {first} and {second}"),
    });
    let reading = filter.reading.as_ref().map(|reading| match reading {
        Reading::Class(class) => format!("Replied {}", spoken(class)),
        Reading::Other => "Replied something else".to_owned(),
    });
    let chips: [(Option<String>, &'static [&'static str]); 6] = [
        (filter.group.reworded.then(|| "Reworded".to_owned()), &["reworded"]),
        (filter.group.aligned.then(|| "Aligned across cues".to_owned()), &["aligned"]),
        (filter.group.answer.as_ref().map(|answer| format!("Reference is {}", spoken(answer))), &["answer"]),
        (filter.group.removed.as_ref().map(|name| format!("“{name}” removed")), &["removed"]),
        (reading, &["read"]),
        (pattern, &["contrast", "versus", "pattern"]),
    ];
    chips.into_iter().filter_map(|(title, names)| Some(filter_chip(title?, names))).collect()
}
