//! Which page a route names. Only the home page is in the first download; the others come a group at a time.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::widgets::{Empty, afresh};
use super::*;
use crate::lazy::{NotLoaded, lazy};

type Group = fn(&str) -> Option<AnyView>;

lazy!(reporting: Group = |name| match name {
    "results" => Some(results::page()),
    _ => None,
});

lazy!(inspecting: Group = |name| match name {
    "inspect" | "answers" | "choice-answers" => Some(inspect::page()),
    _ => None,
});

lazy!(presenting: Group = |name| match name {
    "present" | "booth" => Some(present::page()),
    "share" | "open" => Some(share::page()),
    _ => None,
});

lazy!(practising: Group = practice::page);

lazy!(building: Group = |name| match name {
    "build" => Some(build::page()),
    "mapping" => Some(mapping::page()),
    _ => None,
});

lazy!(running: Group = |name| Some(match name {
    "catalogue" => catalogue::page(),
    "benchmark" => benchmark::page(),
    "frame" => benchmark::frame::page(),
    "new-run" => new_run::page(),
    "run" => progress::page(),
    "judge" => judge::page(),
    "calibrate" => calibrate::page(),
    "batch" => batch::page(),
    "prices" => prices::page(),
    "settings" => settings::page(),
    "storage" => storage::page(),
    other => cvs::page(other).or_else(|| choice::page(other))?,
}));

async fn group_of(name: &str) -> Result<Group, NotLoaded> {
    match name {
        "results" => reporting().await,
        "inspect" | "answers" | "choice-answers" => inspecting().await,
        "present" | "booth" | "share" | "open" => presenting().await,
        "build" | "mapping" => building().await,
        "quiz" | "exam" | "class" => practising().await,
        _ if name.starts_with("practice") => practising().await,
        _ => running().await,
    }
}

/// Starts on the code of a page that is likely to be next.
pub fn fetch_ahead(name: &'static str) {
    spawn_local(async move { _ = group_of(name).await });
}

pub fn page(name: String) -> AnyView {
    if name.is_empty() {
        return home::page();
    }
    let (group, wanted) = (RwSignal::new(None), name.clone());
    spawn_local(async move { _ = group.try_set(Some(group_of(&wanted).await)) });
    let show = move |group: Option<Result<Group, NotLoaded>>| {
        match group {
        None => view! { <progress class="page-loading" aria-label="Loading the page"></progress> }.into_any(),
        Some(Err(error)) => view! { <Empty title="This page did not load">{error.to_string()}</Empty> }.into_any(),
        Some(Ok(group)) => group(&name).unwrap_or_else(|| {
            view! { <Empty title="There is no such page">"The link may be from a newer Trocar. " <a href="#/">"Go to the library"</a></Empty> }.into_any()
        }),
    }
    };
    afresh(move || group.get(), show)
}
