#![cfg(unix)]

mod answers;
mod bad_input;
mod breaking;
mod buf;
mod check;
mod command_line;
mod config;
mod confinement;
mod dependencies;
mod describe;
mod detection;
mod example;
mod fixture;
mod freshness;
mod history;
mod history_guards;
mod incremental;
mod names;
mod onboarding;
mod one_call;
mod paging;
mod prompts;
mod real_files;
mod references;
mod search;
mod which_project;
