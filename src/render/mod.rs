//! The frame viewer.
