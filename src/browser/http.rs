//! The page's only way to the network.

use futures::future::{Either, select};
use gloo::net::http::{Request, RequestBuilder, Response};
use gloo::timers::future::TimeoutFuture;
use web_sys::{AbortController, ReferrerPolicy, RequestCredentials, RequestRedirect};

use crate::model::{BaseUrl, Endpoint, Fault, FaultKind, Reply, chat};

/// A model on a CPU can take minutes over one frame, and may queue calls.
const CALL_TIMEOUT_MS: u32 = 600_000;
const LIST_TIMEOUT_MS: u32 = 20_000;

/// Stops its request when it is dropped, so that dropping a future cancels the call.
pub(super) struct Abort(Option<AbortController>);

impl Drop for Abort {
    fn drop(&mut self) {
        self.0.iter().for_each(AbortController::abort);
    }
}

pub(super) fn prepared(builder: RequestBuilder) -> (RequestBuilder, Abort) {
    let abort = Abort(AbortController::new().ok());
    let builder = builder
        .referrer_policy(ReferrerPolicy::NoReferrer)
        .abort_signal(abort.0.as_ref().map(AbortController::signal).as_ref());
    (builder, abort)
}

/// Downloads a file that the user asked for.
pub async fn download(url: &str) -> Result<Vec<u8>, String> {
    let (builder, _abort) = prepared(Request::get(url));
    let unreachable =
        |_| "it could not be reached. Check the network and try again; finished files are kept.".to_owned();
    let response = builder.send().await.map_err(unreachable)?;
    if !response.ok() {
        return Err(format!("the server answered HTTP {}.", response.status()));
    }
    response.binary().await.map_err(unreachable)
}

/// Keys are printable ASCII. Anything else is a slip in pasting, and no browser would send it.
pub fn check_key(key: &str) -> Result<(), String> {
    let is_plain = key.bytes().all(|byte| byte.is_ascii_graphic());
    is_plain.then_some(()).ok_or_else(|| "The key holds a space or a special character. Paste it again.".to_owned())
}

async fn exchange(
    builder: RequestBuilder,
    base: &BaseUrl,
    key: &str,
    body: Option<String>,
    timeout_ms: u32,
) -> Result<(Response, String), Fault> {
    check_key(key).map_err(|message| Fault::new(FaultKind::Fatal, message))?;
    // A redirect could carry the key and the frame to a host that the user did not choose.
    let (mut builder, _abort) =
        prepared(builder.redirect(RequestRedirect::Error).credentials(RequestCredentials::Omit));
    if !key.is_empty() {
        builder = builder.header("authorization", &format!("Bearer {key}"));
    }
    let exchange = async {
        let request = match body {
            Some(body) => builder.header("content-type", "application/json").body(body)?,
            None => builder.build()?,
        };
        let response = request.send().await?;
        response.text().await.map(|text| (response, chat::redact(&text, key)))
    };
    match select(std::pin::pin!(exchange), TimeoutFuture::new(timeout_ms)).await {
        Either::Left((Ok(answered), _)) => Ok(answered),
        Either::Left((Err(_), _)) => Err(Fault::new(FaultKind::Unreachable, unreachable(base))),
        Either::Right(_) => Err(Fault::new(
            FaultKind::Passing,
            format!("{} gave no answer in {} seconds.", base.host(), timeout_ms / 1000),
        )),
    }
}

/// A browser reports all of these alike.
fn unreachable(base: &BaseUrl) -> String {
    let origin = gloo::utils::window().location().origin().unwrap_or_default();
    format!(
        "{} could not be reached. Check that the server is running, that the address and key are right, \
         and that it allows cross-origin (CORS) requests from {origin}.",
        base.host()
    )
}

pub async fn complete(endpoint: &Endpoint, key: &str, body: String) -> Result<Reply, Fault> {
    let (response, text) =
        exchange(Request::post(&chat::completions_url(&endpoint.url)), &endpoint.url, key, Some(body), CALL_TIMEOUT_MS)
            .await?;
    chat::read(response.status(), response.headers().get("retry-after").as_deref(), &text)
}

pub async fn list_models(base: &BaseUrl, key: &str) -> Result<Vec<String>, Fault> {
    let (response, text) = exchange(Request::get(&chat::models_url(base)), base, key, None, LIST_TIMEOUT_MS).await?;
    chat::read_models(response.status(), &text)
}
