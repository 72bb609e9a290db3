//! The edits that mend a mistake. One is offered only where nothing else can have been meant.

use proto_syntax::Span;

use super::checker::Checker;
use super::slips::is_only_slip;
use crate::Edit;
use crate::diagnostic::statement;

impl Checker<'_, '_> {
    /// Gives the diagnostic just reported its fix.
    pub(super) fn offer_fix(&mut self, edits: impl IntoIterator<Item = Edit>) {
        if let Some(reported) = self.diagnostics.last_mut() {
            reported.fix = edits.into_iter().collect();
        }
    }

    /// Offers to replace `written` with the one candidate that it is a slip for.
    pub(super) fn offer_near_miss(
        &mut self,
        written: Span,
        candidates: impl Iterator<Item: AsRef<str>>,
    ) {
        if !self.may_suggest() {
            return;
        }
        let (name, candidates): (_, Vec<_>) = (self.syntax.text(written), candidates.collect());
        let meant = super::checker::nearest(name, candidates.iter().map(|it| (it, ())))
            .filter(|(meant, ())| is_only_slip(name, meant.as_ref(), candidates.iter()));
        self.offer_fix(meant.map(|(meant, ())| Edit::replace(written, meant.as_ref())));
    }

    /// Offers to remove the statement that `offset` is in. The token at `from` comes before it.
    pub(super) fn offer_removal(&mut self, from: u32, offset: u32) {
        // Each search reads from that token on, so a file gets only so many.
        if self.may_suggest() {
            let statement = statement::around(self.syntax, from, offset);
            self.offer_fix([statement::removal(self.syntax, statement)]);
        }
    }

    /// Removes a word and the blanks after it.
    pub(super) fn word_removal(&self, word: Span) -> Edit {
        let source = self.syntax.source();
        let rest = source[word.end as usize..].trim_start_matches([' ', '\t']);
        let end = (source.len() - rest.len()) as u32;
        Edit::replace(Span { end, ..word }, "")
    }
}
