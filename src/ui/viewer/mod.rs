//! The frame viewer: a zoomable image with its marks, overlays and labels.

mod chips;
mod input;
mod stage;

use std::rc::Rc;

use leptos::html::{Div, Ul};
use leptos::prelude::*;

use self::input::{Command, Input};
use self::stage::{Parts, Stage};
use crate::bundle::Point;
use crate::render::Scene;

/// Shows `scene`, or the bare ground while there is none.
#[component]
pub fn Viewer(
    #[prop(into)] scene: Signal<Option<Scene>>,
    /// What the image shows, for screen readers.
    #[prop(into)]
    label: Signal<String>,
    /// Called with the image pixel that was clicked, tapped or chosen with the keyboard's crosshair.
    #[prop(optional, into)]
    on_tap: Option<Callback<Point>>,
) -> impl IntoView {
    let [root, surface, crosshair, tools] = [(); 4].map(|()| NodeRef::<Div>::new());
    let chips = NodeRef::<Ul>::new();
    // The only strong reference: disposing of the component releases every listener and the GPU.
    let input = StoredValue::new_local(None::<Rc<Input>>);
    let has_mark = RwSignal::new(false);

    Effect::new(move || {
        let parts = || {
            Some(Parts {
                root: root.try_get()??.into(),
                surface: surface.try_get()??.into(),
                chips: chips.try_get()??.into(),
                crosshair: crosshair.try_get()??.into(),
                tools: tools.try_get()??.into(),
            })
        };
        let (Some(parts), Some(scene)) = (parts(), scene.try_get()) else { return };
        has_mark.try_set(scene.as_ref().is_some_and(|scene| !scene.marks.is_empty()));
        input.try_update_value(|input| input.get_or_insert_with(|| Input::new(Stage::new(parts), on_tap)).show(scene));
    });

    let tool = move |name: &'static str, command: Command, icon: &'static str| {
        let run = move |_| {
            if let Some(input) = input.try_get_value().flatten() {
                input.run(command);
            }
        };
        let is_hidden = move || command == Command::FrameMarks && has_mark.try_get() != Some(true);
        view! {
            <button type="button" aria-label=name title=name hidden=is_hidden on:click=run>
                <svg viewBox="0 0 20 20" aria-hidden="true">
                    <path d=icon />
                </svg>
            </button>
        }
    };
    let (role, keys) = match on_tap {
        Some(_) => ("application", "Arrow keys move the crosshair and Enter chooses. Plus and minus zoom; 0 fits."),
        None => ("img", "Plus and minus zoom, arrow keys pan and 0 fits."),
    };

    view! {
        <div class="viewer" data-ready="false" node_ref=root>
            <div
                class="viewer-surface"
                tabindex="0"
                role=role
                aria-label=move || label.try_get()
                aria-description=keys
                node_ref=surface
            ></div>
            <ul class="viewer-chips" node_ref=chips></ul>
            <div class="viewer-crosshair" hidden node_ref=crosshair></div>
            <div class="viewer-tools" role="group" aria-label="Zoom" node_ref=tools>
                {tool("Zoom to cue", Command::FrameMarks, "M10 2v4M10 14v4M2 10h4M14 10h4M10 4.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 1 0 0-11")}
                {tool("Zoom in", Command::ZoomIn, "M4.5 10h11M10 4.5v11")}
                {tool("Zoom out", Command::ZoomOut, "M4.5 10h11")}
                {tool("Fit", Command::Fit, "M3.5 7.5v-4h4M12.5 3.5h4v4M16.5 12.5v4h-4M7.5 16.5h-4v-4")}
                {tool("Actual size", Command::ActualSize, "M3 7l2.5-2v10M13.5 7l2.5-2v10M10 8v.2M10 12.5v.2")}
            </div>
        </div>
    }
}
