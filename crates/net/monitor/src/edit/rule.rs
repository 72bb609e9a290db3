//! Sets and removes the limits of components and ports.

use std::sync::Arc;

use net_model::{Device, Invalid, Rule, RuleKind, RuleScope, Rules, Tag, some_of, valid_name};
use net_store::Change;
use net_text::{Text, catalogue};

use super::{Edited, Editor};
use crate::Error;

/// The kind, the tag, the node and the name say which rule is meant, and are as the user wrote them.
#[derive(Clone, Debug, Default)]
pub struct RuleRequest {
    pub kind: String,
    pub tag: Option<String>,
    pub node: Option<String>,
    pub name: Option<String>,
    pub warning: Option<f64>,
    pub critical: Option<f64>,
    pub minutes: Option<u32>,
    pub enabled: Option<bool>,
    pub action: RuleAction,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RuleAction {
    /// What the request leaves out stays as it is. A rule that is given a limit is enabled again.
    #[default]
    Merge,
    Replace,
    Remove,
}

impl RuleRequest {
    fn has_terms(&self) -> bool {
        let limit = self.warning.or(self.critical);
        limit.is_some() || self.minutes.is_some() || self.enabled.is_some()
    }

    fn applied_to(&self, old: &Rule) -> Result<Rule, Invalid> {
        if !self.has_terms() {
            return Err(Invalid::new("warning", catalogue::give_terms_of_rule()));
        }
        let new = Rule {
            warning: self.warning.or(old.warning),
            critical: self.critical.or(old.critical),
            minutes: self.minutes.or(old.minutes),
            is_enabled: self.enabled.unwrap_or(true),
            ..old.clone()
        };
        new.check().map(|()| new)
    }
}

impl Editor {
    /// Returns the rule as it is now, or as it was if it is removed. `kind` is the request's.
    pub async fn set_rule(
        &self,
        caller: &Text,
        kind: RuleKind,
        request: &RuleRequest,
    ) -> Result<Edited<Rule>, Error> {
        let _editing = self.replication.begin_edit().await?;
        let rules = self.inventory.rules();
        let (scope, device) = self.scope_of(request, &rules)?;
        let name = request.name.as_deref().filter(|it| !it.trim().is_empty());
        let name = name.map(|it| valid_name("name", it)).transpose()?;
        let blank = Rule::new(kind, scope, &name.unwrap_or_default());
        let (id, subject) = (blank.id(), self.subject_of(&blank));
        let old = rules.get(id);
        let new = match request.action {
            RuleAction::Merge => Some(request.applied_to(old.unwrap_or(&blank))?),
            RuleAction::Replace => Some(request.applied_to(&blank)?),
            RuleAction::Remove if request.has_terms() => {
                return Err(Invalid::new("remove", catalogue::removal_takes_no_terms()).into());
            }
            RuleAction::Remove => None,
        };
        let (rule, text) = match (old, &new) {
            (None, None) => return Err(self.no_such_rule(&blank, &rules).into()),
            (None, Some(_)) if rules.iter().len() >= Rules::MOST => {
                return Err(Invalid::new("kind", catalogue::too_many_rules(Rules::MOST)).into());
            }
            (None, Some(new)) => (new, catalogue::rule_set(subject, new.terms())),
            (Some(_), Some(new)) => (new, catalogue::rule_changed(subject, new.terms())),
            (Some(old), None) => (old, catalogue::rule_removed(subject)),
        };
        let change = (new.clone()).map_or(Change::RemoveRule(id), Change::PutRule);
        let audit = self.audit(caller, device.as_deref(), text);
        let edit = self.commit(vec![change], audit).await?;
        let edited = Edited::new(rule.clone(), edit);
        self.inventory.lock().put_rules(rules.replacing(id, new));
        Ok(edited)
    }

    fn scope_of(
        &self,
        request: &RuleRequest,
        rules: &Rules,
    ) -> Result<(RuleScope, Option<Arc<Device>>), Error> {
        match (&request.node, &request.tag) {
            (None, None) => Ok((RuleScope::All, None)),
            (Some(node), None) if node.trim() == "*" => Ok((RuleScope::All, None)),
            (Some(node), None) => {
                let device = self.inventory.device(node)?;
                Ok((RuleScope::Device(device.id), Some(device)))
            }
            (None, Some(given)) => {
                // A rule outlasts the last device of its tag, and can still be changed or removed.
                let tag = Tag::parse("tag", given)?;
                let means_all = matches!(tag.key(), "*" | "all")
                    && self.inventory.devices_with_tag(&tag).is_empty();
                let scope = RuleScope::Tag(tag);
                match rules.iter().find(|it| it.scope == scope) {
                    Some(rule) => Ok((rule.scope.clone(), None)),
                    None if means_all => Ok((RuleScope::All, None)),
                    None => Ok((RuleScope::Tag(self.inventory.known_tag(given)?), None)),
                }
            }
            _ => Err(Invalid::new("tag", catalogue::give_node_or_tag_of_rule()).into()),
        }
    }

    fn subject_of(&self, rule: &Rule) -> Text {
        let device = rule
            .device()
            .and_then(|id| self.inventory.device_with_id(id));
        rule.subject(device.as_deref())
    }

    fn no_such_rule(&self, wanted: &Rule, rules: &Rules) -> Invalid {
        let others = rules.iter().filter(|it| it.kind == wanted.kind);
        let others = some_of(others.map(|it| self.subject_of(it)), catalogue::more);
        let others = match others.is_empty() {
            true => catalogue::none(),
            false => Text::list(others),
        };
        Invalid::new(
            "kind",
            catalogue::no_such_rule(self.subject_of(wanted), others),
        )
    }
}
