//! Where and when an option may be used: its `targets`, and the editions of its `feature_support`.

use proto_syntax::{Edition, Severity};

use super::Reading;
use crate::check::checker::Checker;
use crate::check::places::name_offset;
use crate::schema::options::settings::{Settings, integer, string, word};
use crate::schema::options::site::{FILE, Site, TARGETS};
use crate::schema::{EnumValue, Item};

/// The values of `google.protobuf.Edition`, after `EDITION_`.
const EDITIONS: [(&str, i128); 14] = [
    ("UNKNOWN", 0),
    ("1_TEST_ONLY", 1),
    ("2_TEST_ONLY", 2),
    ("LEGACY", 900),
    ("PROTO2", 998),
    ("PROTO3", 999),
    ("2023", 1000),
    ("2024", 1001),
    ("2026", 1002),
    ("UNSTABLE", 9999),
    ("99997_TEST_ONLY", 99_997),
    ("99998_TEST_ONLY", 99_998),
    ("99999_TEST_ONLY", 99_999),
    ("MAX", 0x7fff_ffff),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Milestone {
    number: i128,
    name: &'static str,
}

fn milestone(is_wanted: impl Fn(&str, i128) -> bool) -> Option<Milestone> {
    let &(name, number) = EDITIONS
        .iter()
        .find(|(name, number)| is_wanted(name, *number))?;
    Some(Milestone { number, name })
}

struct Support {
    introduced: Option<Milestone>,
    deprecated: Option<Milestone>,
    removed: Option<Milestone>,
    deprecation_warning: Option<String>,
    removal_error: Option<String>,
}

impl Support {
    fn of(settings: Settings) -> Support {
        let member = |name| settings.member("feature_support", name);
        let text = |name| string(settings.file, member(name)?);
        let edition = |name| {
            let value = member(name)?;
            let stated = word(settings.file, value).and_then(|word| word.strip_prefix("EDITION_"));
            milestone(|name, number| Some(name) == stated || Some(number) == integer(value))
        };
        Support {
            introduced: edition("edition_introduced"),
            deprecated: edition("edition_deprecated"),
            removed: edition("edition_removed"),
            deprecation_warning: text("deprecation_warning"),
            removal_error: text("removal_error"),
        }
    }

    /// What stands against its use in the edition `now`, as the rest of a sentence about it.
    fn objection(self, now: Milestone) -> Option<(Severity, String)> {
        let since = |edition: Option<Milestone>| edition.filter(|it| *it <= now).map(|it| it.name);
        if let Some(edition) = self.introduced.filter(|it| *it > now) {
            Some((Severity::Error, format!("needs edition {}", edition.name)))
        } else if let Some(edition) = since(self.removed) {
            Some((
                Severity::Error,
                format!(
                    "was removed in edition {edition}. {}",
                    self.removal_error.unwrap_or_default()
                ),
            ))
        } else {
            let edition = since(self.deprecated)?;
            Some((
                Severity::Warning,
                format!(
                    "is deprecated since edition {edition}. {}",
                    self.deprecation_warning.unwrap_or_default()
                ),
            ))
        }
    }

    fn contradiction(&self) -> Option<&'static str> {
        let Support {
            introduced,
            deprecated,
            removed,
            ..
        } = *self;
        let rules = [
            (
                deprecated.is_some() && deprecated < introduced,
                "`edition_deprecated` cannot come before `edition_introduced`",
            ),
            (
                removed.is_some() && removed < introduced,
                "`edition_removed` cannot come before `edition_introduced`",
            ),
            (
                removed.is_some() && deprecated >= removed,
                "`edition_deprecated` must come before `edition_removed`",
            ),
            (
                deprecated.is_some() != self.deprecation_warning.is_some(),
                "`edition_deprecated` and `deprecation_warning` need each other",
            ),
            (
                removed.is_some() && removed != introduced && self.removal_error.is_none(),
                "`edition_removed` needs a `removal_error`",
            ),
            (
                removed.is_none() && self.removal_error.is_some(),
                "`removal_error` needs an `edition_removed`",
            ),
        ];
        rules
            .into_iter()
            .find(|(is_broken, _)| *is_broken)
            .map(|(_, problem)| problem)
    }
}

impl<'a> Checker<'a, '_> {
    /// Checks the use of `item`, which is a field or an enum value.
    pub(super) fn check_support(&mut self, reading: &Reading<'a>, item: Item<'a>) {
        let (settings, site) = (Settings::of(item), reading.site);
        if settings.all.is_empty() {
            return;
        }
        let targets = settings
            .each("targets")
            .filter_map(|it| word(settings.file, &it.value)?.strip_prefix("TARGET_TYPE_"));
        let targets: Vec<_> = targets.collect();
        if !targets.is_empty() && !targets.contains(&site.target.constant) {
            let nouns: Vec<_> = TARGETS
                .iter()
                .filter(|it| targets.contains(&it.constant))
                .map(|it| it.noun)
                .collect();
            self.error(
                "OPTION_NOT_ALLOWED",
                reading.setting,
                format_args!(
                    "`{}` cannot be set on {}; it belongs on {}",
                    item.name(),
                    site.target.noun,
                    nouns.join(" or ")
                ),
            );
        }
        let current = match self.edition {
            Edition::Proto2 => "PROTO2",
            Edition::Proto3 => "PROTO3",
            Edition::Edition2023 => "2023",
            Edition::Edition2024 => "2024",
            Edition::Later | Edition::Unstable => return,
        };
        if let Some((severity, problem)) = milestone(|name, _| name == current)
            .and_then(|now| Support::of(settings).objection(now))
        {
            let offset = if site.target == FILE {
                self.package_offset()
            } else {
                site.offset
            };
            let line = self.line(name_offset(reading.setting));
            self.report(
                "OPTION_WRONG_EDITION",
                severity,
                offset,
                format_args!("`{}` on line {line} {}", item.name(), problem.trim_end()),
            );
        }
    }

    pub(super) fn check_enum_option(&mut self, reading: &Reading<'a>, value: EnumValue<'a>) {
        self.check_support(reading, Item::Value(value));
        if value.number() == 0
            && value
                .parent
                .full_name()
                .starts_with("google.protobuf.FeatureSet.")
        {
            self.error(
                "FEATURE_INVALID",
                self.owner_offset(reading.site),
                format_args!(
                    "a feature cannot be `{}`; choose a real value",
                    value.name()
                ),
            );
        }
    }

    /// Checks the `feature_support` that a declaration states for itself.
    pub(super) fn check_stated_support(&mut self, site: Site<'a>) {
        if let Some(problem) = Support::of(Settings {
            file: self.syntax,
            all: site.settings,
        })
        .contradiction()
        {
            self.error("FEATURE_INVALID", site.offset, problem);
        }
    }
}
