//! The files of one import as a flat list, with archives opened and their limits enforced.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::{Host, Level, Problem, Report};
use crate::text::byte_size;

/// An archive is held in memory, and wasm allows no allocation of 2 GB.
pub const MAX_ARCHIVE_BYTES: u64 = 1_000_000_000;
pub const MAX_FILE_BYTES: u64 = 250_000_000;
pub const MAX_ENTRIES: usize = 500_000;
/// SurgCheck's repetitive text expands 46 times; a zip bomb about 1,000 times.
pub const MAX_EXPANSION: u64 = 300;
/// Small archives are not held to the ratio: a few blank masks exceed it.
const EXPANSION_ALLOWANCE: u64 = 50_000_000;
/// A zip inside a zip opens; one inside that does not.
const MAX_NESTING: usize = 2;

/// A file that the user gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// With its folders, where they are known.
    pub path: String,
    pub size: u64,
}

#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    size: u64,
    nesting: usize,
    place: Place,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    Host(usize),
    Archive { archive: usize, entry: usize },
}

#[derive(Default)]
pub struct Files {
    pub list: Vec<File>,
    archives: Vec<ZipArchive<Cursor<Vec<u8>>>>,
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The file name without its extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The path without its file name.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
}

/// Files that operating systems and version control leave beside the user's own.
fn is_litter(path: &str) -> bool {
    let name = file_name(path);
    name.starts_with('.')
        || name.eq_ignore_ascii_case("thumbs.db")
        || path.split('/').any(|part| part == "__MACOSX" || part == ".git")
}

impl Files {
    pub async fn gather(host: &mut impl Host, report: &mut Report) -> Self {
        let mut files = Self::default();
        let listed = host.files().into_iter().enumerate();
        let mut queue: Vec<File> = listed
            .map(|(index, file)| File {
                path: file.path.replace('\\', "/"),
                size: file.size,
                nesting: 0,
                place: Place::Host(index),
            })
            .collect();
        while let Some(file) = queue.pop() {
            if is_litter(&file.path) {
                continue;
            }
            if extension(&file.path) != "zip" {
                files.list.push(file);
                continue;
            }
            match files.open_archive(host, &file, MAX_ENTRIES.saturating_sub(files.list.len() + queue.len())).await {
                Ok(entries) => queue.extend(entries),
                Err(problem) => report.problem(Level::Error, &file.path, problem),
            }
        }
        // The result must not depend on the order in which a browser lists a drop.
        files.list.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }

    async fn open_archive(&mut self, host: &mut impl Host, file: &File, room: usize) -> Result<Vec<File>, Problem> {
        if file.nesting >= MAX_NESTING {
            return Err(Problem::new("archives are nested more than two deep; unpack the outer one"));
        }
        if file.size > MAX_ARCHIVE_BYTES {
            let (size, limit) = (byte_size(file.size), byte_size(MAX_ARCHIVE_BYTES));
            return Err(Problem::new(format!(
                "the archive is {size}, over the limit of {limit}; unpack it and open the folder"
            )));
        }
        let bytes = self.read_unchecked(host, file).await?;
        let unreadable = |error: zip::result::ZipError| Problem::new(format!("the archive cannot be read ({error})"));
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        if archive.len() > room {
            return Err(Problem::new("the archive takes this import over the limit of 500,000 files"));
        }
        let mut entries = Vec::new();
        for entry in 0..archive.len() {
            let member = archive.by_index_raw(entry).map_err(unreadable)?;
            if !member.is_dir() && !member.is_symlink() {
                // The path only labels the entry. Nothing is ever written to it.
                let path = format!("{}/{}", file.path, member.name().map_err(unreadable)?.replace('\\', "/"));
                let place = Place::Archive { archive: self.archives.len(), entry };
                entries.push(File { path, size: member.size(), nesting: file.nesting + 1, place });
            }
        }
        let expanded = entries.iter().fold(0u64, |sum, entry| sum.saturating_add(entry.size));
        if expanded > EXPANSION_ALLOWANCE.max(file.size * MAX_EXPANSION) {
            return Err(Problem::new(format!(
                "the archive expands to {}, more than {MAX_EXPANSION} times its size",
                byte_size(expanded)
            )));
        }
        self.archives.push(archive);
        Ok(entries)
    }

    pub async fn read(&mut self, host: &mut impl Host, file: &File) -> Result<Vec<u8>, Problem> {
        if file.size > MAX_FILE_BYTES {
            return Err(Problem::new(format!(
                "the file is {}, over the limit of {}",
                byte_size(file.size),
                byte_size(MAX_FILE_BYTES)
            )));
        }
        self.read_unchecked(host, file).await
    }

    async fn read_unchecked(&mut self, host: &mut impl Host, file: &File) -> Result<Vec<u8>, Problem> {
        match file.place {
            Place::Host(index) => host.read(index).await.map_err(Problem::new),
            Place::Archive { archive, entry } => {
                let member = self.archives[archive]
                    .by_index(entry)
                    .map_err(|error| Problem::new(format!("it cannot be unpacked ({error})")))?;
                let mut bytes = Vec::new();
                // The stated size is what the limits were checked against, so it is held to.
                member
                    .take(file.size + 1)
                    .read_to_end(&mut bytes)
                    .map_err(|error| Problem::new(format!("it is damaged ({error})")))?;
                if bytes.len() as u64 > file.size {
                    return Err(Problem::new("it is larger than its archive says"));
                }
                Ok(bytes)
            }
        }
    }
}
