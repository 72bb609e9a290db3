//! Names that a built-in dependency lacks. The project's own version of it may have them.

use proto_syntax::{Severity, Span};

use super::checker::{Checker, nearest};
use super::slips::is_only_slip;
use crate::resolver::{Named, Resolution, Use, last_part};
use crate::schema::{Item, Reserved, SchemaFile, Shape, Type};
use crate::scope::Wanted;
use crate::warnings::and_more;
use crate::{Edit, well_known};

impl<'a> Checker<'a, '_> {
    /// Amends the error just reported: that `holder`, a message or an enum, has no such member.
    pub(super) fn amend_unknown_member(&mut self, holder: Item<'a>, written: Span) {
        let name = self.syntax.text(written);
        let is_name = |entry| matches!(entry, Reserved::Name(it) if it == name);
        // An earlier version had what is reserved, however like another name it is.
        let is_reserved = match holder {
            Item::Message(message) => message.reserved().any(is_name),
            Item::Enum(enumeration) => enumeration.reserved().any(is_name),
            _ => false,
        };
        let members = holder.members().filter(|_| !is_reserved);
        self.amend_unknown(holder.file(), &holder.full_name(), written, members);
    }

    /// Amends the error just reported: that no option has the name that is `written`.
    pub(super) fn amend_unknown_option(&mut self, written: Span, failure: &Resolution) {
        let Resolution::NotInside {
            holder: Named::Package,
            full_name: package,
        } = failure
        else {
            return;
        };
        let text = self.syntax.text(written);
        let name = last_part(text);
        let full_name = format!("{package}.{name}");
        let lacks_only_import = well_known::declaring(&full_name).is_some()
            || (self.survey.symbols_named(name).iter()).any(|it| it.full_name() == full_name);
        if lacks_only_import || !full_name.ends_with(text.trim_start_matches('.')) {
            return;
        }
        let file = self.file;
        let files = || {
            file.visible_files(Wanted::Option)
                .filter(|it| it.package() == package)
        };
        if let Some(home) = files().find(|it| it.is_built_in()) {
            let options = files().flat_map(SchemaFile::symbols);
            let options: Vec<_> = options.filter(|it| Use::Option.accepts(*it)).collect();
            // Whichever of these files the option is in, its import is needed.
            let homes: Vec<_> = files().map(|it| it.id).collect();
            self.used.extend(homes);
            let start = written.end - name.len() as u32;
            self.amend_unknown(
                home,
                package,
                Span { start, ..written },
                options.into_iter(),
            );
        }
    }

    /// A near miss of a `known` name gets its fix. Any other is only a warning if `home` is built in.
    fn amend_unknown(
        &mut self,
        home: SchemaFile,
        holder: &str,
        written: Span,
        known: impl Iterator<Item = Item<'a>>,
    ) {
        let family = home.built_in_family();
        if family.is_none() && !self.may_suggest() {
            return;
        }
        let name = self.syntax.text(written);
        let known: Vec<_> = known.collect();
        let names: Vec<_> = known.iter().map(|it| it.name()).collect();
        let meant = nearest(name, names.iter().map(|it| (it, ())));
        let Some(reported) = self.diagnostics.last_mut() else {
            return;
        };
        if let Some((meant, ())) = meant {
            let is_certain = is_only_slip(name, meant, names.iter());
            reported.fix = Vec::from_iter(is_certain.then(|| Edit::replace(written, &**meant)));
        } else if let Some(hint) = hint(name, &known) {
            reported.message += &format!("; {hint}");
        } else if let Some(family) = family {
            reported.severity = Severity::Warning;
            reported.rule = "OPTION_NOT_BUILT_IN";
            reported.span = written;
            reported.message = format!(
                "the built-in copy of {} has no `{name:.200}` in `{holder}`; it is right only if the project's version has it",
                family.name()
            );
        }
    }
}

/// For a name that is spelt unlike every `known` one, and yet can only be a mistake for one.
fn hint(name: &str, known: &[Item]) -> Option<String> {
    const MOST_SHOWN: usize = 3;
    let lowercase = name.to_ascii_lowercase();
    let is_garbled = |item: &&Item| {
        let whole = item.name().to_ascii_lowercase();
        whole.starts_with(&lowercase)
            || (whole.strip_suffix(&lowercase)).is_some_and(|start| start.ends_with('_'))
            || whole.chars().eq(lowercase.chars().rev())
    };
    let holds_it = |item: &&Item| {
        matches!(item, Item::Field(field)
            if matches!(field.shape(), Shape::Plain(Type::Message(it)) if it.field_named(name).is_some()))
    };
    let listed = |items: Vec<&Item>| {
        let shown = items
            .iter()
            .take(MOST_SHOWN)
            .map(|it| format!("`{}`", it.name()));
        (!items.is_empty()).then(|| and_more(&Vec::from_iter(shown), items.len()))
    };
    (listed(known.iter().filter(holds_it).collect()).map(|it| format!("it is a field of {it}")))
        .or_else(|| {
            listed(known.iter().filter(is_garbled).collect()).map(|it| format!("the nearest: {it}"))
        })
}
