//! Reports and links to hand to others.

use leptos::prelude::*;

pub fn page() -> AnyView {
    ().into_any()
}
