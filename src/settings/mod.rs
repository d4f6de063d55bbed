//! What the page remembers about its user's choices. It never holds a key.

pub mod keys;
pub mod limits;

use serde::{Deserialize, Serialize};

use crate::format::Format;
use crate::library::Library;
use crate::model::{BaseUrl, Endpoint};

/// Version 2 adds an endpoint's `options`, and `text_only`.
pub const FORMAT: Format = Format { name: "trocar-settings", version: 2 };
const DOCUMENT: &str = "settings/page";
const DEFAULT_AT_ONCE: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The endpoints that the user has called, latest first. No file or link adds to them, so a run that
    /// came from someone else cannot send frames to an address of its own.
    #[serde(default)]
    pub endpoints: Vec<Connection>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub endpoint: Endpoint,
    /// How many calls may be in flight.
    pub at_once: usize,
    /// Whether the user gave it a key, and so must be asked for one after a reload.
    pub uses_key: bool,
}

impl Connection {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, at_once: DEFAULT_AT_ONCE, uses_key: false }
    }

    /// True for the same model through the same API, whatever the settings.
    fn is_to(&self, other: &Endpoint) -> bool {
        let own = &self.endpoint;
        (&own.url, &own.model, own.provider().api()) == (&other.url, &other.model, other.provider().api())
    }
}

#[derive(Default, Serialize, Deserialize)]
struct SettingsFile {
    settings: Settings,
    /// Remote addresses that the user agreed to send text to, as a judge, and was never asked about frames for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    text_only: Vec<BaseUrl>,
}

impl SettingsFile {
    fn of(library: &Library) -> Result<Self, String> {
        let stored = library.documents.get(DOCUMENT).map_or_else(|| Ok(Self::default()), |text| FORMAT.read(text));
        stored.map_err(|error| format!("The saved connections cannot be read, and are left as they are: {error}."))
    }

    /// Settings that cannot be read may be a newer Trocar's, and are never overwritten.
    fn change(library: &mut Library, edit: impl FnOnce(&mut Self)) {
        let Ok(mut file) = Self::of(library) else { return };
        edit(&mut file);
        file.text_only.retain(|url| file.settings.connection(url).is_some());
        library.put_document(DOCUMENT, FORMAT, &file);
    }

    /// Puts the connection first, in place of any to the same model.
    fn put(&mut self, connection: Connection) {
        self.settings.endpoints.retain(|known| !known.is_to(&connection.endpoint));
        self.settings.endpoints.insert(0, connection);
    }
}

impl Settings {
    /// Empty when the stored settings cannot be read; `read` says why.
    pub fn of(library: &Library) -> Self {
        Self::read(library).unwrap_or_default()
    }

    pub fn read(library: &Library) -> Result<Self, String> {
        SettingsFile::of(library).map(|file| file.settings)
    }

    pub fn connection(&self, url: &BaseUrl) -> Option<&Connection> {
        self.endpoints.iter().find(|known| known.endpoint.url == *url)
    }

    /// The latest connection to an address, if the user has agreed to send it text, and frames too if they are to go.
    pub fn agreed(library: &Library, url: &BaseUrl, sends_frames: bool) -> Option<Connection> {
        let file = SettingsFile::of(library).ok()?;
        file.settings.connection(url).filter(|_| !(sends_frames && file.text_only.contains(url))).cloned()
    }

    /// Saves a connection that may be sent frames.
    pub fn remember(library: &mut Library, connection: Connection) {
        SettingsFile::change(library, |file| {
            file.text_only.retain(|url| *url != connection.endpoint.url);
            file.put(connection);
        });
    }

    /// Saves a connection without agreeing to send it frames. An earlier agreement stands.
    pub fn remember_for_text(library: &mut Library, connection: Connection) {
        SettingsFile::change(library, |file| {
            let url = &connection.endpoint.url;
            file.text_only.extend((!url.is_local() && file.settings.connection(url).is_none()).then(|| url.clone()));
            file.put(connection);
        });
    }

    pub fn forget(library: &mut Library, endpoint: &Endpoint) {
        SettingsFile::change(library, |file| file.settings.endpoints.retain(|known| !known.is_to(endpoint)));
    }

    /// Removes the stored settings, readable or not.
    pub fn forget_all(library: &mut Library) {
        library.documents.remove(DOCUMENT);
    }
}
