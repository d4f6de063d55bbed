//! Moves long JSON texts into and out of JavaScript's strings.

use std::fmt::Write;

use js_sys::JsString;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type TextEncoder;

    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;

    #[wasm_bindgen(method, js_name = encodeInto)]
    fn encode_into(this: &TextEncoder, text: &JsValue, bytes: &mut [u8]) -> Encoded;

    type Encoded;

    #[wasm_bindgen(method, getter)]
    fn read(this: &Encoded) -> u32;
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
    let Some(length) = text.dyn_ref::<JsString>().map(JsString::length) else { return String::new() };
    let mut bytes = vec![0; length as usize];
    // Only a text of one byte a letter fits.
    let fits = TextEncoder::new().encode_into(text, &mut bytes).read() == length;
    String::from_utf8(bytes).ok().filter(|_| fits).or_else(|| text.as_string()).unwrap_or_default()
}
