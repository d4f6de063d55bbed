//! The fields that choose a model: an address, an id and perhaps a key.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::app::{App, use_app};
use super::widgets::{checkbox, number_field};
use crate::browser::{fresh_id, http};
use crate::model::{BaseUrl, Endpoint};
use crate::settings::{Connection, Settings};
use crate::text::counted;

const USUAL_ADDRESSES: [(&str, &str); 6] = [
    ("http://localhost:8080/v1", "llama-server"),
    ("http://localhost:8000/v1", "vLLM"),
    ("http://localhost:1234/v1", "LM Studio"),
    ("http://localhost:11434/v1", "Ollama"),
    ("https://api.openai.com/v1", "OpenAI"),
    ("https://openrouter.ai/api/v1", "OpenRouter"),
];

/// What is typed into the fields. It starts as the endpoint that was last used.
#[derive(Clone, Copy)]
pub struct EndpointDraft {
    app: App,
    address: RwSignal<String>,
    pub model: RwSignal<String>,
    pub temperature: RwSignal<String>,
    max_tokens: RwSignal<Option<u64>>,
    at_once: RwSignal<Option<u64>>,
    /// The remote address that the user agreed to send to.
    agreed: RwSignal<Option<BaseUrl>>,
}

impl EndpointDraft {
    pub fn new(app: App) -> Self {
        let last = app.library.with_untracked(Settings::of).endpoints.into_iter().next();
        let endpoint = last.as_ref().map(|last| &last.endpoint);
        Self {
            app,
            address: RwSignal::new(endpoint.map(|endpoint| endpoint.url.as_str().to_owned()).unwrap_or_default()),
            model: RwSignal::new(endpoint.map(|endpoint| endpoint.model.clone()).unwrap_or_default()),
            temperature: RwSignal::new(
                endpoint.and_then(|endpoint| endpoint.temperature).map(|value| value.to_string()).unwrap_or_default(),
            ),
            max_tokens: RwSignal::new(endpoint.map(|endpoint| endpoint.max_tokens.into())),
            at_once: RwSignal::new(last.as_ref().map(|last| last.at_once as u64)),
            agreed: RwSignal::new(None),
        }
    }

    fn url(self) -> Result<BaseUrl, String> {
        BaseUrl::parse(&self.address.get()).map_err(|error| error.to_string())
    }

    /// The key is held under its address, so another address never gets it.
    fn key(self) -> String {
        self.url().ok().and_then(|url| self.app.keys.with(|keys| keys.get(&url).cloned())).unwrap_or_default()
    }

    /// The endpoint as it stands, or what is wrong with it. Tracks the fields.
    pub fn endpoint(self) -> Result<Endpoint, String> {
        let (url, model) = (self.url()?, self.model.get().trim().to_owned());
        if model.is_empty() {
            return Err("Give the model's id, or list the server's models.".to_owned());
        }
        let temperature = match self.temperature.get().trim().replace(',', ".") {
            text if text.is_empty() => None,
            text => Some(
                text.parse()
                    .ok()
                    .filter(|value| (0.0..=2.0).contains(value))
                    .ok_or("The temperature must be from 0 to 2, or empty.")?,
            ),
        };
        Ok(Endpoint {
            url,
            model,
            max_tokens: self.max_tokens.get().map_or(Endpoint::DEFAULT_MAX_TOKENS, |tokens| tokens as u32),
            temperature,
        })
    }

    /// Checks the fields and the user's consent, and remembers the endpoint so that runs may call it.
    pub fn confirm(self) -> Result<Endpoint, String> {
        let endpoint = self.endpoint()?;
        http::check_key(&self.key())?;
        if !endpoint.url.is_local() && self.agreed.get().as_ref() != Some(&endpoint.url) {
            return Err(format!("Tick the box to agree to sending data to {}.", endpoint.url.host()));
        }
        let usual = Connection::new(endpoint.clone());
        let at_once = self.at_once.get().map_or(usual.at_once, |calls| calls as usize);
        let connection = Connection { at_once, uses_key: !self.key().is_empty(), ..usual };
        self.app.change(|library| Settings::remember(library, connection));
        Ok(endpoint)
    }
}

