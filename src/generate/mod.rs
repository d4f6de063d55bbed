//! Benchmarks made by the project: the phantom, and questions from labelled scenes.

pub mod choices;
pub mod pairs;
pub mod phantom;
