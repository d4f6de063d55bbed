//! What other pages use to lead here.

use leptos::prelude::*;

use crate::browser::files;
use crate::browser::pictures::MISSING_IMAGE;
use crate::cue::Picture;
use crate::export::{file_stem, picture};
use crate::ui::app::App;
use crate::ui::results::route_for;
use crate::ui::route::Route;

/// The parameters that say which runs are scored and how. A story and a report follow them, as the results do.
pub const SCORED_BY: [&str; 7] = ["runs", "rule", "without", "common", "unruled", "labels", "method"];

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
    let name = format!("{}.png", file_stem(name));
    app.work("Saving the frame", async move |task| {
        task.stage("Drawing the cue").await;
        let stored = app.store().file(&picture.image.sha256).await.ok_or(MISSING_IMAGE)?;
        files::save(&name, &picture::png(&stored, picture.mark.as_ref()).map_err(|error| error.to_string())?);
        Ok(())
    });
}
