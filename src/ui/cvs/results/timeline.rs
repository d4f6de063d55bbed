//! One video's scores against its raters' votes.

use leptos::prelude::*;

use super::Lens;
use crate::export::cvs::figures::Timeline;
use crate::text::counted;
use crate::ui::widgets::{Empty, Figure, afresh, on_keys, select};

pub fn tab(lens: Lens) -> AnyView {
    let (app, board, named) = (lens.app, lens.board(), lens.app.param("video"));
    let stretches = board.cases.chunk_by(|a, b| a.cluster == b.cluster);
    let videos: Vec<(String, usize)> =
        stretches.filter_map(|cases| Some((cases[0].frame.video.clone()?, cases.len()))).collect();
    if videos.is_empty() {
        return view! { <Empty title="These frames name no video">"Give their table a “video” and a “frame” column."</Empty> }.into_any();
    }
    let options =
        videos.iter().map(|(video, size)| (video.clone(), format!("{video} ({})", counted(*size, "frame")))).collect();
    let videos = StoredValue::new(videos.into_iter().map(|(video, _)| video).collect::<Vec<_>>());
    let at = Memo::new(move |_| {
        videos.read_value().iter().position(|video| named.read().as_ref() == Some(video)).unwrap_or(0)
    });
    let video = Memo::new(move |_| videos.read_value()[at.get()].clone());
    let beside = move |step: isize| {
        Some(app.route.get().with("video", videos.read_value().get(at.get().checked_add_signed(step)?)?))
    };
    on_keys(move |key| {
        ["ArrowLeft", "ArrowRight"]
            .iter()
            .position(|arrow| *arrow == key)
            .and_then(|at| beside([-1, 1][at]))
            .map(|route| app.replace(route))
            .is_some()
    });
    let step = move |title: &'static str, step: isize| {
        view! { <a class="button" role="link" href=move || beside(step).map(|route| route.href()) aria-disabled=move || beside(step).is_none().then_some("true")>{title}</a> }
    };
    let figure = move |video: String| {
        let link = |frame: &str| app.here().with("video", &video).with("frame", frame).href();
        let timeline = Timeline::new(&lens.board(), &lens.entrant(), &video, lens.threshold.get(), link);
        let (title, caption) = (timeline.title.clone(), timeline.caption.clone());
        view! { <Figure title=title caption=caption draw=move |width, medium| timeline.svg(width, medium) /> }
    };
    view! {
        <div class="row end">
            {select("Video", options, video, move |video| app.go(app.here().with("video", video)))}
            {step("Previous", -1)} {step("Next", 1)}
            <a class="button" href=move || app.route.get().with("tab", "frames").with("video", video.get()).href()>"List its frames"</a>
        </div>
        {afresh(move || video.get(), figure)}
    }
    .into_any()
}
