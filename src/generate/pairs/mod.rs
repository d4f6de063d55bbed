//! Paired questions from labelled scenes.
