//! One pair: each condition's question and reply, how it was marked, and a person's say.

use leptos::prelude::*;

use super::Listing;
use crate::bundle::task;
use crate::model::Ending;
use crate::protocol::paired::{Asked, AskedPair, Condition};
use crate::reading::answer_text;
use crate::run::{AnswerKey, Entry};
use crate::score::paired::{Line, Marked, verdict_of};
use crate::text::{clipped, spoken};
use crate::ui::results::scored::Scored;
use crate::ui::widgets::{afresh, badge, changed_words, marked_text, outcome_badge};

/// A runaway reply would stall the page; exports hold it whole.
const SHOWN_CHARACTERS: usize = 20_000;

pub(super) fn view(listing: Listing) -> AnyView {
    let changes = move || (listing.with_selected(|_, _| ()), listing.shown.get(), listing.filter.get());
    view! {
        <section class="stack answer" aria-label="The selected pair">
            {listing.cursor.stepper()}
            {afresh(changes, move |_| listing.with_selected(|scored, pair| pair_view(listing, scored, pair)))}
        </section>
    }
    .into_any()
}

fn pair_view(listing: Listing, scored: &Scored, pair: &AskedPair) -> Option<AnyView> {
    let line = scored.sheet.line_of(listing.cursor.selected.get()?)?;
    let sides = pair.sides.keys().map(|&side| side_view(listing, scored, line, side)).collect_view();
    let instruction = pair.sides.values().map(|asked| &asked.instruction).find(|text| !text.is_empty()).cloned();
    let view = view! {
        <div class="row spread">
            <p class="reference"><small>"Reference"</small><b>{spoken(&pair.reference)}</b></p>
            <div class="row tight">{badge(task::title(&pair.task), "")}{badge(pair.cue.kind.title(), "")}</div>
        </div>
        {sides}
        {instruction.map(|text| view! { <details class="small"><summary>"Sent before each question"</summary><p>{text}</p></details> })}
    };
    Some(view.into_any())
}

fn question(pair: &AskedPair, side: Condition, asked: &Asked) -> AnyView {
    let both = pair.sides.get(&Condition::Original).zip(pair.sides.get(&Condition::LessBiased));
    match (both.map(|(original, reworded)| changed_words(&original.question, &reworded.question)), side) {
        (Some([marked, _]), Condition::Original) | (Some([_, marked]), Condition::LessBiased) => marked,
        _ => asked.question.clone().into_any(),
    }
}

fn side_view(listing: Listing, scored: &Scored, line: &Line, side: Condition) -> Option<AnyView> {
    let (app, run, pair) = (listing.app, &scored.sheet.run, scored.sheet.pair(line));
    let (asked, marked) = (pair.sides.get(&side)?, line.marked(side)?);
    let has_own_image = matches!(side, Condition::OtherFrame | Condition::NoCue) && asked.picture.is_some();
    let image_button = has_own_image.then(|| {
        let is_shown = listing.shown.get() == Some(side);
        let show = move |_| app.replace(app.here().with_option("view", (!is_shown).then(|| side.slug())));
        view! { <button on:click=show>{if is_shown { "Show the pair's image" } else { "Show its image" }}</button> }
    });
    let verdict = verdict_of(run, pair, asked).map(|verdict| view! { <p class="soft small"><b>{format!("Judge: {} of 5. ", verdict.score)}</b>{verdict.reason}</p> });
    let reading = match (marked.doubt, &marked.read) {
        (Some(doubt), _) => Some(format!("Not credited: {doubt}.")),
        (None, Some(read)) if marked.span.is_some() && marked.overridden.is_none() => {
            Some(format!("Read as “{}”.", spoken(read)))
        }
        _ => None,
    };
    let overridden = marked
        .overridden
        .map(|before| format!("Overridden by a person; the rule said {}.", before.title().to_lowercase()));
    let notes: Vec<String> = reading.into_iter().chain(overridden).collect();

    let answer = AnswerKey { call: asked.call.clone(), reference: pair.reference.clone() };
    let may_rule = scored.fitted.is_none() && !scored.scope.ignores_overrides && run.gradable(asked).is_some();
    let (title, correct) = match (marked.overridden, marked.outcome.credit()) {
        (Some(_), _) => ("Undo the override", None),
        (None, Some(true)) => ("Mark wrong", Some(false)),
        (None, _) => ("Mark right", Some(true)),
    };
    let id = run.id.clone();
    let rule = move |_| {
        listing.cursor.pin();
        app.append(id.clone(), Entry::Override { answer: answer.clone(), correct });
    };
    let view = view! {
        <article class="card side" data-condition=side.slug()>
            <div class="row spread nowrap"><h2>{side.title()}</h2>{outcome_badge(marked.outcome)}</div>
            <p class="question">{question(pair, side, asked)}</p>
            <div class="row spread top">{reply(scored, asked, marked)}{may_rule.then(|| view! { <button class="quiet" on:click=rule>{title}</button> })}</div>
            {(!notes.is_empty()).then(|| view! { <p class="soft small">{notes.join(" ")}</p> })}
            {verdict}
            {other_run(listing, line, side)}
            {image_button}
        </article>
    };
    Some(view.into_any())
}

fn reply(scored: &Scored, asked: &Asked, marked: &Marked) -> AnyView {
    let Some(reply) = scored.sheet.run.log.reply(&asked.call) else {
        return view! { <p class="soft">"No reply yet."</p> }.into_any();
    };
    let answer = if reply.ending == Ending::Finished { answer_text(&reply.text) } else { reply.text.trim() };
    // The span counts from the start of the whole reply, of which the answer is the end.
    let start = reply.text.rfind(answer).unwrap_or(0);
    let span = marked.span.clone().and_then(|span| Some(span.start.checked_sub(start)?..span.end.checked_sub(start)?));
    let whole = (answer != reply.text.trim())
        .then(|| view! { <details class="small"><summary>"The whole reply"</summary><pre tabindex="0">{clipped(&reply.text, SHOWN_CHARACTERS)}</pre></details> });
    let shown = if answer.is_empty() {
        view! { <i class="soft">"An empty reply"</i> }.into_any()
    } else {
        marked_text(&clipped(answer, SHOWN_CHARACTERS), span)
    };
    let class = if answer.len() > 60 { "reply long" } else { "reply" };
    view! { <div class="said"><p class=class>{shown}</p>{whole}</div> }.into_any()
}

/// When two runs are being compared, what the other one said.
fn other_run(listing: Listing, line: &Line, side: Condition) -> Option<AnyView> {
    let board = listing.board.get();
    let other = board.find(&listing.filter.get().versus?)?;
    let partner = other.sheet.lines.iter().find(|partner| partner.key == line.key)?;
    let (asked, marked) = (other.sheet.pair(partner).sides.get(&side)?, partner.marked(side)?);
    let head = view! { <div class="row spread"><span class="soft small">{other.name().to_owned()}</span>{outcome_badge(marked.outcome)}</div> };
    Some(view! { <div class="versus">{head}{reply(other, asked, marked)}</div> }.into_any())
}
