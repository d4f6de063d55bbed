//! The inspector: the answers of any runs as a grid, a table or slices, and one screen for each item.

mod actions;
pub mod address;
mod again;
mod filters;
mod frame;
mod help;
mod item;
mod list;
mod notes;
mod replies;
mod request;
mod slices;
mod verdicts;
mod window;

use std::sync::Arc;

use futures::future::{AbortHandle, Abortable};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::app::{App, Shared, use_app};
use super::results::{self, marking::beside};
use super::route::Route;
use super::widgets::{afresh, not_here};
use crate::browser::{breathe, now};
use crate::inspect::{Index, ItemId, Listing, Marking, Note, Notes, Order, Query, STARRED, Source};
use crate::pace::{at_once, no_pause};
use crate::run::Run;
use crate::run::baselines::BESIDE_SUFFIX;

/// How long the index may hold the thread before the page gets a turn.
const SLICE_MS: u64 = 25;

/// A listing with the index that its numbers refer to.
struct Listed {
    index: Shared<Index>,
    listing: Listing,
}

/// An item with the index that it is in.
#[derive(Clone, PartialEq)]
struct Focus {
    index: Shared<Index>,
    item: usize,
}

impl Focus {
    fn item(&self) -> &crate::inspect::Item {
        &self.index.items[self.item]
    }
}

/// What the parts of the page share.
#[derive(Clone, Copy)]
struct Inspector {
    app: App,
    index: Memo<Shared<Index>>,
    query: Memo<Query>,
    notes: Memo<Shared<Notes>>,
    listed: Memo<Shared<Listed>>,
    /// The open item or, in a list, the one that the keys act on.
    focus: Memo<Option<Focus>>,
    /// Its place in the list, or else the place that it last had.
    place: Memo<Result<usize, usize>>,
    picked: Memo<Vec<String>>,
}

impl Inspector {
    fn new(app: App, index: Memo<Shared<Index>>) -> Self {
        let query = Memo::new(move |_| app.route.with(|route| Query::read(|name| route.get(name))));
        let stored = Memo::new(move |_| app.library.with(|library| library.documents.get(Notes::KEY).cloned()));
        let notes =
            Memo::new(move |_| Shared::new(stored.get().and_then(|text| Notes::read(&text).ok()).unwrap_or_default()));
        let sort = app.param("sort");
        let listed = Memo::new(move |_| {
            let (index, order) = (index.get(), sort.get().and_then(|slug| Order::from_slug(&slug)).unwrap_or_default());
            Shared::new(Listed { listing: index.select(&query.get(), &notes.get(), order), index })
        });
        let focus = Memo::new(move |_| {
            let (route, index) = (app.route.get(), index.get());
            let item = match route.get("item").or(route.get("at")) {
                Some(id) => index.find(&id.into())?,
                None => {
                    let (place, items) = (route.get("place")?.parse::<usize>().ok()?, &listed.get().listing.items);
                    *items.get(place.saturating_sub(1)).or(items.last())?
                }
            };
            Some(Focus { index, item })
        });
        let place = Memo::new(move |last: Option<&Result<usize, usize>>| {
            let Some(focus) = focus.get() else { return Err(0) };
            let place = listed.get().listing.items.iter().position(|&item| item == focus.item);
            place.ok_or(last.map_or(0, |&(Ok(place) | Err(place))| place))
        });
        let picked = Memo::new(move |_| app.route.with(|route| route.list("picked")));
        Self { app, index, query, notes, listed, focus, place, picked }
    }

    /// Moves to the item at this place in the list, and stays on the item screen or in the list.
    fn move_to(self, place: usize) {
        let (listed, here) = (self.listed.get_untracked(), self.app.here());
        if let Some(id) = listed.listing.items.get(place).map(|&item| &listed.index.items[item].id) {
            self.app.replace(if address::is_item(&here) { address::item(here, id) } else { here.with("at", id) });
        }
    }

    /// An item that a change took out of the list stands just before the one that took its place.
    fn step(self, by: isize) {
        let to = match self.place.get_untracked() {
            Ok(place) => place.checked_add_signed(by),
            Err(place) if by < 0 => place.checked_sub(1),
            Err(place) => Some(place),
        };
        to.into_iter().for_each(|place| self.move_to(place));
    }

    /// The place of the next listed item that has a wrong answer.
    fn next_failure(self) -> Option<usize> {
        let (listed, from) = (self.listed.get(), self.place.get().map_or_else(|place| place, |place| place + 1));
        let fails = |&item: &usize| {
            listed.index.answers_of(item).any(|(at, answer)| listed.listing.passes[at] && answer.credit == Some(false))
        };
        Some(from + listed.listing.items.get(from..)?.iter().position(fails)?)
    }

    fn annotate(self, index: &Index, items: &[usize], change: impl Fn(&mut Note)) {
        match self.app.library.with_untracked(Notes::of) {
            Ok(mut notes) => {
                items.iter().for_each(|&item| index.annotate(&mut notes, item, &change));
                self.app.change(|library| notes.store(library));
            }
            Err(cause) => self.app.alert.set(Some(cause)),
        }
    }

    fn toggle_star(self, focus: &Focus) {
        let is_starred = self.notes.get_untracked().is_starred(&focus.item().id);
        self.annotate(&focus.index, &[focus.item], |note| note.set_tag(STARRED, !is_starred));
    }

    fn is_picked(self, id: &ItemId) -> bool {
        self.picked.read().iter().any(|picked| picked == id.as_str())
    }

