//! The synthetic benchmark.
