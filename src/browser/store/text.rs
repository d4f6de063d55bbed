//! Moves long JSON texts into and out of JavaScript's strings.

use std::fmt::Write;

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type TextEncoder;

    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;

    #[wasm_bindgen(method)]
    fn encode(this: &TextEncoder, text: &JsValue) -> Uint8Array;
}

/// The same JSON with its few other characters escaped. One curly quote makes a whole string take two bytes a letter.
pub fn narrowed(json: String) -> String {
    let (mut narrow, mut rest) = (String::new(), json.as_str());
    while let Some(at) = first_wide(rest) {
        let mut letters = rest[at..].chars();
        narrow.reserve(rest.len());
        narrow.push_str(&rest[..at]);
        for unit in letters.next().unwrap_or_default().encode_utf16(&mut [0; 2]) {
            _ = write!(narrow, "\\u{unit:04x}");
        }
        rest = letters.as_str();
        // Where they are not few, two bytes a letter is the shorter way.
        if narrow.len() + rest.len() > json.len() + json.len() / 4 {
            return json;
        }
    }
    if narrow.is_empty() { json } else { narrow + rest }
}

fn first_wide(text: &str) -> Option<usize> {
    const STRIDE: usize = 64;
    let plain = STRIDE * text.as_bytes().chunks(STRIDE).position(|chunk| !chunk.is_ascii())?;
    Some(plain + text.as_bytes()[plain..].iter().position(|byte| !byte.is_ascii())?)
}

/// `as_string`, which copies letter by letter, done by the browser in one go. Anything but a string is empty.
pub fn read(text: &JsValue) -> String {
    let bytes = text.is_string().then(|| TextEncoder::new().encode(text).to_vec());
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
}
