//! Options, against the fields and extensions that declare them. This module follows an option's
//! name; its children check the value, and whether the option may stand where it does.

mod scalar;
mod support;
mod text;
mod value;

use std::borrow::Cow;

use foldhash::HashMap;
use proto_syntax::{Edition, NamePart, OptionSetting, Severity, Span};

pub(super) use self::scalar::{Notation, scalar_problem};
use super::checker::Checker;
use super::damage::is_intact;
use super::places::Place;
use super::survey::descriptor;
use crate::Edit;
use crate::resolver::{Named, Scope, Use};
use crate::schema::options::settings::is_field;
use crate::schema::options::site::{self, FIELD, FILE, Site, TARGETS};
use crate::schema::{Field, Item, Message, Shape, Type};
use crate::scope::Wanted;

/// A message value within the options of one declaration; 0 is the whole of them.
type Node = usize;

/// What one declaration's options have set so far.
struct Reading<'a> {
    site: Site<'a>,
    /// The one being read.
    setting: &'a OptionSetting,
    /// Where its value is, once a diagnostic has needed that.
    value_span: Option<Span>,
    /// By holder and field number.
    set: HashMap<(Node, i32), Node>,
    nodes: Node,
}

impl Reading<'_> {
    fn new_node(&mut self) -> Node {
        self.nodes += 1;
        self.nodes
    }

    /// The node of a singular field, and whether that was set before.
    fn enter(&mut self, holder: Node, number: i32) -> (Node, bool) {
        let new = self.new_node();
        let node = *self.set.entry((holder, number)).or_insert(new);
        (node, node != new)
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn check_options(&mut self, site: Site<'a>) {
        let Some((setting, standard)) = site
            .settings
            .first()
            .and_then(|first| Some((first, self.options_message(site.target.options_type)?)))
        else {
            return;
        };
        let mut reading = Reading {
            site,
            setting,
            value_span: None,
            set: HashMap::default(),
            nodes: 0,
        };
        for setting in site.options() {
            let is = |name| is_field(self.syntax, setting.name[0], name);
            if is("uninterpreted_option") {
                self.error(
                    "OPTION_NOT_ALLOWED",
                    setting,
                    "`uninterpreted_option` is for protoc's own use; remove it",
                );
            } else if is("features") && !self.has_editions() {
                self.report_at_distance("FEATURE_INVALID", Severity::Error, self.owner_offset(site), setting.span(self.syntax), "features need an edition; remove them, or state `edition = \"2023\";` in place of `syntax`");
            } else {
                (reading.setting, reading.value_span) = (setting, None);
                self.check_setting(&mut reading, standard);
            }
        }
        self.check_stated_support(site);
    }

    /// Where protoc puts what is wrong with a declaration's features.
    fn owner_offset(&self, site: Site) -> u32 {
        if site.target == FILE {
            self.start
        } else {
            site.offset
        }
    }

    /// From the `descriptor.proto` that the file sees, else from the built-in one.
    fn options_message(&self, name: &str) -> Option<Message<'a>> {
        let mut files = self
            .descriptor
            .into_iter()
            .chain(descriptor(self.file.index));
        files.find_map(|file| match file.declared(Scope::Package, name)? {
            Named::Item(Item::Message(message)) => Some(message),
            _ => None,
        })
    }

    /// `None` if the name leads nowhere.
    fn check_setting(&mut self, reading: &mut Reading<'a>, standard: Message<'a>) -> Option<()> {
        let setting = reading.setting;
        let (last, path) = setting.name.split_last()?;
        let (mut holder, mut node) = (standard, 0);
        for &part in path {
            let field = self.option_field(reading, holder, part)?;
            let name = field.name();
            let problem = match field.shape() {
                Shape::Plain(Type::Unresolved(_)) => return None,
                _ if field.is_repeated() => {
                    format!("`{name}` is repeated, so set each element whole, as in `= {{ … }}`")
                }
                Shape::Plain(Type::Message(inner)) | Shape::Group(inner) => {
                    (holder, node) = (inner, reading.enter(node, field.number()).0);
                    continue;
                }
                _ => format!(
                    "`{name}` is not a message, so nothing can follow it in an option's name"
                ),
            };
            self.error("OPTION_NOT_ALLOWED", setting, problem);
            return None;
        }
        let field = self.option_field(reading, holder, *last)?;
        let (node, was_set) = if field.is_repeated() {
            (reading.new_node(), false)
        } else {
            reading.enter(node, field.number())
        };
        if was_set {
            self.error(
                "OPTION_DUPLICATE",
                setting,
                format_args!(
                    "option `{}` is already set; remove one",
                    self.option_name(setting)
                ),
            );
            return None;
        }
        self.check_value(reading, node, &field.shape(), &setting.value, None);
        Some(())
    }

    fn option_field(
        &mut self,
        reading: &mut Reading<'a>,
        holder: Message<'a>,
        part: NamePart,
    ) -> Option<Field<'a>> {
        let setting = reading.setting;
        let field = match part {
            NamePart::Field(written) => {
                let name = self.syntax.text(written);
                let field = holder.field_named(name);
                if field.is_none()
                    && let Some(problem) = self.unknown_option(reading, holder, name)
                {
                    self.report_at_distance(
                        "OPTION_NOT_FOUND",
                        Severity::Error,
                        setting,
                        written,
                        problem,
                    );
                    if target_of(holder.full_name()).is_none() {
                        self.amend_unknown_member(Item::Message(holder), written);
                    } else {
                        self.offer_option_name(reading, holder, written);
                    }
                }
                field?
            }
            NamePart::Extension(name) => {
                let Item::Field(field) = self.resolve(reading.site.scope, name, Use::Option)?
                else {
                    return None;
                };
                let (option, extendee) = (Item::Field(field).id(), Item::Message(holder).id());
                if self.extendees.get(&option) != Some(&extendee)
                    && let Some(problem) = self.misplaced(field, holder)
                {
                    self.error(
                        "OPTION_NOT_ALLOWED",
                        setting,
                        format_args!("`({})` {problem}", self.syntax.name(name)),
                    );
                    return None;
                }
                self.extendees.insert(option, extendee);
                field
            }
        };
        if field.file.id == self.file.id
            && is_field(self.syntax, reading.setting.name[0], "features")
        {
            self.error("FEATURE_INVALID", setting, "a feature cannot be used in the file that defines it; move its definition to another");
            return None;
        }
        self.check_support(reading, Item::Field(field));
        Some(field)
    }

    fn unknown_option(
        &mut self,
        reading: &Reading,
        holder: Message<'a>,
        name: &str,
    ) -> Option<String> {
        if !is_field(self.syntax, reading.setting.name[0], name)
            || target_of(holder.full_name()).is_none()
        {
            return self.unknown_field(holder, name);
        }
        if self.edition > Edition::Edition2024 {
            return None;
        }
        let remedy = if let Some(other) = self.target_with_option(name) {
            format!("; it belongs on {}", other.noun)
        } else if self.custom_option(name).is_some() {
            format!("; a custom option needs parentheses: `({name})`")
        } else {
            self.did_you_mean(name, option_names(reading.site, holder))
        };
        Some(format!(
            "{} has no option `{name}`{remedy}",
            reading.site.target.noun
        ))
    }

    fn target_with_option(&self, name: &str) -> Option<site::Target> {
        TARGETS.into_iter().find(|target| {
            let options = self.options_message(target.options_type);
            options.is_some_and(|it| it.field_named(name).is_some())
        })
    }

    fn custom_option(&self, name: &str) -> Option<Item<'a>> {
        self.file.resolve(Scope::Package, name, Wanted::Option)
    }

    /// Offers a fix for the name of a standard option that `holder` lacks.
    fn offer_option_name(&mut self, reading: &Reading, holder: Message<'a>, written: Span) {
        let name = self.syntax.text(written);
        match self.custom_option(name) {
            _ if self.target_with_option(name).is_some() => {}
            Some(Item::Field(field)) if self.misplaced(field, holder).is_none() => {
                self.offer_fix([Edit::replace(written, format!("({name})"))]);
            }
            Some(_) => {}
            None => self.offer_near_miss(written, option_names(reading.site, holder)),
        }
    }

    /// `None` if a syntax error may have hidden the field, or a later edition may have brought it.
    fn unknown_field(&mut self, holder: Message<'a>, name: &str) -> Option<String> {
        let may_be_new = self.edition > Edition::Edition2024 && !holder.file.is_listed();
        (is_intact(holder.file) && !may_be_new).then(|| {
            let remedy = self.did_you_mean(name, holder.fields().map(Field::name));
            format!("`{}` has no field `{name}`{remedy}", holder.full_name())
        })
    }

    /// Why `field` is not one of `holder`, as the rest of a sentence about it.
    fn misplaced(&self, field: Field<'a>, holder: Message<'a>) -> Option<String> {
        let owner = match field.extendee() {
            Some(Type::Message(extendee)) => extendee.full_name(),
            Some(_) => return None,
            None => field.scope(),
        };
        (owner != holder.full_name()).then(|| match (target_of(owner), target_of(holder.full_name())) {
            _ if !field.is_extension() => format!("means the field `{owner}.{}` here; write the option's full name, with a leading dot", field.name()),
            (Some(right), Some(wrong)) => format!("is an option of {}, not of {}; move it", right.noun, wrong.noun),
            _ => format!("extends `{owner}`, not `{}`", holder.full_name()),
        })
    }

    fn option_name(&self, setting: &OptionSetting) -> String {
        let parts = setting.name.iter().map(|part| match *part {
            NamePart::Field(name) => self.syntax.text(name).to_owned(),
            NamePart::Extension(name) => format!("({})", self.syntax.name(name)),
        });
        parts.collect::<Vec<_>>().join(".")
    }
}

/// The names that need no parentheses at `site`, whose options `holder` declares.
fn option_names<'a>(
    site: Site,
    holder: Message<'a>,
) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
    let own: &[_] = if site.target == FIELD {
        &["default", "json_name"]
    } else {
        &[]
    };
    (holder.fields().map(Field::name)).chain(own.iter().map(|&name| name.into()))
}

fn target_of(options_type: &str) -> Option<site::Target> {
    let name = options_type.strip_prefix("google.protobuf.")?;
    TARGETS
        .into_iter()
        .find(|target| target.options_type == name)
}
