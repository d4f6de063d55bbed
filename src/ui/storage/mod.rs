//! What the browser keeps, and its backup.

use leptos::prelude::*;

pub fn page() -> AnyView {
    ().into_any()
}
