//! Native tests of the library, in one binary so that it links once.

mod audit;
mod baselines;
mod choice;
mod command_line;
mod cue;
mod cvs;
mod formats;
mod import;
mod made;
mod pairs;
mod phantom;
mod reading;
mod running;
mod scoring;
mod support;
