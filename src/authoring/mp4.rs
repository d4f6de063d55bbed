//! When each frame of an MP4 or QuickTime video is shown, from the file's index alone.
//!
//! A page can seek only by time, and no browser tells the frame rate. The index gives every frame's own time,
//! so that frame numbers are right at 29.97 a second, after an edit, and where frames were dropped.

/// An index is a few bytes a frame. These allow a day of video.
pub const MAX_INDEX_BYTES: u64 = 128 << 20;
const MAX_FRAMES: usize = 6_000_000;

fn number<const N: usize>(bytes: &[u8], at: usize) -> Option<u64> {
    Some(bytes.get(at..at.checked_add(N)?)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// A box's name, the length of its header, and its whole length, given the bytes that are left in its parent.
pub fn header(bytes: &[u8], left: u64) -> Option<([u8; 4], u64, u64)> {
    let name = bytes.get(4..8)?.try_into().ok()?;
    let (head, length) = match number::<4>(bytes, 0)? {
        0 => (8, left),
        1 => (16, number::<8>(bytes, 8)?),
        length => (8, length),
    };
    (head..=left).contains(&length).then_some((name, head, length))
}

fn children<'a>(mut bytes: &'a [u8], wanted: &'a str) -> impl Iterator<Item = &'a [u8]> {
    let all = std::iter::from_fn(move || {
        let (name, head, length) = header(bytes, bytes.len() as u64)?;
        let (whole, rest) = bytes.split_at_checked(length as usize)?;
        bytes = rest;
        Some((name, whole.get(head as usize..)?))
    });
    all.filter(move |(name, _)| name == wanted.as_bytes()).map(|(_, content)| content)
}

fn find<'a>(bytes: &'a [u8], path: &'a str) -> Option<&'a [u8]> {
    path.split('/').try_fold(bytes, |bytes, name| children(bytes, name).next())
}

/// The ticks in a second, from a movie's or a track's header.
fn timescale(header: &[u8]) -> Option<f64> {
    number::<4>(header, if *header.first()? == 1 { 20 } else { 12 })
        .filter(|ticks| *ticks > 0)
        .map(|ticks| ticks as f64)
}

/// One value for each frame, from a table of counts and values.
fn unrolled(table: &[u8]) -> Option<Vec<i64>> {
    let mut values = Vec::new();
    for row in table.get(8..)?.chunks_exact(8).take(number::<4>(table, 4)? as usize) {
        let count = number::<4>(row, 0)? as usize;
        if count > MAX_FRAMES - values.len() {
            return None;
        }
        values.extend(std::iter::repeat_n(i64::from(number::<4>(row, 4)? as i32), count));
    }
    Some(values)
}

/// The seconds before the track starts, and the tick that it starts from. `None` for a track that is spliced.
fn edit(list: &[u8], movie_timescale: f64) -> Option<(f64, i64)> {
    let is_long = *list.first()? == 1;
    let (mut delay, mut first) = (0.0, None);
    for row in list.get(8..)?.chunks_exact(if is_long { 20 } else { 12 }).take(number::<4>(list, 4)? as usize) {
        let (length, from) = match is_long {
            true => (number::<8>(row, 0)?, number::<8>(row, 8)? as i64),
            false => (number::<4>(row, 0)?, i64::from(number::<4>(row, 4)? as i32)),
        };
        match (from, first) {
            (_, Some(_)) => return None,
            (..0, None) => delay += length as f64 / movie_timescale,
            (from, None) => first = Some(from),
        }
    }
    Some((delay, first.unwrap_or(0)))
}

/// Each frame's start in seconds, in the order shown, from the content of the `moov` box.
/// `None` for a fragmented file, whose index is spread through it.
pub fn frame_times(movie: &[u8]) -> Option<Vec<f64>> {
    let is_video = |track: &&[u8]| find(track, "mdia/hdlr").and_then(|handler| handler.get(8..12)) == Some(b"vide");
    let track = children(movie, "trak").find(is_video).filter(|_| find(movie, "mvex").is_none())?;
    let ticks = timescale(find(track, "mdia/mdhd")?)?;
    let (delay, first) = match find(track, "edts/elst") {
        Some(list) => edit(list, timescale(find(movie, "mvhd")?)?)?,
        None => (0.0, 0),
    };
    let lengths = unrolled(find(track, "mdia/minf/stbl/stts")?)?;
    // Frames that are decoded out of order are shown this much later.
    let lags = find(track, "mdia/minf/stbl/ctts").map_or(Some(Vec::new()), unrolled)?;
    let (mut decoded, mut shown) = (0, Vec::with_capacity(lengths.len()));
    for (at, length) in lengths.iter().enumerate() {
        shown.push(decoded + lags.get(at).unwrap_or(&0));
        decoded += length;
    }
    shown.retain(|tick| *tick >= first);
    shown.sort_unstable();
    let times: Vec<f64> = shown.into_iter().map(|tick| delay + (tick - first) as f64 / ticks).collect();
    (times.len() > 1).then_some(times)
}
