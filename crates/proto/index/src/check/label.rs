//! Which label a field needs, and which it may not have.

use proto_syntax::{Edition, FieldType, Label, Severity, TypeName};

use super::checker::Checker;
use super::field::is_map;
use super::places::Place;
use crate::Edit;
use crate::schema::Field;
use crate::schema::features::Feature;

impl<'a> Checker<'a, '_> {
    pub(super) fn check_label(&mut self, field: Field<'a>) {
        if let Some((problem, is_removable)) = self.forbidden_label(field) {
            let label = self.label_offset(field).span(self.syntax);
            self.error("LABEL_NOT_ALLOWED", label, problem);
            return self.offer_fix(is_removable.then(|| self.word_removal(label)));
        }
        let is_in_oneof = field.syntax.oneof.is_some();
        let (rule, problem) = match (field.syntax.label, self.edition) {
            _ if is_map(field) && is_in_oneof => (
                "MAP_INVALID",
                "a oneof cannot hold a map; wrap it in a message",
            ),
            _ if is_map(field) && field.is_extension() => (
                "MAP_INVALID",
                "an extension cannot be a map; wrap it in a message",
            ),
            _ if is_map(field) || is_in_oneof => return,
            (Label::Unstated, Edition::Proto2) if self.states_syntax() => {
                let offset = self.type_offset(field);
                self.error(
                    "LABEL_MISSING",
                    offset,
                    "a proto2 field needs `optional`, `required` or `repeated`",
                );
                return self.offer_fix([Edit::insert(offset, "optional ")]);
            }
            (Label::Unstated, Edition::Proto2) => (
                "LABEL_MISSING",
                "a proto2 field needs `optional`, `required` or `repeated`; or start the file with `syntax = \"proto3\";`",
            ),
            (Label::Unstated, _) if self.starts_with_visibility(field) => (
                "VISIBILITY_INVALID",
                "`export` and `local` apply only to a message or an enum; write a type of that name with its package",
            ),
            (Label::Required, _) => return self.check_required(field),
            _ => return,
        };
        self.error(rule, self.type_offset(field), problem);
    }

    /// The problem, and whether the field means the same without its label.
    fn forbidden_label(&self, field: Field) -> Option<(&'static str, bool)> {
        let is_in_oneof = field.syntax.oneof.is_some();
        Some(match field.syntax.label {
            Label::Unstated => return None,
            Label::Repeated if is_in_oneof => (
                "a field of a oneof cannot be repeated; wrap it in a message",
                false,
            ),
            _ if is_in_oneof => ("a field of a oneof takes no label; remove it", true),
            _ if is_map(field) => ("a map takes no label; remove it", true),
            Label::Optional if self.has_editions() => (
                "editions have no `optional`; remove it, since fields have presence by default",
                field.feature(Feature::FieldPresence) != "IMPLICIT",
            ),
            Label::Required if self.has_editions() => (
                "editions have no `required`; use `[features.field_presence = LEGACY_REQUIRED]`",
                false,
            ),
            _ => return None,
        })
    }

    fn check_required(&mut self, field: Field<'a>) {
        let is_proto3 = self.edition == Edition::Proto3;
        if !is_proto3 && !field.is_extension() {
            return;
        }
        let label = self.label_offset(field).span(self.syntax);
        let (problem, fix) = if is_proto3 {
            (
                "proto3 has no `required`; remove it",
                self.word_removal(label),
            )
        } else {
            (
                "an extension cannot be required; make it `optional`",
                Edit::replace(label, "optional"),
            )
        };
        self.report_at_distance(
            "LABEL_NOT_ALLOWED",
            Severity::Error,
            self.type_offset(field),
            label,
            problem,
        );
        self.offer_fix([fix]);
    }

    fn starts_with_visibility(&self, field: Field) -> bool {
        self.edition >= Edition::Edition2024
            && !field.is_extension()
            && matches!(field.syntax.field_type, FieldType::Single(TypeName::Named(name))
                if matches!(self.syntax.name(name).split('.').next(), Some("export" | "local")))
    }
}
