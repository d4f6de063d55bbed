//! Choice questions from labelled frames.
