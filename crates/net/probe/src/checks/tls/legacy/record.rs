//! Records, and the handshake messages and the data that they carry (RFC 5246, section 6.2).

use net_text::catalogue;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::net::TcpStream;
use tokio_rustls::rustls::AlertDescription;

use super::protection::Protection;
use super::wire::{Reader, vector};
use super::{Error, MALFORMED, UNEXPECTED};

pub(super) const TLS_1_0: u16 = 0x0301;
pub(super) const TLS_1_2: u16 = 0x0303;

const CHANGE_CIPHER_SPEC: u8 = 20;
const ALERT: u8 = 21;
const HANDSHAKE: u8 = 22;
const APPLICATION_DATA: u8 = 23;

const WARNING: u8 = 1;
const CLOSE_NOTIFY: u8 = 0;

const MAX_CONTENT_BYTES: usize = 1 << 14;
const MAX_HANDSHAKE_BYTES: usize = 256 << 10;

pub(crate) struct Connection {
    socket: TcpStream,
    pub(super) version: u16,
    sending: Option<Protection>,
    receiving: Option<Protection>,
    unsent: Vec<u8>,
    /// The start of the next handshake messages, which need not end where records do.
    unread: Vec<u8>,
    transcript: Vec<u8>,
}

impl Connection {
    pub(super) fn new(socket: TcpStream) -> Connection {
        Connection {
            socket,
            version: TLS_1_0,
            sending: None,
            receiving: None,
            unsent: Vec::new(),
            unread: Vec::new(),
            transcript: Vec::new(),
        }
    }

    /// Sends the HTTP request that is written to `pipe`, which has no body, and then writes the answer
    /// there until the server closes.
    pub(crate) async fn relay(mut self, pipe: &mut DuplexStream) -> Result<(), Error> {
        let mut request = Vec::new();
        while !request.ends_with(b"\r\n\r\n") && pipe.read_buf(&mut request).await? > 0 {}
        for part in request.chunks(MAX_CONTENT_BYTES) {
            self.queue(APPLICATION_DATA, part)?;
        }
        self.flush().await?;
        loop {
            match self.read_record().await {
                // The pipe's reader may have had enough.
                Ok((APPLICATION_DATA, data)) => drop(pipe.write_all(&data).await),
                Ok((HANDSHAKE, _)) => return Err(Error::Renegotiation),
                Ok(_) => return Err(UNEXPECTED),
                Err(Error::Closed) => return Ok(()),
                Err(error) => return Err(error),
            }
        }
    }

    pub(crate) fn close(mut self) {
        if self.queue(ALERT, &[WARNING, CLOSE_NOTIFY]).is_ok() {
            let _ = self.socket.try_write(&self.unsent);
        }
    }

    /// Every handshake message so far.
    pub(super) fn transcript(&self) -> &[u8] {
        &self.transcript
    }

    pub(super) fn queue_message(&mut self, kind: u8, body: &[u8]) -> Result<(), Error> {
        let message = [&[kind], &vector(3, body)[..]].concat();
        self.transcript.extend(&message);
        self.queue(HANDSHAKE, &message)
    }

    pub(super) async fn flush(&mut self) -> Result<(), Error> {
        Ok(self
            .socket
            .write_all(&std::mem::take(&mut self.unsent))
            .await?)
    }

    pub(super) async fn read_message(&mut self) -> Result<(u8, Vec<u8>), Error> {
        loop {
            if let Some((&kind, rest)) = self.unread.split_first()
                && let Ok(body) = Reader(rest).vector(3)
            {
                let body = body.to_vec();
                self.transcript.extend(self.unread.drain(..4 + body.len()));
                return Ok((kind, body));
            }
            if self.transcript.len() + self.unread.len() > MAX_HANDSHAKE_BYTES {
                return Err(Error::Protocol(catalogue::tls_handshake_too_long));
            }
            match self.read_record().await? {
                (HANDSHAKE, content) => self.unread.extend(content),
                _ => return Err(UNEXPECTED),
            }
        }
    }

    pub(super) async fn expect_message(&mut self, wanted: u8) -> Result<Vec<u8>, Error> {
        let (kind, body) = self.read_message().await?;
        (kind == wanted).then_some(body).ok_or(UNEXPECTED)
    }

    pub(super) fn start_sealing(&mut self, protection: Protection) -> Result<(), Error> {
        self.queue(CHANGE_CIPHER_SPEC, &[1])?;
        self.sending = Some(protection);
        Ok(())
    }

    /// Nothing that came in the clear may be left over, or it would pass for protected.
    pub(super) async fn start_opening(&mut self, protection: Protection) -> Result<(), Error> {
        let (kind, _) = self.read_record().await?;
        self.receiving = Some(protection);
        let is_in_turn = kind == CHANGE_CIPHER_SPEC && self.unread.is_empty();
        is_in_turn.then_some(()).ok_or(UNEXPECTED)
    }

    fn queue(&mut self, kind: u8, content: &[u8]) -> Result<(), Error> {
        let sealed = self
            .sending
            .as_mut()
            .map(|it| it.seal(kind, content).ok_or(MALFORMED));
        self.unsent.push(kind);
        self.unsent.extend(self.version.to_be_bytes());
        self.unsent
            .extend(vector(2, sealed.transpose()?.as_deref().unwrap_or(content)));
        Ok(())
    }

    /// Reads the next record that is not an alert.
    async fn read_record(&mut self) -> Result<(u8, Vec<u8>), Error> {
        loop {
            let mut header = [0; 5];
            if self.socket.read(&mut header[..1]).await? == 0 {
                return Err(Error::Closed);
            }
            self.socket.read_exact(&mut header[1..]).await?;
            let [
                kind @ CHANGE_CIPHER_SPEC..=APPLICATION_DATA,
                3,
                _,
                high,
                low,
            ] = header
            else {
                return Err(MALFORMED);
            };
            let mut content = vec![0; u16::from_be_bytes([high, low]).into()];
            self.socket.read_exact(&mut content).await?;
            if let Some(protection) = &mut self.receiving {
                let opened = protection.open(kind, content);
                content = opened.ok_or(Error::Protocol(catalogue::tls_undecryptable))?;
            }
            match (kind, &content[..]) {
                (ALERT, [_, CLOSE_NOTIFY]) => return Err(Error::Closed),
                // Servers warn of a name that they do not know, and carry on.
                (ALERT, [WARNING, _]) => {}
                (ALERT, &[_, code]) => return Err(Error::Alert(AlertDescription::from(code))),
                _ => return Ok((kind, content)),
            }
        }
    }
}
