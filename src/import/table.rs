//! The one reader for rows, whether they come as CSV, TSV, JSON Lines or a JSON array.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde_json::{Map, Value};

use super::Problem;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// Title rows above a header are looked past, up to this many.
const SNIFFED_ROWS: usize = 30;
const MAX_COLUMNS: usize = 1_000;

/// Text in the encodings that people's tools save: UTF-8, UTF-16 and Windows-1252.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    let unmarked = match bytes {
        [1..=255, 0, 1..=255, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=255, 0, 1..=255, ..] => Some((UTF_16BE, 0)),
        _ => None,
    };
    if let Some((encoding, mark)) = Encoding::for_bom(bytes).or(unmarked) {
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
        return text.ok_or_else(|| Problem::new(format!("the text is not valid {}", encoding.name())));
    }
    match std::str::from_utf8(bytes) {
        Ok(text) => Ok(text.into()),
        // Valid multi-byte text before the fault means damaged UTF-8, which Windows-1252 would garble.
        Err(error) if !bytes[..error.valid_up_to()].is_ascii() => {
            let row = bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count() + 1;
            Err(Problem::at(row, "the text mixes UTF-8 with another encoding; save it again as UTF-8"))
        }
        Err(_) => Ok(WINDOWS_1252.decode_without_bom_handling(bytes).0),
    }
}

#[derive(Clone, Debug)]
pub struct Row {
    pub number: usize,
    /// By column name in lower case, with `_` between words.
    cells: Map<String, Value>,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub rows: Vec<Row>,
}

fn column_name(header: &str) -> String {
    crate::text::words(header).join("_")
}

impl Row {
    fn new(number: usize, cells: impl IntoIterator<Item = (String, Value)>) -> Self {
        Self { number, cells: cells.into_iter().map(|(name, value)| (column_name(&name), value)).collect() }
    }

    /// The cell of the first of these columns that the row has. JSON's `null` counts as absent.
    pub fn value(&self, columns: &[&str]) -> Option<&Value> {
        columns.iter().find_map(|column| self.cells.get(*column).filter(|value| !value.is_null()))
    }

    /// A cell as it was written. `None` and `NA` are text like any other.
    pub fn raw(&self, columns: &[&str]) -> Option<Cow<'_, str>> {
        self.value(columns).map(|value| value.as_str().map_or_else(|| value.to_string().into(), Cow::from))
    }

    /// A cell trimmed, unless that leaves nothing.
    pub fn text(&self, columns: &[&str]) -> Option<String> {
        self.raw(columns).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub fn required(&self, columns: &[&str]) -> Result<String, Problem> {
        self.text(columns).ok_or_else(|| self.problem(format!("“{}” is empty or missing", columns[0])))
    }

    /// A finite number, with a point or a comma before its decimals. An empty cell is `None`.
    pub fn number(&self, columns: &[&str]) -> Result<Option<f64>, Problem> {
        let Some(text) = self.text(columns) else { return Ok(None) };
        let number = text.replace(',', ".").parse::<f64>().ok().filter(|number| number.is_finite());
        number.map(Some).ok_or_else(|| {
            self.problem(format!("“{}” holds “{}”, which is not a number", columns[0], crate::text::clipped(&text, 40)))
        })
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.cells.keys().map(String::as_str)
    }

    pub fn problem(&self, cause: impl std::fmt::Display) -> Problem {
        Problem::at(self.number, cause)
    }
}

impl Table {
    /// True when one of the first rows has one of these columns.
    pub fn has(&self, columns: &[&str]) -> bool {
        self.rows.iter().take(SNIFFED_ROWS).any(|row| columns.iter().any(|column| row.cells.contains_key(*column)))
    }

    /// Rows from JSON values: one array of objects, or one object after another.
    pub fn from_json(values: Vec<(usize, Value)>) -> Result<Self, Problem> {
        let values = match <[_; 1]>::try_from(values) {
            Ok([(_, Value::Array(rows))]) => (1..).zip(rows).collect(),
            Ok(single) => single.into(),
            Err(several) => several,
        };
        let row = |(number, value): (usize, Value)| match value {
            Value::Object(cells) => Ok(Row::new(number, cells)),
            _ => Err(Problem::at(number, "a row must be a JSON object")),
        };
        Ok(Self { rows: values.into_iter().map(row).collect::<Result<_, _>>()? })
    }

