//! The handshake from the server's hello on (RFC 5246, section 7.3).

use net_text::catalogue;
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName};

use super::exchange::{self, Agreement};
use super::hello::ServerHello;
use super::keys::Secrets;
use super::record::Connection;
use super::suite::{KeyExchange, Suite};
use super::wire::{Reader, vector};
use super::{Error, MALFORMED, UNEXPECTED};
use crate::checks::tls::session::{Channel, Session, suite_name};
use crate::checks::tls::verifier::Verifier;

const CERTIFICATE: u8 = 11;
const SERVER_KEY_EXCHANGE: u8 = 12;
const CERTIFICATE_REQUEST: u8 = 13;
const SERVER_HELLO_DONE: u8 = 14;
const CLIENT_KEY_EXCHANGE: u8 = 16;
const FINISHED: u8 = 20;

pub(super) async fn finish(
    mut connection: Connection,
    hello: &ServerHello,
    name: &ServerName<'static>,
    verifier: &Verifier,
) -> Result<Session, Error> {
    let chain = read_chain(&connection.expect_message(CERTIFICATE).await?)?;
    verifier.verify(&chain, name).map_err(Error::Certificate)?;
    let unknown = || suite_name(hello.suite_code.into());
    let mut session = Session {
        version: hello.version.into(),
        cipher_suite: hello.suite().map_or_else(unknown, Suite::name),
        chain,
        asked_for_certificate: false,
        channel: Channel::Unsupported,
    };
    if !hello.can_be_completed() {
        return Ok(session);
    }
    let suite = hello
        .suite()
        .ok_or(Error::Protocol(catalogue::tls_other_suite))?;
    let own = session.chain.first().ok_or(MALFORMED)?;
    let agreement = match suite.exchange {
        KeyExchange::Rsa => exchange::rsa(hello, own)?,
        KeyExchange::EcdheEcdsa | KeyExchange::EcdheRsa => {
            let message = connection.expect_message(SERVER_KEY_EXCHANGE).await?;
            exchange::ecdhe(hello, &message, verifier.has_roots().then_some(own))?
        }
    };
    match connection.read_message().await?.0 {
        SERVER_HELLO_DONE => {}
        CERTIFICATE_REQUEST => {
            session.asked_for_certificate = true;
            connection.expect_message(SERVER_HELLO_DONE).await?;
            connection.queue_message(CERTIFICATE, &vector(3, &[]))?;
        }
        _ => return Err(UNEXPECTED),
    }
    session.channel = match confirm(&mut connection, hello, suite, agreement).await {
        Ok(()) => Channel::Legacy(Box::new(connection)),
        Err(Error::Alert(_) | Error::Closed | Error::Io(_)) if session.asked_for_certificate => {
            Channel::NeedsCertificate
        }
        Err(error) => return Err(error),
    };
    Ok(session)
}

fn read_chain(message: &[u8]) -> Result<Vec<CertificateDer<'static>>, Error> {
    let mut list = Reader(Reader(message).vector(3)?);
    let mut chain = Vec::new();
    while !list.0.is_empty() {
        chain.push(list.vector(3)?.to_vec().into());
    }
    Ok(chain)
}

/// Each side proves that it has the same keys, and saw the same messages.
async fn confirm(
    connection: &mut Connection,
    hello: &ServerHello,
    suite: Suite,
    agreement: Agreement,
) -> Result<(), Error> {
    connection.queue_message(CLIENT_KEY_EXCHANGE, &agreement.message)?;
    let secrets = Secrets::new(hello, suite, &agreement.secret);
    let [sending, receiving] = secrets.protections(hello);
    connection.start_sealing(sending)?;
    let ours = secrets.finished("client finished", connection.transcript());
    connection.queue_message(FINISHED, &ours)?;
    connection.flush().await?;

    let theirs = secrets.finished("server finished", connection.transcript());
    connection.start_opening(receiving).await?;
    match connection.expect_message(FINISHED).await? == theirs {
        true => Ok(()),
        false => Err(Error::Protocol(catalogue::tls_wrong_proof)),
    }
}
