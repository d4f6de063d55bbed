//! The pages. Every view is a function of the URL and the library.

mod answers;
mod app;
mod benchmark;
mod calibrate;
mod catalogue;
mod choice;
mod cvs;
mod endpoint_form;
mod home;
mod jobs;
mod judge;
mod new_run;
mod opening;
mod practice;
mod progress;
mod results;
mod route;
mod shell;
mod task;
mod viewer;
mod widgets;

pub use shell::start;
