//! Takes a file or a folder into a library.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::directory::Directory;
use super::{LibraryError, MibLibrary, at, merge};
use crate::compile::text::{self, ModuleText};
use crate::compile::{FOUNDATION, Texts};
use crate::mibs::Mibs;
use crate::table;

const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_FILES: usize = 100_000;
/// This limit also keeps a table's offsets within 32 bits.
const MAX_LIBRARY_BYTES: usize = 2 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Reading { done: usize, files: usize },
    Compiling { done: usize, modules: usize },
}

/// What became of the modules that were given.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct AddReport {
    pub added: usize,
    pub replaced: usize,
    pub unchanged: usize,
    /// How many of them have no problem, or define some names in spite of one.
    pub usable: usize,
    /// How many names the library has now.
    pub names: usize,
    /// Files that hold no module.
    pub skipped: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub file: PathBuf,
    /// None if the file could not be read.
    pub module: Option<String>,
    pub problem: String,
}

/// The modules that were given, by name, each with its file.
type Found = BTreeMap<String, (PathBuf, ModuleText)>;

impl MibLibrary {
    /// Copies every module in the file or folder `path` to `directory`, and compiles the library.
    ///
    /// A module with a problem is kept for the names that it does define, and because adding its
    /// imports later may mend it.
    pub fn add(
        directory: &Path,
        path: &Path,
        mut progress: impl FnMut(Progress),
    ) -> Result<AddReport, LibraryError> {
        let mut report = AddReport::default();
        let mut found = read_modules(path, &mut report, &mut progress)?;
        if found.is_empty() {
            if report.problems.is_empty() {
                return Err(LibraryError::NoModules(path.to_owned()));
            }
            return Ok(report);
        }

        let directory = Directory(directory.to_owned());
        let writing = directory.write()?;
        let mut texts = directory.texts()?;
        let changed = changes(&mut found, &texts, &mut report);
        let table = match directory.fresh_cache()? {
            Some(table) if changed.is_empty() => table,
            _ => {
                texts.extend(changed.clone());
                if texts.values().map(|text| text.len()).sum::<usize>() > MAX_LIBRARY_BYTES {
                    return Err(too_much(path, "2 GiB of modules, with those already added"));
                }
                // Compiled first, so that what stops the compiler cannot stop the next start too.
                let facts = merge::with_built_in(texts, &mut |done, modules| {
                    progress(Progress::Compiling { done, modules });
                });
                writing.put_copies(&changed)?;
                writing.put_cache(&table::write(facts, directory.fingerprint()?))?
            }
        };
        assess(found, &Mibs { table }, &mut report);
        Ok(report)
    }
}

fn too_much(path: &Path, limit: &'static str) -> LibraryError {
    let path = path.to_owned();
    LibraryError::TooMuch { path, limit }
}

fn read_modules(
    path: &Path,
    report: &mut AddReport,
    progress: &mut impl FnMut(Progress),
) -> Result<Found, LibraryError> {
    let files = list_files(path, report)?;
    let (mut found, mut bytes) = (Found::new(), 0);
    for (done, file) in files.iter().enumerate() {
        let files = files.len();
        progress(Progress::Reading { done, files });
        let modules = match read_file(file) {
            Ok(content) => text::modules(&content),
            Err(problem) => {
                report.note(file, None, problem);
                continue;
            }
        };
        if modules.is_empty() {
            report.skipped.push(file.clone());
        }
        for module in modules {
            if module.is_too_deep {
                let problem = "its types nest deeper than the limit of 64";
                report.note(file, Some(module.name), problem.to_owned());
                continue;
            }
            bytes += module.text.len();
            let rival = found.get(&module.name);
            if rival.is_none_or(|(_, rival)| is_better(&module, rival)) {
                found.insert(module.name.clone(), (file.clone(), module));
            }
        }
        if bytes > MAX_LIBRARY_BYTES {
            return Err(too_much(path, "2 GiB of modules"));
        }
    }
    Ok(found)
}

/// Of two files with the same module, the better is the one that parses, and then the later revision.
fn is_better(module: &ModuleText, rival: &ModuleText) -> bool {
    let rank = |it: &ModuleText| (text::syntax_error(&it.text).is_none(), it.revision.clone());
    module.text != rival.text && rank(module) > rank(rival)
}

fn list_files(path: &Path, report: &mut AddReport) -> Result<Vec<PathBuf>, LibraryError> {
    fs::metadata(path).map_err(at(path))?;
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    let is_hidden = |entry: &walkdir::DirEntry| {
        entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for (count, entry) in (walk.into_iter().filter_entry(|it| !is_hidden(it))).enumerate() {
        match entry {
            _ if count > MAX_FILES => return Err(too_much(path, "100,000 files")),
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            // A loop of links has no cause of its own, and loses nothing.
            Err(error) => {
                if let Some(cause) = error.io_error() {
                    report.note(error.path().unwrap_or(path), None, cause.to_string());
                }
            }
        }
    }
    Ok(files)
}

fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let mut content = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut content))
        .map_err(|error| error.to_string())?;
    if content.len() as u64 > MAX_FILE_BYTES {
        return Err("larger than the limit of 32 MiB for a MIB file".to_owned());
    }
    Ok(content)
}

/// The copies to write. A broken module that would displace a sound one is dropped from `found`.
fn changes(found: &mut Found, stored: &Texts, report: &mut AddReport) -> Texts {
    let built_in = Mibs::built_in();
    let mut changed = Texts::new();
    found.retain(|name, (file, module)| {
        let previous = stored.get(name);
        if FOUNDATION.contains(&name.as_str()) || previous == Some(&module.text) {
            report.unchanged += 1;
            return true;
        }
        let displaces_sound_one = match previous {
            Some(previous) => text::syntax_error(previous).is_none(),
            None => built_in.modules().any(|(standard, _)| standard == name),
        };
        if displaces_sound_one && let Some(error) = text::syntax_error(&module.text) {
            let problem = format!("{error}; the version already in the library stays");
            report.note(file, Some(name.clone()), problem);
            return false;
        }
        match previous {
            Some(_) => report.replaced += 1,
            None => report.added += 1,
        }
        changed.insert(name.clone(), module.text.clone());
        true
    });
    changed
}

fn assess(found: Found, mibs: &Mibs, report: &mut AddReport) {
    let problems: HashMap<&str, &str> = mibs.modules().filter(|it| !it.1.is_empty()).collect();
    let with_names: HashSet<&str> = mibs.objects().map(|object| object.module()).collect();
    report.names = mibs.objects().len();
    for (module, (file, _)) in found {
        let problem = problems.get(module.as_str());
        report.usable += usize::from(problem.is_none() || with_names.contains(module.as_str()));
        if let Some(&problem) = problem {
            report.note(&file, Some(module), problem.to_owned());
        }
    }
    report.problems.sort();
}

impl AddReport {
    fn note(&mut self, file: &Path, module: Option<String>, problem: String) {
        self.problems.push(Problem {
            file: file.to_owned(),
            module,
            problem,
        });
    }
}
