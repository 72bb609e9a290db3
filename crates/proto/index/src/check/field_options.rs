//! The standard options and features that suit only some fields.

use proto_syntax::{Edition, FieldType, Scalar, TypeName, Value};

use super::checker::Checker;
use super::field::{Held, is_delimited, is_map};
use super::options::{Notation, scalar_problem};
use crate::schema::features::Feature;
use crate::schema::options::settings::Settings;
use crate::schema::{Field, Item};

/// Each is true also where the type is not known.
struct MayBe {
    message: bool,
    packable: bool,
}

impl MayBe {
    fn of(field: Field, held: Held) -> MayBe {
        let is_sized = matches!(
            held,
            Held::Message(_) | Held::Scalar(Scalar::String | Scalar::Bytes)
        );
        MayBe {
            message: is_map(field) || matches!(held, Held::Message(_) | Held::Unknown),
            packable: field.is_repeated() && !is_map(field) && !is_sized,
        }
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn check_field_options(&mut self, field: Field<'a>, held: Held<'a>) {
        self.check_json_name_option(field);
        self.check_default(field, held);
        let (settings, may_be) = (Settings::of(Item::Field(field)), MayBe::of(field, held));
        let is_long = !is_map(field)
            && matches!(
                held,
                Held::Scalar(
                    Scalar::Int64
                        | Scalar::Uint64
                        | Scalar::Sint64
                        | Scalar::Fixed64
                        | Scalar::Sfixed64
                )
            );
        let is_lazy = settings.is_true("lazy") || settings.is_true("unverified_lazy");
        let rules = [
            (
                is_lazy && (!may_be.message || is_delimited(field)),
                "only a field that holds a length-prefixed message can be lazy; remove the option",
            ),
            (
                field.is_extension() && settings.is_true("unverified_lazy"),
                "an extension cannot be `unverified_lazy`; remove the option",
            ),
            (
                !self.has_editions() && settings.is_true("packed") && !may_be.packable,
                "only repeated numbers, bools and enums can be packed; remove the option",
            ),
            (
                matches!(settings.word("jstype"), Some("JS_STRING" | "JS_NUMBER")) && !is_long,
                "`jstype` applies only to 64-bit integers; remove it",
            ),
            (
                self.edition >= Edition::Edition2024 && settings.get("ctype").is_some(),
                "edition 2024 has no `ctype`; use `features.(pb.cpp).string_type`",
            ),
        ];
        for (_, problem) in rules.into_iter().filter(|(is_broken, _)| *is_broken) {
            self.error("OPTION_NOT_ALLOWED", self.type_offset(field), problem);
        }
        if self.has_editions() {
            self.check_field_features(field, held, &may_be);
        }
    }

    fn check_field_features(&mut self, field: Field<'a>, held: Held<'a>, may_be: &MayBe) {
        let settings = Settings::of(Item::Field(field));
        let states = |feature| settings.member("features", feature).is_some();
        let states_presence = states("field_presence");
        let is_string = matches!(held, Held::Scalar(Scalar::String))
            || matches!(
                field.syntax.field_type,
                FieldType::Map {
                    key: TypeName::Scalar(Scalar::String),
                    ..
                }
            );
        let is_packed = states("repeated_field_encoding")
            && field.feature(Feature::RepeatedFieldEncoding) == "PACKED";
        let is_implicit = field.feature(Feature::FieldPresence) == "IMPLICIT";
        let rules = [
            (
                settings.get("packed").is_some(),
                "editions have no `packed`; use `features.repeated_field_encoding`",
            ),
            (
                settings.get("default").is_some() && !field.is_repeated() && !field.has_presence(),
                "a field with implicit presence cannot have a default; set `features.field_presence = EXPLICIT`",
            ),
            (
                states_presence && field.syntax.oneof.is_some(),
                "a field of a oneof always has presence; remove `features.field_presence`",
            ),
            (
                states_presence && field.is_repeated(),
                "a repeated field or a map has no presence; remove `features.field_presence`",
            ),
            (
                states_presence && field.is_extension(),
                "an extension cannot set `features.field_presence`; remove it",
            ),
            (
                states_presence && is_implicit && matches!(held, Held::Message(_)),
                "a message field cannot have implicit presence; remove `features.field_presence`",
            ),
            (
                states("repeated_field_encoding") && !field.is_repeated(),
                "`features.repeated_field_encoding` applies only to repeated fields; remove it",
            ),
            (
                is_packed && !may_be.packable,
                "only repeated numbers, bools and enums can be `PACKED`; remove the feature",
            ),
            (
                states("utf8_validation") && !is_string,
                "`features.utf8_validation` applies only to strings; remove it",
            ),
            (
                states("message_encoding") && (!may_be.message || is_map(field)),
                "`features.message_encoding` applies only to message fields, and not to maps; remove it",
            ),
        ];
        if let Some((_, problem)) = rules.into_iter().find(|(is_broken, _)| *is_broken) {
            self.error("FEATURE_INVALID", field.syntax.name.start, problem);
        }
    }

    fn check_default(&mut self, field: Field<'a>, held: Held<'a>) {
        let mut settings = Settings::of(Item::Field(field)).each("default");
        let Some(setting) = settings.next() else {
            return;
        };
        if let Some(again) = settings.next() {
            self.error(
                "OPTION_DUPLICATE",
                again,
                "`default` is already set; remove one",
            );
        }
        let problem = match held {
            _ if self.edition == Edition::Proto3 => {
                Some("proto3 has no explicit defaults; remove it".to_owned())
            }
            _ if field.is_repeated() => {
                Some("a repeated field or a map cannot have a default; remove it".to_owned())
            }
            Held::Message(_) => Some("a message field cannot have a default; remove it".to_owned()),
            Held::Scalar(scalar) => {
                scalar_problem(self.syntax, scalar, &setting.value, Notation::Default)
                    .map(|it| format!("the default {it}"))
            }
            Held::Enum(enumeration) => self
                .enum_value(enumeration, &setting.value, Notation::Default)
                .err()
                .map(|it| format!("the default {it}")),
            Held::Unknown => None,
        };
        if let Some(problem) = problem {
            self.error("DEFAULT_INVALID", self.value_offset(setting), problem);
            if let (
                Held::Enum(enumeration),
                Value::Word {
                    word,
                    negative: false,
                },
            ) = (held, &setting.value)
                && enumeration
                    .values()
                    .all(|it| it.name() != self.syntax.text(*word))
            {
                self.offer_near_miss(*word, enumeration.values().map(|it| it.name()));
            }
        }
    }
}
