//! The failure inspector, for every kind of benchmark.

use leptos::prelude::*;

pub fn page() -> AnyView {
    ().into_any()
}
