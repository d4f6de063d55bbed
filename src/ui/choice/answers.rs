//! The answers behind a figure, one at a time: the frame, the request, the reply and the words that were read.

use leptos::prelude::*;

use crate::cue::Picture;
use crate::import::choice::{HOW_TO_GET_IMAGES, NEUROABENCH};
use crate::protocol::choice::{Mode, Turn, letter, picture_for};
use crate::score::Outcome;
use crate::score::choice::{Line, Reading, Sheet};
use crate::text::{counted, grouped};
use crate::ui::app::{App, Shared, use_app};
use crate::ui::route::Route;
use crate::ui::widgets::{
    Empty, FrameView, PAGE_SIZE, PageHead, afresh, marked_text, not_here, on_keys, outcome_badge, run_badges, select,
};

pub fn route(sheet: &Sheet, mode: Mode) -> Route {
    Route::to("choice-answers").with("run", &sheet.run.id).with("mode", mode.slug())
}

pub fn page() -> AnyView {
    let app = use_app();
    let run = app.run_in("run");
    afresh(
        move || run.get(),
        move |run| match run.map(|run| Sheet::new(&run.0)).filter(|sheet| !sheet.modes.is_empty()) {
            Some(sheet) => inspector(app, StoredValue::new(sheet)),
            None => not_here("run"),
        },
    )
}

fn admits(sheet: &Sheet, line: &Line, mode: Mode, route: &Route) -> bool {
    let Some(marked) = line.marks.get(&mode) else { return false };
    let chose = |name: &str| {
        marked.readings.iter().any(|reading| reading.letter.is_some_and(|at| name.starts_with(letter(at))))
    };
    route.get("outcome").is_none_or(|slug| marked.outcome().slug() == slug)
        && route.get("structure").is_none_or(|structure| line.structure == structure)
        && route.get("chosen").is_none_or(|chosen| sheet.mistaken_for(line, mode).as_deref() == Some(chosen))
        && route.get("letter").is_none_or(chose)
}

/// What was sent or, for a recorded reply, the benchmark's frame.
fn picture(app: App, sheet: &Sheet, line: &Line, mode: Mode) -> Result<Picture, String> {
    if mode == Mode::TextOnly {
        return Err("No image was sent in this mode.".to_owned());
    }
    let asked = sheet.asked(line);
    let own = || app.library.with(|library| picture_for(library.bundle_of(&sheet.run)?, &asked.item).ok());
    let absent = if sheet.run.bundle.as_deref() == Some(NEUROABENCH) {
        HOW_TO_GET_IMAGES
    } else {
        "Open the benchmark and its images to see this frame."
    };
    asked.modes[&mode][0].picture.clone().or_else(own).ok_or_else(|| absent.to_owned())
}

