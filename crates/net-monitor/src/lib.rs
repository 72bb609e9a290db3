//! What runs all the time: the scheduler, states and the event log.
