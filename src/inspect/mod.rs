//! The inspector's logic: one index over the answers of any runs, its filters and slices, and tags and notes.

mod id;
mod notes;

pub use id::ItemId;
pub use notes::{NOTES, Note, Notes, STARRED, tag_name};
