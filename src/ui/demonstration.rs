//! The phantom and the built-in baselines: results with no key and no download.

use std::sync::Arc;

use leptos::prelude::*;

use super::app::App;
use super::route::Route;
use super::task::Task;
use crate::browser::{baselines, phantom};
use crate::bundle::{Bundle, set};
use crate::generate::phantom::ID;
use crate::protocol::paired::Condition;
use crate::protocol::subset::Subset;

impl App {
    /// The phantom benchmark, painted now if it is not in the library.
    pub async fn phantom(self, task: &Task) -> Result<Arc<Bundle>, String> {
        let stored = || self.library.with_untracked(|library| library.bundle(ID).cloned());
        if stored().is_none() {
            self.send_errand(&phantom::Make, task).await?;
            self.catch_up().await;
        }
        stored().ok_or_else(|| "The phantom could not be stored.".to_owned())
    }

    /// The phantom, its baselines, and their results.
    pub fn demonstrate(self) {
        self.work("Running the baselines on the phantom", async move |task| {
            let bundle = self.phantom(task).await?;
            self.run_baselines(&bundle, &Subset::whole(set::TEST), &Condition::USUAL, task).await
        });
    }

    /// Runs each baseline that the bundle can train, and shows them side by side.
    pub async fn run_baselines(
        self,
        bundle: &Bundle,
        subset: &Subset,
        conditions: &[Condition],
        task: &Task,
    ) -> Result<(), String> {
        let errand =
            baselines::RunAll { bundle: bundle.id.clone(), subset: subset.clone(), conditions: conditions.to_vec() };
        let (ids, _) = self.send_errand(&errand, task).await?;
        self.catch_up().await;
        self.go(Route::to("results").with_list("runs", &ids));
        Ok(())
    }
}
