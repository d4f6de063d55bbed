//! The answers behind a figure: a list, and one pair with its frame, questions and replies.

mod detail;
pub mod filter;
mod filter_bar;

use leptos::prelude::*;

use super::app::{App, Shared, use_app};
use super::results::scored::{Board, SCOPE_PARAMS, Scored, use_board};
use super::widgets::{
    Cursor, Empty, FrameView, PageHead, Thumb, afresh, badge, checkbox, not_here, outcome_dot, overlay_for, run_badges,
};
use crate::bundle::{Bundle, task};
use crate::cue::{self, Picture, Unaskable};
use crate::protocol::paired::{AskedPair, Condition};
use filter::Filter;

/// What the parts of the page share.
#[derive(Clone, Copy)]
struct Listing {
    app: App,
    board: Memo<Shared<Board>>,
    run: Memo<String>,
    bundle: Memo<Option<Shared<Bundle>>>,
    filter: Memo<Filter>,
    /// Over indices into the run's pairs, with those that have a frame first.
    cursor: Cursor,
    /// The control whose image is on view.
    shown: Memo<Option<Condition>>,
}

impl Listing {
    fn new(app: App) -> Self {
        let board = use_board(app);
        let run = Memo::new(move |_| {
            app.route.with(|route| {
                route.get("run").map(str::to_owned).or(route.list("runs").into_iter().next()).unwrap_or_default()
            })
        });
        let bundle = Memo::new(move |_| {
            app.library.with(|library| library.bundle_of(&board.get().find(&run.get())?.sheet.run).cloned().map(Shared))
        });
        let filter = Memo::new(move |_| app.route.with(Filter::read));
        let pairs = Memo::new(move |_| {
            let (board, filter, bundle) = (board.get(), filter.get(), bundle.get());
            let Some(scored) = board.find(&run.get()) else { return Vec::new() };
            let mut lines = filter
                .apply(&scored.sheet, filter.versus.as_ref().and_then(|id| board.find(id)).map(|other| &other.sheet));
            lines.sort_by_cached_key(|line| {
                picture_of(scored.sheet.pair(line), None, bundle.as_deref())
                    .map_or(2, |picture| u8::from(picture.image.blank))
            });
            lines.iter().map(|line| line.pair).collect()
        });
        let view = app.param("view");
        let shown = Memo::new(move |_| view.get().and_then(|slug| Condition::from_slug(&slug)));
        Self { app, board, run, bundle, filter, cursor: Cursor::new(pairs), shown }
    }

    fn with_selected<T>(self, read: impl FnOnce(&Scored, &AskedPair) -> T) -> Option<T> {
        let board = self.board.get();
        let scored = board.find(&self.run.get())?;
        Some(read(scored, scored.sheet.run.paired()?.pairs.get(self.cursor.selected.get()?)?))
    }
}

/// The picture that was sent or, when the run kept none, the one that the benchmark gives for the pair.
fn picture_of(pair: &AskedPair, condition: Option<Condition>, bundle: Option<&Bundle>) -> Result<Picture, Unaskable> {
    let mut sides = condition.into_iter().chain([Condition::Original, Condition::LessBiased]);
    match sides.find_map(|side| pair.sides.get(&side)?.picture.clone()) {
        Some(sent) => Ok(sent),
        None => {
            cue::picture(bundle.and_then(|bundle| bundle.frames.get(&pair.frame)).ok_or(Unaskable::NoFrame)?, &pair.cue)
        }
    }
}

pub fn page() -> AnyView {
    let listing = Listing::new(use_app());
    let heading = Memo::new(move |_| {
        listing.board.get().find(&listing.run.get()).map(|scored| (scored.sheet.run.id.clone(), scored.sheet.rule))
    });
    let content = move |_| {
        let board = listing.board.get();
        let Some(scored) = board.find(&listing.run.get()) else { return not_here("run") };
        let back = ("Results".to_owned(), listing.app.here().carry("results", &SCOPE_PARAMS).href());
        let badges = (run_badges(&scored.sheet.run), badge(scored.sheet.rule.title(), ""));
        let has_any = Memo::new(move |_| listing.with_selected(|_, _| ()).is_some());
        view! {
            <PageHead title=format!("Answers of {}", scored.name()) back=back>{badges}</PageHead>
            {filter_bar::view(listing, scored)}
            <Show when=move || has_any.get() fallback=|| view! { <Empty title="No answer passes these filters">"Loosen one of them above."</Empty> }>
                <div class="inspector"><div class="stack">{frame(listing)}</div>{detail::view(listing)}</div>
                {list(listing)}
            </Show>
        }
        .into_any()
    };
    afresh(move || heading.get(), content)
}