fn inspector(app: App, sheet: StoredValue<Sheet>) -> AnyView {
    let (run, modes) = sheet.with_value(|sheet| (sheet.run.clone(), sheet.modes.clone()));
    let filter = Memo::new(move |_| app.route.get().without(&["at"]));
    let mode = Memo::new(move |_| {
        let modes = &sheet.read_value().modes;
        filter.read().get("mode").and_then(Mode::from_slug).filter(|mode| modes.contains(mode)).unwrap_or(modes[0])
    });
    let listed = Memo::new(move |_| {
        let (sheet, mode, route) = (sheet.read_value(), mode.get(), filter.get());
        Shared::new(
            (0..sheet.lines.len()).filter(|&at| admits(&sheet, &sheet.lines[at], mode, &route)).collect::<Vec<_>>(),
        )
    });
    let wanted = app.param("at");
    let place = Memo::new(move |_| {
        wanted.get().and_then(|at| at.parse::<usize>().ok()).unwrap_or(1).clamp(1, listed.get().len().max(1)) - 1
    });
    let current = Memo::new(move |_| listed.get().get(place.get()).map(|&at| (at, mode.get())));
    let step = move |by: isize| {
        if let Some(to) = place.get().checked_add_signed(by).filter(|&to| to < listed.get().len()) {
            app.replace(app.here().with("at", to + 1));
        }
    };
    on_keys(move |key| {
        [("ArrowLeft", -1), ("ArrowRight", 1)]
            .into_iter()
            .find(|(own, _)| *own == key)
            .map(|(_, by)| step(by))
            .is_some()
    });

    let narrow = move |label: &str, name: &'static str, values: Vec<(String, String)>| {
        let options = std::iter::once((String::new(), "All".to_owned())).chain(values).collect();
        let value = Signal::derive(move || filter.read().get(name).unwrap_or_default().to_owned());
        select(label, options, value, move |value| {
            app.go(filter.get().with_option(name, Some(value).filter(|value| !value.is_empty())))
        })
    };
    let structures: std::collections::BTreeSet<String> =
        sheet.read_value().lines.iter().map(|line| line.structure.clone()).collect();
    let extra = move || {
        let route = filter.get();
        let text = route
            .get("chosen")
            .map(|name| format!("Taken for {name}"))
            .or(route.get("letter").map(|name| format!("Chose {name}")))?;
        Some(
            view! { <a class="button" aria-label=format!("Remove the filter: {text}") href=route.without(&["chosen", "letter"]).href()>{text.clone()} " ✕"</a> },
        )
    };
    let shown = Signal::derive(move || {
        let (at, mode) = current.get().ok_or("No answer fits these filters.")?;
        sheet.with_value(|sheet| picture(app, sheet, &sheet.lines[at], mode))
    });
    let neighbours = move || {
        let (sheet, listed, first) = (sheet.read_value(), listed.get(), place.get() / PAGE_SIZE * PAGE_SIZE);
        let link = |(to, &at): (usize, &usize)| {
            let line = &sheet.lines[at];
            view! { <li><a href=filter.get().with("at", to + 1).href() aria-current=(to == place.get()).then_some("true")><span>{line.structure.clone()}</span>{outcome_badge(line.marks[&mode.get()].outcome())}</a></li> }
        };
        listed.iter().enumerate().skip(first).take(PAGE_SIZE).map(link).collect_view()
    };
    let (badges, synthetic) = (run_badges(&run), run.synthetic);
    view! {
        <PageHead title="Answers" back=(run.name.clone(), Route::to("choice-results").with("runs", &run.id).href())>{badges}</PageHead>
        <div class="stack">
            <div class="row end">
                {select("Mode", modes.iter().map(|it| (it.slug().to_owned(), it.title().to_owned())).collect(), Signal::derive(move || mode.get().slug().to_owned()), move |slug| app.go(filter.get().with("mode", slug)))}
                {narrow("Outcome", "outcome", Outcome::ALL.into_iter().filter(|it| *it != Outcome::Unjudged).map(|it| (it.slug().to_owned(), it.title().to_owned())).collect())}
                {narrow("Structure", "structure", structures.into_iter().map(|name| (name.clone(), name)).collect())}
                {extra}
            </div>
            <div class="inspector">
                <div class="stack">
                    <FrameView picture=shown label="The frame of this question".to_owned() synthetic=synthetic />
                    <div class="row spread">
                        <button disabled=move || place.get() == 0 on:click=move |_| step(-1)>"Previous"</button>
                        <span class="soft" role="status">{move || format!("{} of {}", grouped(listed.get().len().min(place.get() + 1)), counted(listed.get().len(), "answer"))}</span>
                        <button disabled=move || { place.get() + 1 >= listed.get().len() } on:click=move |_| step(1)>"Next"</button>
                    </div>
                </div>
                {afresh(move || current.get(), move |current| match current {
                    Some((at, mode)) => sheet.with_value(|sheet| detail(sheet, &sheet.lines[at], mode)),
                    None => view! { <Empty title="No answers">"Widen the filters above."</Empty> }.into_any(),
                })}
            </div>
            <ul class="choice-neighbours" aria-label="Answers nearby">{neighbours}</ul>
        </div>
    }
    .into_any()
}

fn detail(sheet: &Sheet, line: &Line, mode: Mode) -> AnyView {
    let (asked, marked) = (sheet.asked(line), &line.marks[&mode]);
    let item = &asked.item;
    let exchange = |(number, (turn, reading)): (usize, (&Turn, &Reading))| {
        let option = |(place, &at): (usize, &usize)| {
            let (is_key, is_chosen) = (at == item.answer, reading.option == Some(at));
            let note = [(is_key, " ✓"), (is_chosen, " · chosen")]
                .into_iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, note)| note)
                .collect::<String>();
            view! { <li class:key=is_key class:chosen=is_chosen><span>{letter(place)}</span>{item.options[at].clone()}{note}</li> }
        };
        let reply = sheet
            .run
            .log
            .reply(&turn.call)
            .map(|reply| view! { <p class="choice-reply">{marked_text(&reply.text, reading.span.clone())}</p> });
        let read = match reading.letter {
            Some(at) => format!("Read as {}, from the highlighted words.", letter(at)),
            None if reading.outcome == Outcome::Unreadable => {
                "No single option could be read, and none is guessed.".to_owned()
            }
            None => String::new(),
        };
        view! {
            {(marked.readings.len() > 1).then(|| view! { <div class="row"><h3>{format!("Rotation {}", number + 1)}</h3>{outcome_badge(reading.outcome)}</div> })}
            <ol class="choice-options">{turn.order.iter().enumerate().map(option).collect_view()}</ol>
            {reply}
            <p class="soft small">{read}</p>
            {(!turn.text.is_empty()).then(|| view! { <details><summary class="small">"The words that were sent"</summary><p class="choice-reply">{turn.text.clone()}</p></details> })}
        }
    };
    view! {
        <section class="card stack" aria-label="This answer">
            <div class="row">{outcome_badge(marked.outcome())}<span class="soft small">{format!("Id {} · shows {}", item.id, line.structure)}</span></div>
            <h2>{item.question.clone()}</h2>
            {asked.modes[&mode].iter().zip(&marked.readings).enumerate().map(exchange).collect_view()}
        </section>
    }
    .into_any()
}
