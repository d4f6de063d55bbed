//! Native tests of the library, in one binary so that it links once.

mod audit;
mod authoring;
mod baselines;
mod choice;
mod command_line;
mod cue;
mod cvs;
mod datasets;
mod formats;
mod import;
mod inspect;
mod layers;
mod made;
mod money;
mod pairs;
mod phantom;
mod present;
mod providers;
mod reading;
mod running;
mod scoring;
mod share;
mod support;
mod tables;
mod text;
