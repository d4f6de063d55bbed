//! What the page remembers about its user's choices. It never holds a key.

use serde::{Deserialize, Serialize};

use crate::format::{self, Format};
use crate::library::Library;
use crate::model::{BaseUrl, Endpoint};

pub const FORMAT: Format = Format { name: "trocar-settings", version: 1 };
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
}

#[derive(Serialize, Deserialize)]
struct SettingsFile {
    format: String,
    version: u32,
    settings: Settings,
}

impl Settings {
    pub fn of(library: &Library) -> Self {
        let stored = library.documents.get(DOCUMENT).and_then(|text| FORMAT.read::<SettingsFile>(text).ok());
        stored.map(|file| file.settings).unwrap_or_default()
    }

    pub fn connection(&self, url: &BaseUrl) -> Option<&Connection> {
        self.endpoints.iter().find(|known| known.endpoint.url == *url)
    }

    pub fn remember(library: &mut Library, connection: Connection) {
        let mut settings = Self::of(library);
        let is_same =
            |known: &Endpoint| (&known.url, &known.model) == (&connection.endpoint.url, &connection.endpoint.model);
        settings.endpoints.retain(|known| !is_same(&known.endpoint));
        settings.endpoints.insert(0, connection);
        let file = SettingsFile { format: FORMAT.name.to_owned(), version: FORMAT.version, settings };
        library.documents.insert(DOCUMENT.to_owned(), format::to_json(&file).into());
    }
}
