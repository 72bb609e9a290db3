//! Which users of this machine a listener without a token serves: its own, and root.

#[cfg(target_os = "linux")]
mod linux;

use std::net::SocketAddr;

use axum::http::StatusCode;

#[cfg(target_os = "linux")]
use self::linux::users;
use super::Refusal;

const ROOT: u32 = 0;

/// The owners of a connection's two ends.
struct Users {
    server: u32,
    client: u32,
}

#[cfg(not(target_os = "linux"))]
fn users(_server: SocketAddr, _client: SocketAddr) -> std::io::Result<Users> {
    Err(std::io::ErrorKind::Unsupported.into())
}

/// A client whose user cannot be told is refused too.
pub(super) fn check(
    server: std::io::Result<SocketAddr>,
    client: SocketAddr,
) -> Result<(), Refusal> {
    let problem = match server.and_then(|server| users(server, client)) {
        Ok(Users { server, client }) if client == server || client == ROOT => return Ok(()),
        Ok(Users { client, .. }) => format!("you are user {client}"),
        Err(error) => format!("it cannot tell your user ({error})"),
    };
    let reason = format!(
        "without a token this server serves only the user who started it, and root, and {problem}; \
         connect as that user, or start it with --token-file FILE and send that token, \
         or with --no-auth to serve everyone\n"
    );
    Err((StatusCode::FORBIDDEN, reason))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::{Shutdown, TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_client_is_known_only_while_a_process_has_its_socket() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (server, peer) = listener.accept().unwrap();
        client.shutdown(Shutdown::Write).unwrap();
        assert_eq!(check(server.local_addr(), peer), Ok(()));

        drop(client);
        let (_, reason) = check(server.local_addr(), peer).unwrap_err();
        assert!(reason.contains("cannot tell your user"), "{reason}");
    }

    #[test]
    fn a_listener_at_the_clients_address_is_not_taken_for_it() {
        let [server, other] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        assert!(check(server.local_addr(), other.local_addr().unwrap()).is_err());
    }
}
