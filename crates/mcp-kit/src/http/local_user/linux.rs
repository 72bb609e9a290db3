//! The owner of a TCP socket, by sock_diag(7). `/proc/net/tcp` would list every socket for each client.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{IpAddr, SocketAddr};
use std::os::unix::fs::MetadataExt;

use nix::libc::{AF_INET, AF_INET6, IPPROTO_TCP, NLM_F_REQUEST};
use nix::sys::socket::{AddressFamily, SockFlag, SockProtocol, SockType, socket};

use super::Users;

const SOCK_DIAG_BY_FAMILY: u16 = 20;
/// The size of `nlmsghdr` with `inet_diag_req_v2`.
const REQUEST_BYTES: u32 = 72;
const ANY_STATE: [u8; 4] = [0xff; 4];
const ANY_INTERFACE: [u8; 4] = [0; 4];
const NO_COOKIE: [u8; 8] = [0xff; 8];
/// Offsets in the answer, which is `nlmsghdr` with `inet_diag_msg`, or with an error number.
const KIND: usize = 4;
const ERROR: usize = 16;
const PORTS: usize = 20;
const UID: usize = 80;
const INODE: usize = 84;

pub(super) fn users(server: SocketAddr, client: SocketAddr) -> io::Result<Users> {
    let mut kernel = File::from(socket(
        AddressFamily::Netlink,
        SockType::Datagram,
        // The kernel has answered by the time that the request is written.
        SockFlag::SOCK_CLOEXEC | SockFlag::SOCK_NONBLOCK,
        SockProtocol::NetlinkSockDiag,
    )?);
    let ports = [client.port(), server.port()]
        .map(u16::to_be_bytes)
        .concat();
    kernel.write_all(&request(&ports, client.ip(), server.ip()))?;
    let mut answer = [0; 256];
    let length = kernel.read(&mut answer)?;
    let field = |at: usize| [0, 1, 2, 3].map(|byte| answer[at + byte]);
    if !field(KIND).starts_with(&SOCK_DIAG_BY_FAMILY.to_ne_bytes()) {
        let negated = i32::from_ne_bytes(field(ERROR));
        return Err(io::Error::from_raw_os_error(-negated));
    }
    // Lacking the connection, the kernel gives a listener on the client's port. A socket that has
    // been closed has no inode, and is shown as root's.
    if length < INODE + 4 || field(PORTS) != ports[..] || field(INODE) == [0; 4] {
        return Err(io::ErrorKind::NotConnected.into());
    }
    Ok(Users {
        server: kernel.metadata()?.uid(),
        client: u32::from_ne_bytes(field(UID)),
    })
}

/// The kernel files a connection between mapped addresses under IPv4.
fn request(ports: &[u8], source: IpAddr, destination: IpAddr) -> Vec<u8> {
    let padded = |address: IpAddr| match address.to_canonical() {
        IpAddr::V4(address) => (u128::from(address.to_bits()) << 96).to_be_bytes(),
        IpAddr::V6(address) => address.octets(),
    };
    let is_ipv4 = source.to_canonical().is_ipv4();
    let family = if is_ipv4 { AF_INET } else { AF_INET6 };
    let sequence_and_port_id = [0; 8];
    [
        &REQUEST_BYTES.to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &(NLM_F_REQUEST as u16).to_ne_bytes(),
        &sequence_and_port_id,
        &[family as u8, IPPROTO_TCP as u8, 0, 0],
        &ANY_STATE,
        ports,
        &padded(source),
        &padded(destination),
        &ANY_INTERFACE,
        &NO_COOKIE,
    ]
    .concat()
}
