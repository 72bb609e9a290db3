//! The findings that an edit reports, though the policy lets them pass.

use foldhash::HashSet;

use super::image::Image;
use super::policy::Policy;
use super::report::Report;
use super::{BreakingChange, Comparison, Level};

impl<'a> Comparison<'a> {
    /// Follows [`Comparison::take_findings`] of the same report.
    pub(super) fn take_changes_of_data(&mut self, image: &Image<'a>, report: &Report<'a>) {
        let told = self.changes.iter().map(|it| (it.earlier.id(), it.rule));
        let (told, mut added): (HashSet<_>, _) = (told.collect(), HashSet::default());
        let own = || (report.findings.iter()).filter(|it| image.owns(it.files()[1]));
        for finding in own() {
            let (rule, files) = (finding.rule, finding.files());
            if let Some(id) = rule.as_caution() {
                let is_exempt = files.iter().any(|it| image.policy.exempts(*it));
                self.cautions.extend(is_exempt.then(|| finding.named(id)));
            } else if let Some(id) = rule.as_change_of_data()
                && image.policy.ids(rule, files).is_empty()
            {
                let change = finding.named(id);
                if !told.contains(&(change.earlier.id(), id)) {
                    added.insert((change.earlier.id(), id));
                    self.changes.push(change);
                }
            }
        }
        // Whoever calls by a route that is gone or different fails for certain.
        let routes = (self.cautions).extract_if(.., |it| it.rule.starts_with("HTTP_ROUTE_"));
        self.changes.extend(routes.map(|it| BreakingChange {
            level: Some(Level::Json),
            ..it
        }));
        if let Policy::Level(level) = image.policy {
            let is_listed_now = |id, earlier| added.contains(&(earlier, id));
            let listed = own().filter(|it| it.rule.level > level).filter(|it| {
                (it.rule.id(Level::Source))
                    .is_some_and(|id| is_listed_now(id, it.named(id).earlier.id()))
            });
            self.stricter -= listed.count();
        }
    }
}
