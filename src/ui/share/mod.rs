//! Reports and links to hand to others.

mod ways;

use leptos::prelude::*;
pub use ways::{save_png, ways_in};

pub fn page() -> AnyView {
    ().into_any()
}