    fn toggle_pick(self, id: &ItemId) {
        let mut picked = self.picked.get_untracked();
        match picked.iter().position(|known| known == id.as_str()) {
            Some(at) => _ = picked.remove(at),
            None => picked.push(id.to_string()),
        }
        self.app.replace(self.app.here().with_list("picked", &picked));
    }

    /// The keys that do the same in a list and on an item's screen.
    fn on_key(self, key: &str) -> bool {
        match (key, self.focus.get_untracked()) {
            ("f", _) => untrack(|| self.next_failure()).into_iter().for_each(|place| self.move_to(place)),
            ("s", Some(focus)) => self.toggle_star(&focus),
            ("x", Some(focus)) => self.toggle_pick(&focus.item().id),
            _ => return false,
        }
        true
    }

    /// The report on the same runs, marked in the same way.
    fn results(self) -> Route {
        let page = results::route_for(self.index.get().sources.iter().map(|source| &source.run)).page;
        self.app.route.get().carry(&page, &[&["runs"], &Marking::PARAMS[..]].concat())
    }
}

/// The runs that the URL names with their benchmarks, and the wording baseline beside one if `run` names that.
fn sources(app: App) -> Memo<Vec<Source>> {
    let (runs, named) = (app.runs_in("runs"), app.param("run"));
    Memo::new(move |_| {
        let source = |run: Shared<Run>| Source { bundle: app.library.read().bundle_of(&run).cloned(), run: run.0 };
        let (mut sources, named): (Vec<Source>, _) = (runs.get().into_iter().map(source).collect(), named.get());
        let owner =
            sources.iter().find(|it| named.as_ref().and_then(|id| id.strip_suffix(BESIDE_SUFFIX)) == Some(&it.run.id));
        let baseline = owner.and_then(|Source { run, bundle }| {
            Some(Source {
                run: at_once(beside(run, bundle.clone().map(Shared).as_ref(), &no_pause))?.0,
                bundle: bundle.clone(),
            })
        });
        sources.extend(baseline);
        sources
    })
}

/// Keeps an index of what the URL names. `progress` is set while one is being built, and the last one stands meanwhile.
fn keep_index(app: App, index: RwSignal<Option<Shared<Index>>>, progress: RwSignal<Option<f64>>) {
    let (sources, building) = (sources(app), StoredValue::new(None::<AbortHandle>));
    let marking = Memo::new(move |_| app.route.with(|route| Marking::read(|name| route.get(name))));
    let wanted = move || sources.try_get_untracked().zip(marking.try_get_untracked());
    Effect::new(move || {
        sources.track();
        marking.track();
        // A run that is still answering changes faster than a large index builds, so a build is never restarted.
        if building.read_value().is_some() {
            return;
        }
        let (abort, registration) = AbortHandle::new_pair();
        building.set_value(Some(abort));
        progress.set(Some(0.0));
        let build = async move {
            let (mut built, mut last_turn) = (None, now());
            while let Some((sources, marking)) = wanted().filter(|wanted| built.as_ref() != Some(wanted)) {
                let pause = async |share: f64| {
                    if now().abs_diff(last_turn) >= SLICE_MS {
                        progress.try_set(Some(share));
                        breathe().await;
                        last_turn = now();
                    }
                };
                let earlier = index.try_get_untracked().flatten();
                let made = Index::build(sources.clone(), &marking, earlier.as_deref(), pause).await;
                breathe().await;
                index.try_set(Some(Shared(Arc::new(made))));
                built = Some((sources, marking));
            }
            building.try_set_value(None);
            progress.try_set(None);
        };
        spawn_local(async move { _ = Abortable::new(build, registration).await });
    });
    on_cleanup(move || _ = building.try_get_value().flatten().map(|build| build.abort()));
}

pub fn page() -> AnyView {
    let app = use_app();
    if let Some(route) = app.library.with_untracked(|library| address::of_earlier(&app.here(), library)) {
        Effect::new(move || app.replace(route.clone()));
        return ().into_any();
    }
    let (built, progress) = (RwSignal::new(None), RwSignal::new(Some(0.0)));
    keep_index(app, built, progress);
    let has_runs = Memo::new(move |_| built.get().map(|index: Shared<Index>| !index.sources.is_empty()));
    let content = move |has_runs: Option<bool>| {
        match has_runs.zip(built.get()) {
        None => view! { <div class="empty"><h1>"Marking the answers"</h1><progress aria-label="Marking the answers" value=move || progress.get()></progress></div> }.into_any(),
        Some((false, _)) => not_here("run"),
        Some((true, first)) => screens(Inspector::new(app, Memo::new(move |_| built.get().unwrap_or(first.clone())))),
    }
    };
    view! { <div class="inspect" aria-busy=move || progress.read().is_some().to_string()>{afresh(move || has_runs.get(), content)}</div> }.into_any()
}

fn screens(inspector: Inspector) -> AnyView {
    let is_item = Memo::new(move |_| inspector.app.route.with(address::is_item));
    let trials = RwSignal::new(Vec::new());
    let screen = move |is_item| if is_item { item::view(inspector, trials) } else { list::view(inspector) };
    (afresh(move || is_item.get(), screen), help::dialog()).into_any()
}

/// Puts the caret in the field with this id.
fn focus_field(id: &str) {
    use wasm_bindgen::JsCast;
    let field = document().get_element_by_id(id);
    field.iter().filter_map(|field| field.closest("details").ok()?).for_each(|fold| _ = fold.set_attribute("open", ""));
    field.and_then(|field| field.dyn_into::<web_sys::HtmlElement>().ok()).map(|field| field.focus());
}
