//! Files for other tools.

pub mod training;
