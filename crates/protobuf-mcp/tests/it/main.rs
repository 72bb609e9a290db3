#![cfg(unix)]

mod answers;
mod bad_input;
mod buf;
mod check;
mod command_line;
mod config;
mod confinement;
mod detection;
mod fixture;
mod freshness;
mod onboarding;
mod real_files;
mod which_project;
