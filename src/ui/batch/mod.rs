//! Batch files: a planned run out, and its results in.

use leptos::prelude::*;

pub fn page() -> AnyView {
    ().into_any()
}
