//! Native tests of the library, in one binary so that it links once.

mod audit;
mod baselines;
mod cue;
mod pairs;
mod phantom;
mod reading;
mod support;
