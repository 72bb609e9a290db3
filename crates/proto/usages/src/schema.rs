//! The schema as one language spells it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};
use proto_index::{Index, Item, Shape, Type, fold};

use crate::languages::{Fit, Form, Language};
use crate::naming::{is_version, nesting, parts};

pub(crate) type Generated<'a> = (Item<'a>, Form);

type Table<'a> = HashMap<String, Vec<Generated<'a>>>;

/// Copies of a declaration in several files are one item to the application.
pub(crate) fn is_same(a: Item, b: Item) -> bool {
    a.kind() == b.kind() && a.name() == b.name() && a.full_name() == b.full_name()
}

pub(crate) fn declaration<'a>(of: &Type<'a>) -> Option<Item<'a>> {
    match of {
        Type::Message(message) => Some(Item::Message(*message)),
        Type::Enum(enumeration) => Some(Item::Enum(*enumeration)),
        Type::Scalar(_) | Type::Unresolved(_) => None,
    }
}

/// The message or enum that a field holds, or that an RPC returns.
pub(crate) fn held(item: Item<'_>) -> Option<Item<'_>> {
    match item {
        Item::Method(method) => declaration(&method.output().message),
        Item::Field(field) => match field.shape() {
            Shape::Plain(value) | Shape::Map { value, .. } => declaration(&value),
            Shape::Group(message) => Some(Item::Message(message)),
        },
        _ => None,
    }
}

pub(crate) struct Schema<'a> {
    index: &'a Index,
    language: &'static Language,
    wanted: &'a [Item<'a>],
    /// The names that stand in a module.
    free: OnceLock<Table<'a>>,
    /// The names of members, by the full name of what has them.
    members: Mutex<HashMap<String, Arc<Table<'a>>>>,
    /// For the name of each wanted field or RPC, the others that have it too.
    namesakes: OnceLock<HashMap<String, Vec<Item<'a>>>>,
    /// All fields and RPCs, by their folded names.
    folded: OnceLock<HashMap<String, Vec<Item<'a>>>>,
}

