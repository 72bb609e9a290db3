//! The neighbour tables of other systems are not read.

use std::io;

use super::Neighbour;

pub use self::own_neighbours as confirmed_neighbours;

pub fn own_neighbours() -> io::Result<Vec<Neighbour>> {
    Err(io::ErrorKind::Unsupported.into())
}
