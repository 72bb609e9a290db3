//! What measures for the services: the prober, or a script in a test.

use futures::FutureExt;
use futures::future::BoxFuture;
use net_model::Measurement;
use net_probe::{Check, Poll, Prober};

pub(crate) trait CheckRunner: Send + Sync {
    /// Makes one try. Dropping the future abandons it.
    fn run<'a>(&'a self, check: &'a Check, poll: Poll<'a>) -> BoxFuture<'a, Measurement>;
}

impl CheckRunner for Prober {
    fn run<'a>(&'a self, check: &'a Check, poll: Poll<'a>) -> BoxFuture<'a, Measurement> {
        Prober::run(self, check, poll).boxed()
    }
}
