//! Who an IP address is registered to, by RDAP (RFC 9082 and RFC 9083).

use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use hyper::StatusCode;
use net_model::Values;
use net_text::{Text, catalogue};
use tokio::time::timeout;
use url::Url;

use super::get::{self, Keep, Page, Response};
use super::{MAX_REDIRECTS, host_and_port, parse_url};
use crate::fault::Fault;
use crate::transport::Peer;
use crate::{Prober, TargetError, TargetPolicy};

/// The time limit for all requests together.
const TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_FIELD_CHARACTERS: usize = 255;

/// The URL that `ip/ADDRESS` is put after.
#[derive(Clone, Debug)]
pub struct RdapServer(Url);

/// The network that holds an address. What the registry leaves out is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Registration {
    pub ip_version: String,
    pub kind: String,
    pub handle: String,
    pub name: String,
    pub country: String,
    pub whois_server: String,
}

impl FromStr for RdapServer {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<RdapServer, Self::Err> {
        let url = parse_url(text).map(RdapServer);
        url.map_err(|_| "give a URL with no user or password, such as \"https://rdap.org\"")
    }
}

impl Prober {
    /// Each server on the way must pass the target policy, and `restriction` too.
    pub async fn registration(
        &self,
        RdapServer(base): &RdapServer,
        address: IpAddr,
        restriction: Option<&TargetPolicy>,
    ) -> Result<Registration, Text> {
        let mut url = base.clone();
        url.set_path(&format!(
            "{}/ip/{address}",
            base.path().trim_end_matches('/')
        ));
        let page = match timeout(TIME_LIMIT, self.follow(url, restriction)).await {
            Ok(Ok(page)) => page,
            Ok(Err(Fault::Target(cause) | Fault::Monitor(cause))) => return Err(cause),
            Err(_) => return Err(catalogue::rdap_silent(TIME_LIMIT.as_secs())),
        };
        if page.status != StatusCode::OK {
            return Err(catalogue::rdap_status(page.status));
        }
        let network: serde_json::Map<_, _> =
            serde_json::from_slice(&page.body).map_err(|_| catalogue::not_rdap())?;
        let field = |name: &str| {
            let text = network.get(name).and_then(|value| value.as_str());
            format!("{:.MAX_FIELD_CHARACTERS$}", text.unwrap_or_default())
        };
        Ok(Registration {
            ip_version: field("ipVersion"),
            kind: field("type"),
            handle: field("handle"),
            name: field("name"),
            country: field("country"),
            whois_server: field("port43"),
        })
    }

    /// A server redirects to the registry that has the address (RFC 7480, section 5.2).
    async fn follow(
        &self,
        mut url: Url,
        restriction: Option<&TargetPolicy>,
    ) -> Result<Page, Fault> {
        let no_earlier_result = Values::default();
        for _ in 0..=MAX_REDIRECTS {
            let (host, port) = host_and_port(&url)
                .ok_or_else(|| Fault::Target(catalogue::rdap_redirect_not_http()))?;
            let target = self.target(&host).await?;
            if let Some(policy) = restriction {
                policy.permit(target.address()).map_err(TargetError::from)?;
            }
            let tls = match url.scheme() {
                "https" => Some((self.tls.verifying().await?, host.as_str())),
                _ => None,
            };
            let exchange = || get::get(Peer::new(target, port), tls, &url, Keep::Body);
            match self.sockets.run(&no_earlier_result, exchange).await? {
                Response::Page(page) => return Ok(page),
                Response::Redirect(redirect) => {
                    let next = url.join(&redirect.location);
                    url = next.map_err(|_| Fault::Target(catalogue::rdap_redirect_malformed()))?;
                }
            }
            if tls.is_some() && url.scheme() != "https" {
                return Err(Fault::Target(catalogue::rdap_redirect_insecure()));
            }
        }
        Err(Fault::Target(catalogue::rdap_redirect_loop()))
    }
}
