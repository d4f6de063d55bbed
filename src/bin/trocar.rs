//! The command line: the page's importer, scorer and audit, for scripts. It calls no model.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};
use trocar::bundle::Bundle;
use trocar::export::archive::Archive;
use trocar::export::{rows, terminal};
use trocar::import::{Disk, Level, endoscapes};
use trocar::library::Library;
use trocar::run::{Run, Work};
use trocar::score;
use trocar::text::counted;

/// Scores and audits surgical vision-language benchmarks. A PATH is a file, a folder or a zip.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Score prediction files and runs
    Score {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[arg(long, value_enum, default_value_t = Format::Table)]
        format: Format,
    },
    /// Validate and audit a benchmark
    Check {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Write one bundle, runs included
    Pack {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The zip to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A report to read
    Table,
    /// Every figure: run,condition,group,metric,value,n,low,high
    Csv,
    /// JSON Lines, one per answer
    Items,
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Score { paths, format } => score(&paths, format),
        Command::Check { paths } => check(&paths),
        Command::Pack { paths, output } => pack(&paths, &output),
    };
    match result.and_then(|text| print(&text)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            tell("error", &cause);
            ExitCode::FAILURE
        }
    }
}

fn tell(level: &str, text: &str) {
    let _ = writeln!(std::io::stderr(), "{level}: {}", terminal::printable(text));
}

fn print(text: &str) -> Result<(), String> {
    match std::io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` may stop early.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.to_string()),
        _ => Ok(()),
    }
}

/// Opens the paths. One bad file fails the command, since a figure from the rest could pass for the whole.
fn open(disk: &mut Disk, paths: &[PathBuf]) -> Result<Library, String> {
    let opened = disk.open(paths, &Library::default())?;
    for note in &opened.report.notes {
        match note.level {
            Level::Error => tell("error", &note.to_string()),
            Level::Warning => tell("warning", &note.to_string()),
            Level::Unused => tell("not used", &note.to_string()),
            Level::Opened => {}
        }
    }
    match opened.report.at(Level::Error).count() {
        0 => Ok(opened.library),
        count => Err(format!("{} could not be read", counted(count, "file"))),
    }
}

fn score(paths: &[PathBuf], format: Format) -> Result<String, String> {
    let library = open(&mut Disk::without_images(), paths)?;
    if library.runs.is_empty() {
        return Err("there are no predictions or runs in these paths".to_owned());
    }
    for run in &library.runs {
        let progress = run.progress(Work::Answers);
        if let missing @ 1.. = progress.total - progress.done + progress.missing {
            tell(
                "warning",
                &format!(
                    "{} is incomplete: {} without a usable reply, left out of the figures",
                    run.name,
                    counted(missing, "request")
                ),
            );
        }
    }
    let runs = library.runs.iter();
    Ok(match format {
        Format::Csv => rows::csv(&runs.flat_map(score::measurements).collect::<Vec<_>>()),
        Format::Items => rows::json_lines(&runs.flat_map(score::answer_records).collect::<Vec<_>>()),
        Format::Table => {
            let reports = runs.map(|run| terminal::run_report(run, library.bundle_of(run).map(|bundle| &**bundle)));
            terminal::printable(&reports.collect::<Vec<_>>().join("\n"))
        }
    })
}

fn check(paths: &[PathBuf]) -> Result<String, String> {
    let library = open(&mut Disk::without_images(), paths)?;
    if library.bundles.is_empty() {
        return Err("there is no benchmark in these paths".to_owned());
    }
    Ok(terminal::printable(
        &library.bundles.iter().map(|bundle| terminal::bundle_report(bundle)).collect::<Vec<_>>().join("\n"),
    ))
}

fn pack(paths: &[PathBuf], output: &Path) -> Result<String, String> {
    let mut disk = Disk::default();
    let mut library = open(&mut disk, paths)?;
    if library.bundles.is_empty() && library.runs_of(endoscapes::ID).next().is_some() {
        endoscapes::bundle(&mut library);
    }
    let runs_alone = Bundle { id: "runs".to_owned(), title: "Runs".to_owned(), ..Bundle::default() };
    let bundle = match &library.bundles[..] {
        [] if library.runs.is_empty() => return Err("there is no benchmark or run in these paths".to_owned()),
        [] => &runs_alone,
        [only] => only,
        several => {
            let titles: Vec<&str> = several.iter().map(|bundle| &*bundle.title).collect();
            return Err(format!("these paths hold several benchmarks ({}); pack one at a time", titles.join(", ")));
        }
    };
    let runs: Vec<&Run> = library.runs.iter().map(|run| &**run).collect();
    let write = || -> Result<usize, Box<dyn std::error::Error>> {
        let (mut archive, images) = Archive::of_bundle(bundle, &runs)?;
        let at_hand: Vec<_> = images.iter().filter_map(|hash| disk.kept.get_key_value(hash)).collect();
        at_hand.iter().try_for_each(|(hash, bytes)| archive.add_image(hash, bytes))?;
        std::fs::write(output, archive.finish()?)?;
        Ok(at_hand.len())
    };
    let images = write().map_err(|error| format!("{}: {error}", output.display()))?;
    Ok(format!("Wrote {} with {} and {}.\n", output.display(), counted(images, "image"), counted(runs.len(), "run")))
}
