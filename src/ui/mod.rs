//! The pages. Every view is a function of the URL and the library.

mod app;
mod asking;
mod batch;
mod benchmark;
mod build;
mod calibrate;
mod catalogue;
mod choice;
mod cvs;
mod demonstration;
mod endpoint_form;
mod exporting;
mod home;
mod inspect;
mod jobs;
mod judge;
mod launch;
mod mapping;
mod new_run;
mod opening;
mod pages;
mod practice;
mod present;
mod prices;
mod progress;
mod results;
mod route;
mod settings;
mod share;
mod shell;
mod storage;
mod storing;
mod task;
mod viewer;
mod widgets;

pub use shell::start;