    pub fn from_delimited(text: &str) -> Result<Self, Problem> {
        let (delimiter, header_at) =
            sniff(text).ok_or(Problem::new("it has no header row with two or more columns"))?;
        let mut records = records(text, delimiter).skip(header_at);
        let (header_row, header) = records.next().ok_or(Problem::new("it has no header row"))?;
        if header.len() > MAX_COLUMNS {
            return Err(Problem::at(header_row, "it has more than 1,000 columns"));
        }
        let names: Vec<String> = header.iter().map(column_name).collect();
        if let Some(at) = (0..names.len()).find(|&at| !names[at].is_empty() && names[..at].contains(&names[at])) {
            return Err(Problem::at(header_row, format!("two columns are named “{}”", names[at])));
        }
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);

        let mut rows = Vec::new();
        // Files joined end to end repeat their header.
        for (number, record) in records.filter(|(_, record)| *record != header) {
            if record.len() < named || record.iter().skip(names.len()).any(|cell| !cell.trim().is_empty()) {
                return Err(Problem::at(number, format!("it has {} cells where the header has {named}", record.len())));
            }
            let cells = names.iter().zip(&record).filter(|(name, _)| !name.is_empty());
            rows.push(Row { number, cells: cells.map(|(name, cell)| (name.clone(), cell.into())).collect() });
        }
        // An open quote swallows the rest of the file into one cell, and the parser does not object.
        if let Some(last) = rows.last().filter(|_| has_open_quote(text, delimiter)) {
            return Err(last.problem("a quoted cell is never closed"));
        }
        Ok(Self { rows })
    }
}

fn has_open_quote(text: &str, delimiter: u8) -> bool {
    let (mut quoted, mut may_open) = (false, true);
    for byte in text.bytes() {
        (quoted, may_open) = match byte {
            b'"' if quoted => (false, true),
            b'"' if may_open => (true, false),
            _ => (quoted, !quoted && (byte == delimiter || byte == b'\n' || byte == b'\r')),
        };
    }
    quoted
}

/// The records that hold anything, each with its line.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, csv::StringRecord)> {
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Valid UTF-8 read flexibly from memory gives no error.
    let filled =
        reader.into_records().map_while(Result::ok).filter(|record| record.iter().any(|cell| !cell.trim().is_empty()));
    filled.map(|record| {
        let (line, byte) = record.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        // A position is that of the line breaks before the record.
        let breaks = text.as_bytes()[byte..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n'));
        (line + breaks.filter(|&&byte| byte == b'\n').count(), record)
    })
}

/// The delimiter, and how many records precede the header: the first record that is about as full as the fullest.
fn sniff(text: &str) -> Option<(u8, usize)> {
    let candidates = DELIMITERS.into_iter().filter_map(|delimiter| {
        let filled = |record: csv::StringRecord| record.iter().filter(|cell| !cell.trim().is_empty()).count();
        let widths: Vec<usize> =
            records(text, delimiter).take(SNIFFED_ROWS).map(|(_, record)| filled(record)).collect();
        let mut sorted = widths.clone();
        sorted.sort_unstable();
        let usual = *sorted.get(sorted.len() / 2).filter(|&&usual| usual >= 2)?;
        let header_at = widths.iter().position(|&width| width >= 2 && width + 1 >= usual)?;
        Some((usual, std::cmp::Reverse(header_at), delimiter))
    });
    candidates.max().map(|(_, header_at, delimiter)| (delimiter, header_at.0))
}

/// The top-level JSON values of a text, each with the line that it starts on.
pub fn json_values(text: &str) -> Result<Vec<(usize, Value)>, Problem> {
    let text = without_bare_nan(text);
    let mut stream = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
    let (mut values, mut line, mut counted_to) = (Vec::new(), 1, 0);
    loop {
        let start = text.len() - text[stream.byte_offset()..].trim_start().len();
        line += text[counted_to..start].matches('\n').count();
        counted_to = start;
        match stream.next() {
            None => return Ok(values),
            Some(Ok(value)) => values.push((line, value)),
            Some(Err(error)) if error.is_eof() => {
                return Err(Problem::at(line, "the JSON that starts here is cut off"));
            }
            Some(Err(error)) => return Err(Problem::at(error.line(), format!("it is not valid JSON ({error})"))),
        }
    }
}

/// Python writes a missing value as `NaN`, which JSON does not allow. It becomes `null`.
fn without_bare_nan(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") {
        return text.into();
    }
    let (mut fixed, mut copied_to) = (String::new(), 0);
    let (mut in_string, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        if !in_string && at >= copied_to && text.as_bytes()[at..].starts_with(b"NaN") {
            fixed.extend([&text[copied_to..at], "null"]);
            copied_to = at + 3;
        }
        in_string ^= byte == b'"' && !escaped;
        escaped = in_string && byte == b'\\' && !escaped;
    }
    (fixed + &text[copied_to..]).into()
}
