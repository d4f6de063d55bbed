//! Connections and their keys.

use leptos::prelude::*;

pub fn page() -> AnyView {
    ().into_any()
}
