//! OpenAI's Chat Completions, which most model servers also speak.

use std::rc::Rc;

use base64::Engine;
use serde_json::{Value, json};

use super::{BaseUrl, Content, Ending, Endpoint, Fault, FaultKind, Reply, Request, Usage};
use crate::text::clipped;

const MESSAGE_LIMIT: usize = 400;
const OUT_OF_CREDIT: [&str; 5] = ["insufficient_quota", "credit_balance", "billing", "spend_limit", "usage_limit"];
const BLOCKED: [&str; 3] = ["content_policy", "content_filter", "invalid_prompt"];
/// Servers' words for a reply that ran out of tokens.
const OUT_OF_TOKENS: [&str; 3] = ["length", "model_length", "max_tokens"];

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
    let content: Vec<Value> = request
        .content
        .iter()
        .map(|content| match content {
            Content::Text(text) => json!({"type": "text", "text": text}),
            Content::Image(url) => json!({"type": "image_url", "image_url": {"url": &**url}}),
        })
        .collect();
    // Servers of text-only models, which judges often are, accept a string and not always a list.
    let content = if request.last_image().is_some() { Value::from(content) } else { Value::from(request.text()) };
    let system = request.system.iter().map(|text| json!({"role": "system", "content": text}));
    let messages: Vec<Value> = system.chain([json!({"role": "user", "content": content})]).collect();

    let mut body = json!({"model": endpoint.model, "messages": messages, "stream": false});
    // OpenAI's reasoning models reject `max_tokens`, and several local servers read nothing else.
    if endpoint.url.host() == "api.openai.com" {
        body["max_completion_tokens"] = endpoint.max_tokens.into();
        body["store"] = false.into();
    } else {
        body["max_tokens"] = endpoint.max_tokens.into();
    }
    if let Some(temperature) = endpoint.temperature {
        body["temperature"] = temperature.into();
    }
    body.to_string()
}

/// Reads a response. `retry_after` is that header, where the browser shows it.
pub fn read(status: u16, retry_after: Option<&str>, body: &str) -> Result<Reply, Fault> {
    let parsed: Value = serde_json::from_str(body).unwrap_or_default();
    let choice = &parsed["choices"][0];
    let error = if parsed["error"].is_null() { &choice["error"] } else { &parsed["error"] };
    if !(200..300).contains(&status) {
        return read_error(status, retry_after, error, body);
    }
    if !error.is_null() {
        // Gateways report an upstream failure inside a 200, with its status as the code.
        let inner = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        return read_error(inner.unwrap_or(502), retry_after, error, body);
    }
    let message = &choice["message"];
    let reason = choice["finish_reason"].as_str().unwrap_or_default().to_lowercase();
    // A filter may append its cause to the reason, and leave no message at all.
    let is_filtered = reason.starts_with("content_filter");
    if !message.is_object() && !is_filtered {
        return Err(Fault::new(
            FaultKind::Rejected,
            format!("The server's answer is not a chat completion: {}", clipped(body.trim(), 120)),
        ));
    }

    let text = match &message["content"] {
        Value::Array(parts) => {
            let said = parts.iter().filter(|part| !matches!(part["type"].as_str(), Some("reasoning" | "thinking")));
            said.filter_map(|part| part["text"].as_str()).collect()
        }
        other => other.as_str().unwrap_or_default().to_owned(),
    };
    let (text, ending) = match message["refusal"].as_str().filter(|text| !text.is_empty()) {
        Some(refusal) => (refusal.to_owned(), Ending::Refused),
        None if is_filtered => (text, Ending::Refused),
        None if OUT_OF_TOKENS.contains(&reason.as_str()) => (text, Ending::CutShort),
        None if reason == "error" || reason == "abort" => {
            return Err(Fault::new(FaultKind::Passing, format!("The server stopped the reply ({reason}).")));
        }
        None => (text, Ending::Finished),
    };
    let tokens = |field: &str| parsed["usage"][field].as_u64();
    let usage = tokens("prompt_tokens")
        .map(|input_tokens| Usage { input_tokens, output_tokens: tokens("completion_tokens").unwrap_or(0) });
    Ok(Reply { text, ending, usage })
}

fn read_error(status: u16, retry_after: Option<&str>, error: &Value, body: &str) -> Result<Reply, Fault> {
    let said = clipped(error["message"].as_str().or(error.as_str()).unwrap_or(body).trim(), MESSAGE_LIMIT);
    let codes = format!("{} {}", error["code"], error["type"]);
    let mentions = |known: &[&str]| known.iter().any(|code| codes.contains(code));
    if mentions(&BLOCKED) {
        return Ok(Reply { text: said, ending: Ending::Refused, usage: None });
    }
    let (kind, meaning) = match status {
        _ if status == 402 || mentions(&OUT_OF_CREDIT) => (FaultKind::Fatal, "The account has no credit left"),
        401 | 403 => (FaultKind::Fatal, "The server did not accept the key"),
        404 | 405 => (FaultKind::Fatal, "The server does not know this address or model"),
        429 => {
            let seconds = retry_after.and_then(|text| text.trim().parse::<f64>().ok());
            (
                FaultKind::RateLimited(seconds.map(|seconds| (seconds * 1000.0) as u64)),
                "The server asked for fewer calls",
            )
        }
        408 | 409 | 500.. => (FaultKind::Passing, "The server had an error"),
        _ => (FaultKind::Rejected, "The server rejected the request"),
    };
    Err(Fault::new(kind, format!("{meaning} (HTTP {status}). {said}").trim().to_owned()))
}

/// The ids in a response to `models_url`.
pub fn read_models(status: u16, body: &str) -> Result<Vec<String>, Fault> {
    let parsed: Value = serde_json::from_str(body).unwrap_or_default();
    if !(200..300).contains(&status) {
        read_error(status, None, &parsed["error"], body)?;
    }
    let listed = parsed["data"]
        .as_array()
        .ok_or(Fault::new(FaultKind::Rejected, "The server sent no list of models. Type the model's id."))?;
    let mut ids: Vec<String> = listed.iter().filter_map(|model| model["id"].as_str().map(str::to_owned)).collect();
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
