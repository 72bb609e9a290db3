//! Simulated devices that answer real packets, from scenario files.
