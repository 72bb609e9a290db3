mod agent;
mod manager;
mod quirks;
mod scenario;
mod services;
