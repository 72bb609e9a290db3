//! Where a provider is, and the key for it.

use anyhow::{Context, Result, ensure};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use url::Url;

use crate::http;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Provider {
    Ollama,
    Openai,
    Anthropic,
}

pub(super) struct Endpoint {
    pub(super) provider: Provider,
    /// What the provider's paths are added to.
    pub(super) base: Url,
    pub(super) headers: HeaderMap,
}

impl Provider {
    pub(crate) fn key_variable(self) -> &'static str {
        match self {
            Self::Ollama => "OLLAMA_API_KEY",
            Self::Openai => "OPENAI_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
        }
    }

    fn url_variable(self) -> &'static str {
        match self {
            Self::Ollama => "OLLAMA_HOST",
            Self::Openai => "OPENAI_BASE_URL",
            Self::Anthropic => "ANTHROPIC_BASE_URL",
        }
    }

    fn usual_url(self) -> &'static str {
        match self {
            Self::Ollama => "http://127.0.0.1:11434",
            Self::Openai => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com",
        }
    }
}

impl Endpoint {
    pub(super) fn find(
        provider: Provider,
        llm_url: Option<&str>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self> {
        let variable = |name| {
            let value = variable(name)?.trim().to_owned();
            (!value.is_empty()).then_some(value)
        };
        let (key_variable, url_variable) = (provider.key_variable(), provider.url_variable());
        let key = variable(key_variable);
        let (source, given) = match llm_url {
            Some(url) => ("--llm-url", Some(url.to_owned())),
            None => (url_variable, variable(url_variable)),
        };
        ensure!(
            provider == Provider::Ollama || given.is_some() || key.is_some(),
            "{key_variable} is not set; set it, or name a local server with --llm-url"
        );
        let base = base_url(provider, given.as_deref().unwrap_or(provider.usual_url()))
            .with_context(|| format!("{source} is not an http or https URL"))?;
        let secret = |text: &str| http::secret_header(text).context(key_variable);
        let mut headers = HeaderMap::new();
        if provider == Provider::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        match (provider, key) {
            (_, None) => None,
            (Provider::Anthropic, Some(key)) => headers.insert("x-api-key", secret(&key)?),
            (_, Some(key)) => headers.insert(AUTHORIZATION, secret(&format!("Bearer {key}"))?),
        };
        Ok(Self {
            provider,
            base,
            headers,
        })
    }

    pub(super) fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!(
            "{}/{path}",
            self.base.path().trim_end_matches('/')
        ));
        url
    }
}

/// People give a base with or without its version, or the whole URL of the chat route.
fn base_url(provider: Provider, text: &str) -> Option<Url> {
    let mut url = if text.contains("://") {
        http::parse_url(text).ok()?
    } else {
        // OLLAMA_HOST is often `0.0.0.0`, `host:port` or `:port`.
        let host = if text.starts_with(':') {
            "127.0.0.1"
        } else {
            ""
        };
        let mut url = Url::parse(&format!("http://{host}{text}")).ok()?;
        if provider == Provider::Ollama && url.port().is_none() && !text.ends_with(":80") {
            url.set_port(Some(11434)).ok()?;
        }
        url
    };
    let path = url.path().trim_end_matches('/').to_owned();
    let without = |suffixes: &[&str]| {
        let base = suffixes.iter().find_map(|suffix| path.strip_suffix(suffix));
        base.unwrap_or(&path)
    };
    url.set_path(match provider {
        Provider::Ollama => without(&["/api/chat", "/api", "/v1"]),
        Provider::Openai if path.is_empty() => "/v1",
        Provider::Openai => without(&["/chat/completions"]),
        Provider::Anthropic => without(&["/v1/messages", "/v1"]),
    });
    Some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chat_url(provider: Provider, given: &str) -> String {
        let endpoint = Endpoint::find(provider, Some(given), |_| None).unwrap();
        endpoint.url("chat").into()
    }

    #[test]
    fn every_usual_spelling_of_an_address_finds_the_same_route() {
        for given in [
            "127.0.0.1",
            ":11434",
            "127.0.0.1:11434",
            "http://127.0.0.1:11434/api/",
        ] {
            assert_eq!(
                chat_url(Provider::Ollama, given),
                "http://127.0.0.1:11434/chat"
            );
        }
        for given in [
            "http://[::1]:8080",
            "[::1]:8080/v1/",
            "http://[::1]:8080/v1/chat/completions",
        ] {
            assert_eq!(
                chat_url(Provider::Openai, given),
                "http://[::1]:8080/v1/chat"
            );
        }
        assert_eq!(
            chat_url(Provider::Anthropic, "https://localhost/llm/v1"),
            "https://localhost/llm/chat"
        );
    }

    #[test]
    fn a_hosted_provider_is_not_contacted_without_its_key() {
        let error = Endpoint::find(Provider::Openai, None, |_| None)
            .err()
            .unwrap();
        assert!(error.to_string().starts_with("OPENAI_API_KEY is not set"));
    }
}
