//! Native tests of the library, in one binary so that it links once.

mod audit;
mod baselines;
mod choice;
mod cue;
mod cvs;
mod pairs;
mod phantom;
mod reading;
mod support;
