//! Making a benchmark from images or videos.

use leptos::prelude::*;

pub fn page() -> AnyView {
    ().into_any()
}
