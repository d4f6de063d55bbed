//! Which column of a table is which.

use leptos::prelude::*;

pub fn page() -> AnyView {
    ().into_any()
}
