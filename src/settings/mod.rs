//! What the page remembers about its user's choices. It never holds a key.

pub mod keys;

use serde::{Deserialize, Serialize};

use crate::format::{self, Format};
use crate::library::Library;
use crate::model::{BaseUrl, Endpoint};

/// Version 2 adds an endpoint's `options`.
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

#[derive(Serialize, Deserialize)]
struct SettingsFile {
    format: String,
    version: u32,
    settings: Settings,
}

impl Settings {
    /// Empty when the stored settings cannot be read; `read` says why.
    pub fn of(library: &Library) -> Self {
        Self::read(library).unwrap_or_default()
    }

    pub fn read(library: &Library) -> Result<Self, String> {
        let Some(text) = library.documents.get(DOCUMENT) else { return Ok(Self::default()) };
        let file = FORMAT
            .read::<SettingsFile>(text)
            .map_err(|error| format!("The saved connections cannot be read, and are left as they are: {error}."))?;
        Ok(file.settings)
    }

    pub fn connection(&self, url: &BaseUrl) -> Option<&Connection> {
        self.endpoints.iter().find(|known| known.endpoint.url == *url)
    }

    /// Puts the connection first, in place of any to the same model.
    pub fn remember(library: &mut Library, connection: Connection) {
        Self::change(library, |endpoints| {
            endpoints.retain(|known| !known.is_to(&connection.endpoint));
            endpoints.insert(0, connection);
        });
    }

    pub fn forget(library: &mut Library, endpoint: &Endpoint) {
        Self::change(library, |endpoints| endpoints.retain(|known| !known.is_to(endpoint)));
    }

    /// Removes the stored settings, readable or not.
    pub fn forget_all(library: &mut Library) {
        library.documents.remove(DOCUMENT);
    }

    /// Settings that cannot be read may be a newer Trocar's, and are never overwritten.
    fn change(library: &mut Library, edit: impl FnOnce(&mut Vec<Connection>)) {
        let Ok(mut settings) = Self::read(library) else { return };
        edit(&mut settings.endpoints);
        let file = SettingsFile { format: FORMAT.name.to_owned(), version: FORMAT.version, settings };
        library.documents.insert(DOCUMENT.to_owned(), format::to_json(&file).into());
    }
}
