//! What the client offers, and what the server chooses of it.

use net_text::catalogue;
use net_tls::{LENIENT_ALGORITHMS, PROVIDER};
use tokio_rustls::rustls::pki_types::ServerName;

use super::record::{Connection, TLS_1_0, TLS_1_2};
use super::suite::Suite;
use super::wire::{Reader, codes, vector};
use super::{Error, MALFORMED, random};

const CLIENT_HELLO: u8 = 1;
const SERVER_HELLO: u8 = 2;

const SERVER_NAME: u16 = 0;
const SUPPORTED_GROUPS: u16 = 10;
const POINT_FORMATS: u16 = 11;
const SIGNATURE_ALGORITHMS: u16 = 13;

/// This code stands among the suites, and says that the client knows RFC 5746.
const RENEGOTIATION_INFO: u16 = 0x00FF;
pub(super) const RSA_SHA1: u16 = 0x0201;
pub(super) const ECDSA_SHA1: u16 = 0x0203;

/// DHE, static ECDH, ChaCha20, CCM, ARIA, Camellia, RC4 and DES.
const OTHER_SUITES: [u16; 42] = [
    0x009E, 0x009F, 0x0067, 0x006B, 0x0033, 0x0039, 0x0016, 0x00A2, 0x00A3, 0x0032, 0x0038, 0x0013,
    0xC004, 0xC005, 0xC00E, 0xC00F, 0xCCA8, 0xCCA9, 0xCCAA, 0xC09C, 0xC09D, 0xC0A0, 0xC0AC, 0xC0AD,
    0xC0AE, 0xC050, 0xC051, 0xC05C, 0xC05D, 0xC060, 0xC061, 0x0041, 0x0084, 0x0045, 0x0088, 0xC072,
    0xC076, 0xC007, 0xC011, 0x0005, 0x0004, 0x0009,
];
/// secp224r1, secp256k1, the Brainpool curves and X448.
const OTHER_GROUPS: [u16; 6] = [21, 22, 26, 27, 28, 30];
/// DSA and Ed448.
const OTHER_SCHEMES: [u16; 3] = [0x0402, 0x0202, 0x0808];

#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub(super) version: u16,
    /// The offer includes what the client lacks, which serves to see the certificate and no more.
    is_anything: bool,
}

/// Some servers hang up on a version that is newer than theirs, where they should name their own.
pub(super) const OFFERS: [Offer; 3] = [
    Offer {
        version: TLS_1_2,
        is_anything: false,
    },
    Offer {
        version: TLS_1_0,
        is_anything: false,
    },
    Offer {
        version: TLS_1_2,
        is_anything: true,
    },
];

pub(super) struct ServerHello {
    pub(super) offer: Offer,
    pub(super) client_random: [u8; 32],
    pub(super) server_random: [u8; 32],
    pub(super) version: u16,
    pub(super) suite_code: u16,
}

impl ServerHello {
    pub(super) async fn ask(
        connection: &mut Connection,
        offer: Offer,
        name: &ServerName<'_>,
    ) -> Result<ServerHello, Error> {
        let client_random = random()?;
        connection.queue_message(CLIENT_HELLO, &offer.hello(&client_random, name))?;
        connection.flush().await?;
        let body = connection.expect_message(SERVER_HELLO).await?;
        let mut reader = Reader(&body);
        let version = reader.code()?;
        let server_random = reader.take(32)?.try_into().map_err(|_| MALFORMED)?;
        let _session = reader.vector(1)?;
        let suite_code = reader.code()?;
        if version > offer.version || version >> 8 != 3 {
            return Err(Error::Protocol(catalogue::tls_other_version));
        }
        connection.version = version;
        Ok(ServerHello {
            offer,
            client_random,
            server_random,
            version,
            suite_code,
        })
    }

    pub(super) fn suite(&self) -> Option<Suite> {
        Suite::all().find(|suite| suite.code == self.suite_code)
    }

    pub(super) fn can_be_completed(&self) -> bool {
        !self.offer.is_anything && self.version >= TLS_1_0
    }
}

impl Offer {
    fn hello(self, random: &[u8; 32], name: &ServerName<'_>) -> Vec<u8> {
        let others =
            |codes: &'static [u16]| codes.iter().copied().filter(move |_| self.is_anything);
        let suites = Suite::all().map(|suite| suite.code);
        let suites = suites.chain(others(&OTHER_SUITES));
        let suites = codes(suites.chain([RENEGOTIATION_INFO]));
        let groups = PROVIDER.kx_groups.iter().map(|it| u16::from(it.name()));
        let groups = groups.chain(others(&OTHER_GROUPS));
        let schemes = LENIENT_ALGORITHMS.mapping.iter().map(|it| u16::from(it.0));
        let schemes = schemes
            .chain([RSA_SHA1, ECDSA_SHA1])
            .chain(others(&OTHER_SCHEMES));

        let mut extensions = Vec::new();
        let mut extend = |kind: u16, content: &[u8]| {
            extensions.extend(kind.to_be_bytes());
            extensions.extend(vector(2, content));
        };
        if let ServerName::DnsName(name) = name {
            let name = vector(2, name.as_ref().trim_end_matches('.').as_bytes());
            extend(SERVER_NAME, &vector(2, &[&[0], &name[..]].concat()));
        }
        extend(SUPPORTED_GROUPS, &codes(groups));
        // The client takes only uncompressed points.
        extend(POINT_FORMATS, &vector(1, &[0]));
        if self.version == TLS_1_2 {
            extend(SIGNATURE_ALGORITHMS, &codes(schemes));
        }
        let (no_session, no_compression) = (vector(1, &[]), vector(1, &[0]));
        let version = self.version.to_be_bytes();
        [
            &version[..],
            random,
            &no_session,
            &suites,
            &no_compression,
            &vector(2, &extensions),
        ]
        .concat()
    }
}
