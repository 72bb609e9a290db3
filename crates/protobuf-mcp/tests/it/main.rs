#![cfg(unix)]

mod answers;
mod bad_input;
mod breaking;
mod buf;
mod command_line;
mod config;
mod confinement;
mod detection;
mod fixture;
mod freshness;
mod history;
mod history_guards;
mod onboarding;
mod real_files;
mod which_project;
