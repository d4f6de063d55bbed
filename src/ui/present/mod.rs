//! A run as a full-screen story, and the booth.

use leptos::prelude::*;

pub fn page() -> AnyView {
    ().into_any()
}
