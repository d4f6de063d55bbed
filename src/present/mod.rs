//! Results for an audience: a story, a booth, a report and a link.
//!
//! A [`Subject`] is some runs, marked as their results page marks them. Everything else is told from it, by the same scorers.

pub mod booth;
mod case;
mod choice;
mod cvs;
pub mod link;
pub mod live;
mod paired;
mod plot;
pub mod report;
pub mod scoreboard;
mod story;
mod subject;
mod wording;

pub use case::{Answer, Beat, Body, Case, Examples, Judged, Take, Tick, Way, Weighing};
pub use plot::{Figure, Finding, Plot, PlotRow};
pub use story::{Scene, Story};
pub use subject::{Brief, Source, Subject};
pub use wording::{Piece, pieces};

/// Stands before the first frame of real surgery.
pub const CONTENT_NOTICE: &str =
    "The next images are from real operations. They show blood and the inside of the body.";
pub const SYNTHETIC_NOTICE: &str =
    "The scenes are synthetic. They show how the method works, not how anything does on real surgery.";
