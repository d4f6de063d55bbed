//! What other pages use to lead here.

use js_sys::Uint8Array;
use leptos::prelude::*;

use crate::browser::files;
use crate::browser::telling::DrawPng;
use crate::browser::worker::Errand;
use crate::cue::Picture;
use crate::export::file_stem;
use crate::ui::app::App;
use crate::ui::results::route_for;
use crate::ui::route::Route;

/// The parameters that say which runs are scored and how. A story and a report follow them, as the results do.
pub const SCORED_BY: [&str; 7] = ["runs", "rule", "without", "common", "unruled", "labels", "method"];

/// Another of Present, the booth and Share, on the same runs, examples and link.
pub fn sibling(route: &Route, page: &str) -> Route {
    route.carry(page, &[&SCORED_BY[..], &["starred", "url", "view"]].concat())
}

/// The buttons that lead from a page of results to its story and its exports.
pub fn ways_in(app: App) -> AnyView {
    let href = move |page: &'static str| move || app.route.read().carry(page, &SCORED_BY).href();
    view! { <a class="button" href=href("present")>"Present"</a><a class="button" href=href("share")>"Share"</a> }
        .into_any()
}

/// The results of the runs in the address, marked as the address says.
pub fn results_of(app: App) -> Route {
    let (here, library) = (app.here(), app.library.read_untracked());
    let page = route_for(here.list("runs").iter().filter_map(|id| library.run(id))).page;
    here.carry(&page, &SCORED_BY)
}

/// Saves a frame with its cue as a PNG.
pub fn save_png(app: App, picture: Picture, name: &str) {
    save_written(app, "Saving the frame", format!("{}.png", file_stem(name)), DrawPng(picture));
}

/// Saves the file that an errand hands back.
pub(super) fn save_written(app: App, title: &str, name: String, errand: impl Errand + 'static) {
    app.work(title, async move |task| {
        let (_, written) = app.send_errand(&errand, task).await?;
        files::save(&name, &Uint8Array::new(&written.get(0)).to_vec());
        Ok(())
    });
}
