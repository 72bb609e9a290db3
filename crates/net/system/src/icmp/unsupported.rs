//! Other systems than Linux have no ICMP socket: opening one fails, and says so.

use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::num::NonZeroU8;

use super::{Arrival, Family};

pub enum Socket {}

impl Socket {
    pub fn open(_: Family) -> io::Result<Self> {
        Err(io::Error::new(ErrorKind::Unsupported, "ping needs Linux"))
    }

    pub fn send(&self, _: IpAddr, _: NonZeroU8, _: u16, _: &[u8]) -> io::Result<()> {
        match *self {}
    }

    pub async fn when_readable(&self, _: impl FnOnce() -> bool) -> io::Result<bool> {
        match *self {}
    }

    pub fn read_reply<'a>(&self, _: &'a mut [u8]) -> io::Result<Option<Arrival<'a>>> {
        match *self {}
    }

    pub fn read_error<'a>(&self, _: &'a mut [u8]) -> io::Result<Option<Arrival<'a>>> {
        match *self {}
    }
}
