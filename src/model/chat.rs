//! The short way to call a server that speaks Chat Completions. `wire` speaks every API.

use std::rc::Rc;

use base64::Engine;

use super::wire::complaint::Complaint;
use super::wire::{self, Said, Stop, completions, listing};
use super::{Api, BaseUrl, Ending, Endpoint, Fault, Incoming, Reply, Request};

/// A JPEG as a `data:` address, shared by every request that shows it.
pub type DataUrl = Rc<str>;

pub fn data_url(jpeg: &[u8]) -> DataUrl {
    format!("data:image/jpeg;base64,{}", base64::engine::general_purpose::STANDARD.encode(jpeg)).into()
}

pub fn completions_url(base: &BaseUrl) -> String {
    format!("{}/chat/completions", base.as_str())
}

pub fn models_url(base: &BaseUrl) -> String {
    format!("{}/models", base.as_str())
}

pub fn body(endpoint: &Endpoint, request: &Request<DataUrl>) -> String {
    completions::draft(endpoint, request, false).body.to_string()
}

/// Reads a response, with its text as it came. `retry_after` is that header, where the browser shows it.
pub fn read(status: u16, retry_after: Option<&str>, body: &str) -> Result<Reply, Fault> {
    let header = |name: &str| retry_after.filter(|_| name == "retry-after").map(str::to_owned);
    let Said { text, stop, usage, .. } = wire::said(Api::Chat, &Incoming::new(status, body).with_headers(header))?;
    let ending = match stop {
        Stop::Finished | Stop::Broken(_) => Ending::Finished,
        Stop::CutShort => Ending::CutShort,
        Stop::Refused | Stop::Blocked(_) => Ending::Refused,
    };
    Ok(Reply { text, ending, usage })
}

/// The ids in a response to `models_url`.
pub fn read_models(status: u16, body: &str) -> Result<Vec<String>, Fault> {
    if let Some(complaint) = Complaint::of(&Incoming::new(status, body)) {
        return Err(complaint.fault());
    }
    let listed = listing::read_models(&serde_json::from_str(body).unwrap_or_default())?;
    let mut ids: Vec<String> = listed.into_iter().map(|model| model.id).collect();
    ids.sort();
    Ok(ids)
}

/// Removes a key that a server echoed, before the text is shown or stored.
pub fn redact(body: &str, key: &str) -> String {
    // Local servers take placeholders such as `none`, which are no secret and are also answers.
    const SHORTEST_SECRET: usize = 12;
    if key.len() < SHORTEST_SECRET {
        body.to_owned()
    } else {
        body.replace(key, "[key]").replace(&key.replace('/', "\\/"), "[key]")
    }
}
