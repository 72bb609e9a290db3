//! Stream sockets between the processes of this machine.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unix.rs")]
mod address;

use std::path::Path;
use std::{fs, io};

use tokio::net::UnixSocket;
pub use tokio::net::{UnixListener as Listener, UnixStream as Stream};

pub use address::SocketDirectory;

use crate::files::make_private;

const BACKLOG: u32 = 1024;

/// Listens for this user alone, in place of any socket that is at `path`.
pub fn listen(path: &Path) -> io::Result<Listener> {
    let (address, _directory) = address::shortened(path)?;
    fs::remove_file(path).ok();
    let socket = UnixSocket::new_stream()?;
    socket.bind(&address)?;
    // Nobody can connect before `listen`.
    make_private(&address)?;
    socket.listen(BACKLOG)
}

pub async fn connect(path: &Path) -> io::Result<Stream> {
    let (address, _directory) = address::shortened(path)?;
    Stream::connect(address).await
}

/// The ID of the process at the other end, if this one can see it.
pub fn peer_process(stream: &Stream) -> Option<u32> {
    let id = stream.peer_cred().ok()?.pid()?;
    id.try_into().ok().filter(|&id| id > 0)
}
