//! What answers a request: an endpoint or a built-in baseline.

pub mod baseline;
mod request;

pub use request::{Content, Part, Prompt, Request};