impl<'a> Schema<'a> {
    pub(crate) fn new(
        index: &'a Index,
        language: &'static Language,
        wanted: &'a [Item<'a>],
    ) -> Schema<'a> {
        Schema {
            index,
            language,
            wanted,
            free: OnceLock::new(),
            members: Mutex::default(),
            namesakes: OnceLock::new(),
            folded: OnceLock::new(),
        }
    }

    fn table(
        &self,
        items: impl Iterator<Item = Item<'a>>,
        keeps: impl Fn(Item, Form) -> bool,
    ) -> Table<'a> {
        let mut table = Table::default();
        for item in items {
            for name in (self.language.names)(item)
                .into_iter()
                .filter(|it| keeps(item, it.form))
            {
                table.entry(name.text).or_default().push((item, name.form));
            }
        }
        table
    }

    /// What `name` is in an imported module, and how sure it is that the module is generated.
    pub(crate) fn in_module(&self, module: &str, name: &str) -> Option<(Generated<'a>, Fit)> {
        let free = self.free.get_or_init(|| {
            // Most items are plain fields, which have only the names of members.
            let is_plain = |it: &Item| matches!(it, Item::Field(it) if it.oneof().is_none() && !it.is_extension());
            let items = self.index.all_files().flat_map(|it| it.items()).filter(|it| !is_plain(it));
            self.table(items, |_, form| !matches!(form, Form::Member | Form::Setter))
        });
        let candidates = free.get(name)?;
        let words: Vec<_> = parts(module).map(fold).collect();
        let scored = candidates.iter().filter_map(|&(item, form)| {
            let (file, fit) = (item.file(), (self.language.holds)(module, item.file()));
            let has = |part: &str| words.contains(&fold(part));
            let version = parts(file.package()).find(|it| is_version(it));
            let is_other_version =
                version.is_some_and(|it| !has(it)) && words.iter().any(|it| is_version(it));
            if fit == Fit::No
                || fit == Fit::Maybe && is_other_version
                || form == Form::Oneof && !has(&item.name())
            {
                return None;
            }
            let outer = nesting(item).into_iter().rev().skip(1);
            let unnamed = outer
                .filter(|it| !has(it) && !name.starts_with(it.as_str()))
                .count();
            let path = parts(file.package()).chain(parts(file.name()));
            let shared = path.filter(|it| has(it)).count();
            // What nothing tells apart is taken for the wanted item, so that no usage is lost.
            let is_wanted = self
                .wanted
                .iter()
                .take(64)
                .any(|it| it.file().package() == file.package());
            Some((
                (fit, std::cmp::Reverse(unnamed), shared, is_wanted),
                (item, form),
            ))
        });
        scored
            .max_by_key(|it| it.0)
            .map(|(score, found)| (found, score.0))
    }

    /// A field, value, RPC or nested type of `owner`, or another of its own names.
    pub(crate) fn member(&self, owner: Item<'a>, name: &str) -> Option<Generated<'a>> {
        self.members_of(owner).get(name).map(|it| it[0])
    }

    /// As [`Self::member`], but only a type.
    pub(crate) fn nested(&self, owner: Item<'a>, name: &str) -> Option<Generated<'a>> {
        let table = self.members_of(owner);
        table
            .get(name)?
            .iter()
            .copied()
            .find(|it| it.1 == Form::Plain)
    }

    fn members_of(&self, owner: Item<'a>) -> Arc<Table<'a>> {
        let full_name = owner.full_name();
        let members = || self.members.lock().unwrap_or_else(PoisonError::into_inner);
        let known = members().get(&*full_name).cloned();
        known.unwrap_or_else(|| {
            let is_nested = |it: &Item| {
                it.full_name()
                    .rsplit_once('.')
                    .is_some_and(|it| it.0 == full_name)
            };
            let nested: Vec<_> = owner.file().symbols().filter(is_nested).collect();
            let values = nested
                .iter()
                .filter(|it| matches!(it, Item::Enum(_)))
                .flat_map(|it| it.members());
            let items = owner
                .members()
                .chain(nested.iter().copied())
                .chain(values)
                .chain([owner]);
            let is_message = matches!(owner, Item::Message(_));
            let keeps = |item: Item, form| {
                !(is_message && matches!(item, Item::Value(_)) && form == Form::Member)
            };
            let table = Arc::new(self.table(items, keeps));
            members().insert(full_name.to_string(), Arc::clone(&table));
            table
        })
    }

    /// The services of an item's package.
    pub(crate) fn services_beside(&self, item: Item<'a>) -> impl Iterator<Item = Item<'a>> {
        let package = item.file().package();
        let files = self.index.files().filter(move |it| it.package() == package);
        files
            .flat_map(|it| it.symbols())
            .filter(|it| matches!(it, Item::Service(_)))
    }

    /// The fields and RPCs that have a name, whatever its capitals and underscores.
    pub(crate) fn spelled(&self, name: &str) -> &[Item<'a>] {
        let table = self.folded.get_or_init(|| {
            let mut table: HashMap<_, Vec<_>> = HashMap::default();
            let items = self.index.files().flat_map(|it| it.items());
            for it in items.filter(|it| matches!(it, Item::Field(_) | Item::Method(_))) {
                table.entry(fold(&it.name())).or_default().push(it);
            }
            table
        });
        table.get(&fold(name)).map_or(&[], Vec::as_slice)
    }

    /// The other fields or RPCs that have a wanted one's name.
    pub(crate) fn namesakes(&self, item: Item<'a>) -> impl Iterator<Item = Item<'a>> {
        let table = self.namesakes.get_or_init(|| {
            let names: HashSet<_> = self.wanted.iter().map(|it| it.name()).collect();
            let mut table: HashMap<_, Vec<_>> = HashMap::default();
            for it in self
                .index
                .files()
                .flat_map(|it| it.items())
                .filter(|it| names.contains(&it.name()))
            {
                table.entry(it.name().into_owned()).or_default().push(it);
            }
            table
        });
        let all = table.get(&*item.name()).into_iter().flatten().copied();
        all.filter(move |it| it.kind() == item.kind() && !is_same(*it, item))
    }
}
