use net_model::Verdict::{Failed, Passed};
use tokio::net::TcpSocket;

use crate::support::{TCP, assert_verdict, poll};

#[tokio::test]
async fn a_port_is_refused_until_it_listens() {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let port = socket.local_addr().unwrap().port().to_string();
    assert_verdict(
        &poll(TCP, "", &port).await,
        Failed,
        &format!("127.0.0.1:{port} refused the connection"),
    );

    let _listener = socket.listen(1).unwrap();
    let measurement = poll(TCP, "", &port).await;
    assert_eq!(measurement.verdict, Passed);
    assert!(measurement.values.get("rtt").unwrap().as_number() > Some(0.0));
}
