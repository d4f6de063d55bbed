//! A table of Endoscapes frames with CVS votes: one column per rater and criterion, or one mean per criterion.

use super::labels::Labels;
use super::table::{Row, Table};
use super::{Problem, endoscapes};
use crate::bundle::Votes;

const FRAME: &[&str] = &["image", "file_name"];

pub fn recognises(table: &Table) -> bool {
    let names_endoscapes =
        table.rows.first().and_then(|row| row.text(FRAME)).is_some_and(|name| endoscapes::is_frame_name(&name));
    names_endoscapes && table.has(&["c1", "c1_rater1"])
}

pub fn read(table: &Table) -> Result<Vec<Labels>, Problem> {
    // Rows between keyframes hold copied values that nobody voted on.
    let is_keyframe = |row: &&Row| {
        !row.text(&["is_ds_keyframe"]).is_some_and(|flag| flag.eq_ignore_ascii_case("false") || flag == "0")
    };
    table.rows.iter().filter(is_keyframe).map(read_row).collect()
}

fn read_row(row: &Row) -> Result<Labels, Problem> {
    let mut labels = Labels { frame: row.required(FRAME)?, ..Labels::default() };
    for criterion in endoscapes::CRITERIA {
        let column = criterion.to_lowercase();
        let mut raters = Vec::new();
        for rater in row.columns().filter(|name| name.starts_with(&format!("{column}_rater"))) {
            match row.number(&[rater])? {
                Some(vote @ (0.0 | 1.0)) => raters.push(vote == 1.0),
                Some(other) => return Err(row.problem(format!("“{rater}” is {other}, and a vote is 0 or 1"))),
                None => {}
            }
        }
        let votes = match row.number(&[&column])? {
            _ if !raters.is_empty() => Votes::Raters(raters),
            Some(mean @ 0.0..=1.0) => Votes::Mean(mean),
            Some(other) => {
                return Err(row.problem(format!("“{column}” is {other}, and a mean of votes is from 0 to 1")));
            }
            None => continue,
        };
        labels.votes.insert(criterion.to_owned(), votes);
    }
    Ok(labels)
}
