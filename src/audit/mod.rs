//! What is wrong with a benchmark.
