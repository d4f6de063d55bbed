//! Plans and prompts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Call, CallKey, Reply};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CvsPlan {}

impl CvsPlan {
    /// The calls that the replies so far determine.
    pub fn calls<'a>(&self, _responder: &str, _reply: &dyn Fn(&CallKey) -> Option<&'a Reply>) -> Vec<Call> {
        Vec::new()
    }

    /// Refuses a plan from a file that scoring could not rely on.
    pub fn check(&self) -> Result<(), String> {
        Ok(())
    }
}
