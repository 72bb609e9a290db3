//! Finds what became of each definition of the earlier version.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::image::Image;
use super::member::{Body, Member};
use super::outline::{Definition, Identity, Outline, Outlines};
use super::pairing::Pair;
use super::report::{Report, Rule, Site};
use super::{additions, cautions, rules};
use crate::Baseline;
use crate::baseline::Fate;
use crate::schema::Item;

/// The definitions that are new to their files, each with the outline that has it. One that moved
/// is among them, and a copy that was there all along is not.
type Arrivals<'o, 'a> = HashMap<&'o Identity, (Definition<'a>, &'o Outline<'a>)>;

pub(super) fn compare<'a>(
    baseline: &'a Baseline,
    image: &Image<'a>,
    pairs: &[Pair<'a>],
) -> Report<'a> {
    let outlines: Vec<Outlines> = (pairs_within(baseline, image, pairs).into_par_iter())
        .map(|[old, new]| {
            let outline = |file: Option<_>, other| Some(Outline::new(file?, other));
            [outline(old, new), outline(new, old)]
        })
        .collect();
    let mut arrivals = Arrivals::default();
    for [old, new] in &outlines {
        let Some(new) = new else { continue };
        for (identity, definition) in &new.definitions {
            if old.as_ref().is_none_or(|old| old.find(identity).is_none()) {
                arrivals.entry(identity).or_insert((*definition, new));
            }
        }
    }
    let reports = outlines
        .par_iter()
        .map(|pair| compare_files(baseline, image, pair, &arrivals));
    let mut report = reports.reduce(Report::default, Report::merge);

    let unread: HashSet<_> = report
        .damaged
        .iter()
        .chain(&report.left_out)
        .cloned()
        .collect();
    let is_unread = |pair: &&Outlines| {
        pair.iter()
            .flatten()
            .any(|it| unread.contains(it.file.path()))
    };
    let unsettled = (outlines.iter().filter(is_unread))
        .flat_map(|pair| pair.iter().flatten().map(|it| it.file.package()))
        .collect();
    rules::package::compare(&mut report, image, &outlines, &unsettled);
    let settled: Vec<_> = (outlines.iter().filter(|pair| !is_unread(pair)))
        .filter_map(|[old, new]| Some((old.as_ref()?, new.as_ref())))
        .collect();
    cautions::routes::compare(&mut report, &outlines, &settled);
    report.additions = additions::find(image, &outlines);
    report
}

/// A file from elsewhere that is no longer imported is left out, unless buf would count it.
fn pairs_within<'a>(
    baseline: &'a Baseline,
    image: &Image<'a>,
    pairs: &[Pair<'a>],
) -> Vec<Pair<'a>> {
    let dropped = image.dropped_imports(baseline);
    (pairs.iter())
        .map(|pair| pair.map(|file| file.filter(|file| image.has(*file))))
        .filter(|[old, new]| new.is_some() || old.is_some_and(|old| image.owns(old)))
        .chain(dropped.into_iter().map(|old| [Some(old), None]))
        .collect()
}

fn compare_files<'a>(
    baseline: &Baseline,
    image: &Image<'a>,
    pair: &Outlines<'a>,
    arrivals: &Arrivals<'_, 'a>,
) -> Report<'a> {
    let mut report = Report::default();
    let damaged = pair.iter().flatten().filter(|it| !it.damage.is_none());
    report
        .damaged
        .extend(damaged.map(|it| it.file.path().to_owned()));
    let [Some(old), new] = pair else {
        return report;
    };
    let is_buf = baseline.index.linked.is_buf && image.current.linked.is_buf;
    let file = Item::File(old.file);
    let is_deleted =
        || old.file.is_listed() && matches!(baseline.fate(old.file.path()), Fate::Deleted);
    let mut is_settled = new.as_ref().is_some_and(|new| new.damage.is_none());
    match new {
        Some(new) if is_settled && old.damage.is_none() => {
            rules::file::compare(&mut report, old.file, new.file);
        }
        Some(_) => {}
        None if !image.owns(old.file) && !is_deleted() => {
            let message = "The module no longer imports this file. That breaks no client, but buf \
                counts it as deleted unless it runs with --exclude-imports.";
            let site = Site::deleted(file, file);
            report.add(Rule::source("FILE_NO_DELETE"), site, message.to_owned());
        }
        None => match (baseline.fate(old.file.path()), is_buf) {
            (Fate::Deleted, _) | (Fate::Excluded, true) => {
                let message = "The file was deleted, renamed or moved.".to_owned();
                report.add(
                    Rule::source("FILE_NO_DELETE"),
                    Site::deleted(file, file),
                    message,
                );
                is_settled = true;
            }
            _ => report.left_out.push(old.file.path().to_owned()),
        },
    }
    compare_definitions(&mut report, old, new.as_ref(), arrivals, is_settled);
    report
}

