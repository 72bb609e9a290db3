//! This machine's neighbour table, by rtnetlink(7). `/proc/net/arp` has neither IPv6 nor ages.

use std::io;
use std::os::fd::AsRawFd;
use std::time::Duration;

use nix::libc::{
    NDA_CACHEINFO, NDA_DST, NDA_LLADDR, NLM_F_DUMP, NLM_F_REQUEST, NLMSG_DONE, NLMSG_ERROR,
    NUD_DELAY, NUD_PERMANENT, NUD_PROBE, NUD_REACHABLE, NUD_STALE, RTM_GETNEIGH,
};
use nix::sys::socket::{
    AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType, recv, send, socket,
};

use super::Neighbour;

/// The sizes of `nlmsghdr`, `ndmsg` and `rtattr`.
const HEADER_BYTES: usize = 16;
const ENTRY_BYTES: usize = 12;
const ATTRIBUTE_BYTES: usize = 4;
/// The kernel puts no more than this into one part of a dump.
const PART_BYTES: usize = 32 << 10;
const RESOLVED: u16 = NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PROBE | NUD_PERMANENT;
/// One tick of `USER_HZ`.
const TICK: Duration = Duration::from_millis(10);

/// Asks the kernel, which needs no privilege. The call never waits, and sends nothing to the network.
pub fn own_neighbours() -> io::Result<Vec<Neighbour>> {
    neighbours_in(RESOLVED)
}

/// The neighbours that have answered within the last minute or so.
pub fn confirmed_neighbours() -> io::Result<Vec<Neighbour>> {
    neighbours_in(NUD_REACHABLE)
}

fn neighbours_in(states: u16) -> io::Result<Vec<Neighbour>> {
    let socket = socket(
        AddressFamily::Netlink,
        SockType::Raw,
        // The kernel makes each part of its answer before the call that reads it returns.
        SockFlag::SOCK_CLOEXEC | SockFlag::SOCK_NONBLOCK,
        SockProtocol::NetlinkRoute,
    )?;
    let mut request = [0; HEADER_BYTES + ENTRY_BYTES];
    let length = request.len() as u32;
    request[..4].copy_from_slice(&length.to_ne_bytes());
    request[4..6].copy_from_slice(&RTM_GETNEIGH.to_ne_bytes());
    request[6..8].copy_from_slice(&((NLM_F_REQUEST | NLM_F_DUMP) as u16).to_ne_bytes());
    send(socket.as_raw_fd(), &request, MsgFlags::empty())?;

    let (mut part, mut neighbours) = (vec![0; PART_BYTES], Vec::new());
    loop {
        let length = recv(socket.as_raw_fd(), &mut part, MsgFlags::empty())?;
        let mut rest = &part[..length];
        while let Some((kind, body)) = next_message(&mut rest) {
            match i32::from(kind) {
                NLMSG_DONE => return Ok(neighbours),
                NLMSG_ERROR => {
                    let negated = bytes_at(body, 0).map_or(0, i32::from_ne_bytes);
                    return Err(io::Error::from_raw_os_error(-negated));
                }
                _ => neighbours.extend(neighbour(body, states)),
            }
        }
    }
}

fn bytes_at<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

/// Takes a record of `length` bytes and its padding, and returns what follows its header.
fn take<'a>(rest: &mut &'a [u8], header: usize, length: usize) -> Option<&'a [u8]> {
    let body = rest.get(header..length)?;
    *rest = rest.get(length.next_multiple_of(4)..).unwrap_or_default();
    Some(body)
}

fn next_message<'a>(rest: &mut &'a [u8]) -> Option<(u16, &'a [u8])> {
    let length = u32::from_ne_bytes(bytes_at(rest, 0)?);
    let kind = u16::from_ne_bytes(bytes_at(rest, 4)?);
    Some((kind, take(rest, HEADER_BYTES, length as usize)?))
}

fn attribute(entry: &[u8], wanted: u16) -> Option<&[u8]> {
    let mut rest = entry.get(ENTRY_BYTES..)?;
    loop {
        let length = u16::from_ne_bytes(bytes_at(rest, 0)?);
        let kind = u16::from_ne_bytes(bytes_at(rest, 2)?);
        let value = take(&mut rest, ATTRIBUTE_BYTES, length.into())?;
        if kind == wanted {
            return Some(value);
        }
    }
}

fn neighbour(entry: &[u8], states: u16) -> Option<Neighbour> {
    let state = u16::from_ne_bytes(bytes_at(entry, 8)?);
    if state & states == 0 {
        return None;
    }
    // A small table keeps a stale entry for ever, so being listed is no sign of life.
    let ticks_since = |offset| bytes_at(attribute(entry, NDA_CACHEINFO)?, offset);
    let (confirmed, updated) = (ticks_since(0)?, ticks_since(8)?);
    let ticks = match state {
        NUD_PERMANENT => 0,
        _ => u32::from_ne_bytes(confirmed).min(u32::from_ne_bytes(updated)),
    };
    Neighbour::new(
        attribute(entry, NDA_DST)?,
        attribute(entry, NDA_LLADDR)?,
        TICK * ticks,
    )
}
