//! Endoscapes' COCO files, and SG201's, which add hands and triplets.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::labels::Labels;
use super::{Problem, endoscapes};
use crate::bundle::{Hand, Rect, Region, RegionSource, Votes};
use crate::text::{clipped, words};

/// Merging compares a frame's regions with one another.
pub const MAX_REGIONS_PER_FRAME: usize = 200;

pub fn is_coco(document: &Value) -> bool {
    document["images"].is_array() && document["annotations"].is_array()
}

/// True when the frames are named as Endoscapes names them.
pub fn is_endoscapes(document: &Value) -> bool {
    document["images"][0]["file_name"].as_str().is_some_and(endoscapes::is_frame_name)
}

fn list<'a>(document: &'a Value, field: &str) -> impl Iterator<Item = (usize, &'a Value)> + use<'a> {
    (1..).zip(document[field].as_array().into_iter().flatten())
}

/// Labels for each image that has boxes or votes.
pub fn read(document: &Value) -> Result<Vec<Labels>, Problem> {
    // Ids differ between the files, so classes are known by name.
    let classes: HashMap<String, String> = list(document, "categories")
        .filter_map(|(_, category)| Some((category["id"].to_string(), label(&category["name"])?)))
        .collect();
    let is_scene = list(document, "annotations").any(|(_, annotation)| hand(&annotation["oper"]).is_some());
    let source = if is_scene { RegionSource::Scene } else { RegionSource::Boxes };

    let mut frames: BTreeMap<String, Labels> = BTreeMap::new();
    for (position, image) in list(document, "images") {
        let labels = read_image(image).map_err(|cause| Problem::new(format!("image {position}: {cause}")))?;
        if frames.insert(image["id"].to_string(), labels).is_some() {
            return Err(Problem::new(format!("image {position}: its id {} is used twice", image["id"])));
        }
    }
    for (position, annotation) in list(document, "annotations") {
        let fault = |cause: String| Problem::new(format!("annotation {position}: {cause}"));
        let known = |field: &str| clipped(&annotation[field].to_string(), 40);
        let labels = frames
            .get_mut(&annotation["image_id"].to_string())
            .ok_or_else(|| fault(format!("no image has the id {}", known("image_id"))))?;
        let class = classes
            .get(&annotation["category_id"].to_string())
            .ok_or_else(|| fault(format!("no category has the id {}", known("category_id"))))?;
        let [x, y, width, height] = numbers(&annotation["bbox"])
            .ok_or_else(|| fault("“bbox” must be four numbers".to_owned()))?
            .map(|value| value as f32);
        let bounds = Rect::new(x, y, width, height);
        if !bounds.is_proper() {
            return Err(fault(format!("the box {} has no area", known("bbox"))));
        }
        if labels.regions.len() >= MAX_REGIONS_PER_FRAME {
            return Err(fault(format!("{} has more than {MAX_REGIONS_PER_FRAME} boxes", labels.frame)));
        }
        let triplet = if annotation["triplet"].is_array() { &annotation["triplet"][0] } else { &annotation["triplet"] };
        labels.regions.push(Region {
            hand: hand(&annotation["oper"]),
            action: label(&triplet["verb"]),
            target: label(&triplet["target"]),
            ..Region::new("", class, endoscapes::kind_of(class), bounds, source)
        });
    }
    Ok(frames.into_values().filter(|labels| !labels.regions.is_empty() || !labels.votes.is_empty()).collect())
}

fn read_image(image: &Value) -> Result<Labels, &'static str> {
    let frame = image["file_name"].as_str().ok_or("“file_name” is missing")?.to_owned();
    let side = |field: &str| image[field].as_f64().map(|length| length as u32);
    let mut votes = BTreeMap::new();
    // Frames between keyframes carry copied values, and SG201 has a `ds` of 34 triplet classes.
    if let Some(means) = numbers::<3>(&image["ds"]).filter(|_| image["is_ds_keyframe"] != false) {
        if means.iter().any(|mean| !(0.0..=1.0).contains(mean)) {
            return Err("“ds” must hold three means from 0 to 1");
        }
        votes.extend(endoscapes::CRITERIA.map(str::to_owned).into_iter().zip(means.map(Votes::Mean)));
    }
    Ok(Labels { frame, size: side("width").zip(side("height")).map(Into::into), regions: Vec::new(), votes })
}

fn numbers<const COUNT: usize>(value: &Value) -> Option<[f64; COUNT]> {
    value.as_array()?.iter().map(Value::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// A class, verb or target in the dataset's spelling; `None` for its ways of saying nothing.
fn label(value: &Value) -> Option<String> {
    Some(words(value.as_str()?).join("_"))
        .filter(|label| !label.is_empty() && label != "none" && !label.starts_with("null"))
}

fn hand(value: &Value) -> Option<Hand> {
    read_hand(value.as_str()?)
}

/// SG201's loader looks for `rt`, `lt` and `assi` in its labels; spelt-out words are read too.
pub fn read_hand(text: &str) -> Option<Hand> {
    let text = text.to_lowercase();
    let hands =
        [(["assi", "assistant"], Hand::Assistant), (["rt", "right"], Hand::Right), (["lt", "left"], Hand::Left)];
    hands
        .into_iter()
        .find(|(spellings, _)| spellings.iter().any(|spelling| text.contains(spelling)))
        .map(|(_, hand)| hand)
}