/// `is_settled` says that what is not found in the current version is truly gone from this file.
fn compare_definitions<'a>(
    report: &mut Report<'a>,
    old: &Outline<'a>,
    new: Option<&Outline<'a>>,
    arrivals: &Arrivals<'_, 'a>,
    is_settled: bool,
) {
    for (identity, earlier) in &old.definitions {
        if old.damage.covers(earlier.item()) {
            continue;
        }
        let stayed = new.and_then(|new| Some((new.find(identity)?, new)));
        let found = stayed.or_else(|| arrivals.get(identity).copied());
        match (found, earlier) {
            (Some((current, outline)), _) if !outline.damage.covers(current.item()) => {
                compare_definition(report, *earlier, current);
            }
            (None, Definition::Service(_)) if is_settled && old.file.is_listed() => {
                report.lost_methods.extend(earlier.item().members());
            }
            _ => {}
        }
        if let Some(new) = new {
            if found.is_none() && is_settled {
                report_lost_name(report, *earlier, new);
            }
            report_if_gone(report, *earlier, new, found.map(|(current, _)| current));
        }
    }
}

fn compare_definition<'a>(report: &mut Report<'a>, old: Definition<'a>, new: Definition<'a>) {
    match (old, new) {
        (Definition::Message(old), Definition::Message(new)) => {
            rules::message::compare(report, old, new);
            if let (Body::Declared(old), Body::Declared(new)) = (old, new) {
                cautions::validation::compare(report, old, new);
            }
        }
        (Definition::Enum(old), Definition::Enum(new)) => {
            rules::enumeration::compare(report, old, new);
        }
        (Definition::Service(old), Definition::Service(new)) => {
            rules::service::compare(report, old, new);
        }
        (Definition::Extension(old), Definition::Extension(new)) => {
            rules::field::compare(report, &Member::new(old), &Member::new(new));
        }
        _ => unreachable!("an identity includes the kind"),
    }
}

/// Peers know a service, a message in an `Any` and an extension by what `earlier` no longer has.
fn report_lost_name<'a>(report: &mut Report<'a>, earlier: Definition<'a>, new: &Outline<'a>) {
    let (id, message) = match earlier {
        Definition::Service(_) => (
            "SERVICE_NO_DELETE",
            "The service's full name is gone, so calls to it will fail.",
        ),
        Definition::Message(Body::Declared(_)) => (
            "MESSAGE_NO_DELETE",
            "The message's full name is gone, so an Any with its type URL can no longer be read.",
        ),
        Definition::Extension(_) => (
            "EXTENSION_NO_DELETE",
            "The extension was deleted or renumbered, or extends another message.",
        ),
        _ => return,
    };
    if let Some(holder) = new.holder_of(&earlier.local_name()) {
        let site = Site::deleted(earlier.item(), holder);
        report.add(Rule::data(id), site, message.to_owned());
    }
}

/// Generated code is imported by file, so it breaks also if the definition is now `elsewhere`.
fn report_if_gone<'a>(
    report: &mut Report<'a>,
    earlier: Definition<'a>,
    new: &Outline<'a>,
    elsewhere: Option<Definition>,
) {
    let (kind, name) = (earlier.kind(), earlier.local_name());
    if new.named(kind, &name).is_some() {
        return;
    }
    let Some(holder) = new.holder_of(&name) else {
        return;
    };
    let id = match earlier {
        Definition::Message(_) => "MESSAGE_NO_DELETE",
        Definition::Enum(_) => "ENUM_NO_DELETE",
        Definition::Service(_) => "SERVICE_NO_DELETE",
        Definition::Extension(_) => "EXTENSION_NO_DELETE",
    };
    let what = earlier.noun();
    let message = match elsewhere.map(|it| it.item().file()) {
        Some(file) if file.id != new.file.id => format!("The {what} was moved to {}.", file.name()),
        _ => format!("The {what} was deleted or renamed."),
    };
    report.add(
        Rule::source(id),
        Site::deleted(earlier.item(), holder),
        message,
    );
}