fn frame(listing: Listing) -> AnyView {
    let shows_labels = RwSignal::new(false);
    let found = Memo::new(move |_| {
        listing
            .with_selected(|_, pair| picture_of(pair, listing.shown.get(), listing.bundle.get().as_deref()))
            .unwrap_or(Err(Unaskable::NoFrame))
    });
    let labelled =
        move || listing.with_selected(|_, pair| listing.bundle.get()?.frames.get(&pair.frame).cloned()).flatten();
    // Without its cue the frame still helps, as long as the page says that it is not what the model saw.
    let picture = Signal::derive(move || {
        found.get().or_else(|reason| {
            labelled()
                .and_then(|frame| frame.image)
                .map(|image| Picture::plain(&image))
                .ok_or_else(|| format!("Nothing to show: {reason}."))
        })
    });
    let is_own_frame = move || listing.shown.get() != Some(Condition::OtherFrame);
    let regions = Memo::new(move |_| {
        labelled().filter(|frame| frame.labels_fit() && is_own_frame()).map(|frame| frame.regions).unwrap_or_default()
    });
    let overlays =
        Signal::derive(
            move || if shows_labels.get() { regions.get().iter().map(overlay_for).collect() } else { Vec::new() },
        );
    let synthetic =
        Signal::derive(move || listing.with_selected(|scored, _| scored.sheet.run.synthetic).unwrap_or(false));
    let caption = move || {
        let name = listing.with_selected(|_, pair| pair.frame.clone()).unwrap_or_default();
        let was_sent =
            listing.with_selected(|_, pair| pair.sides.values().any(|asked| asked.picture.is_some())).unwrap_or(false);
        match found.get() {
            Err(reason) if picture.with(Result::is_ok) => format!("{name}, without its cue: {reason}."),
            Ok(_) if !is_own_frame() => format!("Another video's frame, as sent in place of {name}."),
            Ok(_) if was_sent => format!("{name}, as it was sent."),
            _ => name,
        }
    };
    view! {
        <FrameView picture=picture label="The frame of the selected answer".to_owned() overlays=overlays synthetic=synthetic>
            <p class="small">"Drop the frames here, or get some from the " <a href="#/catalogue">"catalogue"</a> "."</p>
        </FrameView>
        <div class="row spread">
            <p class="soft small frame-caption">{caption}</p>
            <Show when=move || !regions.read().is_empty()>{checkbox("Show the labels", shows_labels, move |ticked| shows_labels.set(ticked))}</Show>
        </div>
    }
    .into_any()
}

fn list(listing: Listing) -> AnyView {
    let cursor = listing.cursor;
    let tiles = move |(board, bundle, ..): (Shared<Board>, Option<Shared<Bundle>>, (), ())| {
        let sheet = &board.find(&listing.run.get())?.sheet;
        Some(cursor.tiles("pair", |index| {
            let line = sheet.line_of(index)?;
            let pair = sheet.pair(line);
            let marks = sheet.conditions.iter().filter_map(|&side| Some(outcome_dot(side.title(), line.marked(side)?.outcome))).collect_view();
            let tile = view! {
                <Thumb picture=picture_of(pair, None, bundle.as_deref()).ok() />
                <span class="row spread nowrap"><b class="clip">{task::title(&pair.task)}</b><span class="row tight nowrap dots">{marks}</span></span>
                <span class="soft small two-lines">{pair.question().to_owned()}</span>
            };
            Some(tile.into_any())
        }))
    };
    afresh(
        move || (listing.board.get(), listing.bundle.get(), cursor.items.with(|_| ()), cursor.page.with(|_| ())),
        tiles,
    )
}