/// `sends` names what leaves the page, such as "frames and questions".
#[component]
pub fn EndpointFields(draft: EndpointDraft, sends: &'static str) -> impl IntoView {
    let app = use_app();
    let (models, listing) = (RwSignal::new(Vec::<String>::new()), RwSignal::new(String::new()));
    let list_models = move |_| {
        let (url, key) = (draft.url(), draft.key());
        listing.set("Asking the server…".to_owned());
        spawn_local(async move {
            let found = async { http::list_models(&url?, &key).await.map_err(|fault| fault.message) }.await;
            listing.try_set(
                found
                    .as_ref()
                    .map_or_else(Clone::clone, |ids| format!("The server lists {}.", counted(ids.len(), "model"))),
            );
            if let Ok(ids) = found {
                draft
                    .model
                    .try_update(|model| *model = ids.first().filter(|_| model.is_empty()).unwrap_or(model).clone());
                models.try_set(ids);
            }
        });
    };
    let url = Memo::new(move |_| draft.url().ok());
    let consent = move || {
        url.get().filter(|url| !url.is_local()).map(|url| {
            let label = format!("I agree to send {sends} to {}", url.host());
            checkbox(
                label,
                Signal::derive(move || draft.agreed.get().is_some_and(|agreed| Some(agreed) == draft.url().ok())),
                move |agrees| draft.agreed.set(agrees.then(|| url.clone())),
            )
        })
    };
    let (addresses, ids) = (fresh_id(), fresh_id());
    view! {
        <div class="stack">
            <label class="field">
                <span>"Address of an OpenAI-compatible server"</span>
                <input inputmode="url" spellcheck="false" autocapitalize="off" placeholder="http://localhost:8080/v1" list=addresses.clone() bind:value=draft.address />
            </label>
            <datalist id=addresses.clone()>{USUAL_ADDRESSES.map(|(address, name)| view! { <option value=address>{name}</option> }).into_iter().collect_view()}</datalist>
            <KeyField url=url app=app />
            <div class="row nowrap end">
                <label class="field grow">
                    <span>"Model"</span>
                    <input spellcheck="false" autocapitalize="off" list=ids.clone() bind:value=draft.model />
                </label>
                <button type="button" on:click=list_models>"List models"</button>
            </div>
            <datalist id=ids.clone()>{move || models.get().into_iter().map(|id| view! { <option value=id></option> }).collect_view()}</datalist>
            <p class="soft small" role="status" hidden=move || listing.with(String::is_empty)>{listing}</p>
            <details>
                <summary>"More settings"</summary>
                <div class="row">
                    {number_field("Calls at once", "4", 1..=64, draft.at_once)}
                    {number_field("Token cap", "4096", 1..=1_000_000, draft.max_tokens)}
                    <label class="field narrow"><span>"Temperature"</span><input inputmode="decimal" placeholder="Server's own" bind:value=draft.temperature /></label>
                </div>
            </details>
            {consent}
        </div>
    }
}

/// The key for one address.
#[component]
pub fn KeyField(#[prop(into)] url: Signal<Option<BaseUrl>>, app: App) -> impl IntoView {
    let key = move || url.get().and_then(|url| app.keys.with(|keys| keys.get(&url).cloned())).unwrap_or_default();
    let set = move |event: web_sys::Event| {
        if let Some(url) = url.get() {
            app.keys.update(|keys| _ = keys.insert(url, event_target_value(&event).trim().to_owned()));
        }
    };
    view! {
        <label class="field">
            <span>"API key " <small>"if the server needs one; forgotten when the tab closes or reloads"</small></span>
            <input type="password" autocomplete="off" disabled=move || url.with(Option::is_none) prop:value=key on:input=set />
        </label>
    }
}
