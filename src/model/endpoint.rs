//! Where a model is served, and the settings that change its replies.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// Holds no key, so that it can be stored and exported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Endpoint {
    pub url: BaseUrl,
    pub model: String,
    pub max_tokens: u32,
    /// Left to the server when absent; reasoning models reject any value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
}

impl Endpoint {
    /// Reasoning tokens count against the cap, so a small one yields empty replies.
    pub const DEFAULT_MAX_TOKENS: u32 = 4096;

    /// Equal for two endpoints exactly when they would be sent the same request.
    pub fn identity(&self) -> String {
        format!("chat\n{}\n{}\n{}\n{:?}", self.url.as_str(), self.model, self.max_tokens, self.temperature)
    }
}

/// An API's root, such as `http://localhost:8080/v1`. It never holds a password or a query.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct BaseUrl(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    #[error("The address must start with http:// or https://, like http://localhost:8080/v1.")]
    NotHttp,
    #[error(
        "Leave passwords and ?parameters out of the address, which is stored with the run. A key goes in the key field."
    )]
    HoldsSecret,
}

impl BaseUrl {
    /// Accepts the root, the root without `/v1`, or the whole address of the chat route.
    pub fn parse(text: &str) -> Result<Self, UrlError> {
        let url = Url::parse(text.trim()).map_err(|_| UrlError::NotHttp)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(UrlError::NotHttp);
        }
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(UrlError::HoldsSecret);
        }
        let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        Ok(Self(format!("{}{}", url.origin().ascii_serialization(), if path.is_empty() { "/v1" } else { path })))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The host and any port.
    pub fn host(&self) -> &str {
        self.0.split('/').nth(2).unwrap_or_default()
    }

    /// True when requests stay on this computer.
    pub fn is_local(&self) -> bool {
        Url::parse(&self.0).is_ok_and(|url| match url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        })
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = UrlError;

    fn try_from(text: String) -> Result<Self, UrlError> {
        Self::parse(&text)
    }
}
