//! What a running server has that differs from the files.
//!
//! The comparison starts from the services that both have. It covers the types that those reach,
//! and the other types in the packages of these, as far as the server's files declare them. A
//! project's other services, and what only they use, are no differences.

mod descriptor;
mod member;
mod question;
mod reflection;
mod served;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Instant;

use proto_index::{Index, Item, ItemKind, SchemaFile};

use self::member::Member;
use self::reflection::{Reflected, is_infrastructure};
use self::served::{Served, Symbol};
use crate::transport::block_on;
use crate::{Address, CallError, Headers};

pub struct Difference<'a> {
    pub kind: ItemKind,
    pub full_name: String,
    /// How the server declares it; `None` if it lacks it.
    pub server: Option<String>,
    /// Likewise for the files.
    pub files: Option<String>,
    /// It in the files, or else what would hold it.
    pub place: Option<Item<'a>>,
}

#[derive(Default)]
pub struct Comparison<'a> {
    /// What has changed comes first, then services, methods and the rest that one side lacks.
    pub differences: Vec<Difference<'a>>,
    /// How many services both have.
    pub shared_services: usize,
    /// The project's services that are left out, because this server does not serve them.
    pub unserved: Vec<String>,
    /// Why there may be more differences.
    pub gaps: Vec<String>,
}

/// Blocks until the server has answered. Options that change neither a message's bytes nor its
/// meaning are not compared.
pub fn compare<'a>(
    index: &'a Index,
    address: &Address,
    headers: &Headers,
    deadline: Instant,
) -> Result<Comparison<'a>, CallError> {
    let reflected = block_on(reflection::read(address, headers, deadline))?;
    let mut declared: HashMap<_, Vec<_>> = HashMap::new();
    for item in index.all_files().flat_map(SchemaFile::symbols) {
        if item.kind() != ItemKind::Extension {
            let copies = declared.entry(item.full_name().into_owned()).or_default();
            copies.push(item);
        }
    }
    let imports = index.all_files().flat_map(SchemaFile::imports);
    let absent_imports = imports.filter(|it| it.target.is_none()).map(|it| it.name);
    let comparer = Comparer {
        reflected: &reflected,
        served: &Served::new(reflected.files.values()),
        declared,
        absent_imports: absent_imports.collect(),
        comparison: Comparison::default(),
    };
    Ok(comparer.run(index))
}

struct Comparer<'a, 's> {
    reflected: &'s Reflected,
    served: &'s Served<'s>,
    /// The project's symbols, each with its copies. Those of its own files come first.
    declared: HashMap<String, Vec<Item<'a>>>,
    absent_imports: HashSet<&'a str>,
    comparison: Comparison<'a>,
}

impl<'a, 's> Comparer<'a, 's> {
    fn run(mut self, index: &'a Index) -> Comparison<'a> {
        let failure = self.reflected.failure.iter();
        let failure = failure.map(|it| format!("reflection stopped early with {it}"));
        self.comparison.gaps.extend(failure);
        let (shared, foreign): (Vec<_>, Vec<_>) = (self.reflected.services.iter().cloned())
            .partition(|it| self.declared.contains_key(it));
        for name in foreign {
            self.only_on_server(ItemKind::Service, &name);
        }
        let is_compared = |it: &&String| !self.declared[*it][0].file().is_built_in();
        self.comparison.shared_services = shared.iter().filter(is_compared).count();
        if self.comparison.shared_services == 0 {
            let gap = "the server has none of the project's services";
            self.comparison.gaps.push(gap.to_owned());
        }
        let reached = self.reach(shared);
        let symbols = &self.served.symbols;
        let packages: HashSet<_> = reached.iter().map(|it| &symbols[it].file.package).collect();
        // The project's files that stand for the server's.
        let (mut counterparts, mut seen) = (Vec::new(), HashSet::new());
        for (name, symbol) in symbols {
            let own = self.in_files(name, *symbol);
            let is_beside = symbol.kind() != ItemKind::Service
                && packages.contains(&symbol.file.package)
                && own.is_none_or(|it| it.file().is_listed());
            if (reached.contains(name) || is_beside) && !symbol.is_map_entry() {
                self.symbol(name, *symbol, own);
                let file = own.map(Item::file);
                counterparts.extend(file.filter(|it| seen.insert(*it)));
            }
        }
        for file in counterparts {
            self.rest_of(file);
        }
        self.note_unserved(index);
        let mut comparison = self.comparison;
        comparison.differences.sort_by_key(|it| match it.kind {
            _ if it.server.is_some() && it.files.is_some() => 0,
            ItemKind::Service => 1,
            ItemKind::Method => 2,
            _ => 3,
        });
        comparison
    }

    /// The server's symbols that `names` lead to, short of the libraries' own types.
    fn reach(&mut self, mut names: Vec<String>) -> BTreeSet<String> {
        let (mut reached, mut unread) = (BTreeSet::new(), BTreeSet::new());
        while let Some(name) = names.pop() {
            let own = self.declared.get(&name).map(|copies| copies[0].file());
            if name.starts_with("google.protobuf.") || own.is_some_and(SchemaFile::is_built_in) {
                continue;
            }
            match self.served.symbols.get(&name) {
                None => drop(unread.insert(name)),
                Some(symbol) if reached.insert(name.clone()) => {
                    names.extend(self.served.types_in(&name, *symbol));
                }
                Some(_) => {}
            }
        }
        let gap = |name| format!("the server did not describe {name:.200}");
        self.comparison.gaps.extend(unread.iter().map(gap));
        let unlisted = reached
            .iter()
            .filter(|it| self.reflected.unlisted.contains(*it));
        let gap = |name| format!("the server did not give the extensions of {name:.200}");
        self.comparison.gaps.extend(unlisted.map(gap));
        reached
    }

    /// Of several copies, the one in the file that the server was built from.
    fn in_files(&self, name: &str, symbol: Symbol) -> Option<Item<'a>> {
        let copies = self.declared.get(name)?;
        let is_same = |it: &&Item| it.file().name() == symbol.file.name;
        Some(*copies.iter().find(is_same).unwrap_or(&copies[0]))
    }

    fn symbol(&mut self, name: &str, symbol: Symbol<'s>, own: Option<Item<'a>>) {
        let file = symbol.file.name.as_str();
        if let Some(own @ Item::Enum(ours)) = own
            && symbol.kind() == ItemKind::Enum
            && ours.is_closed() != symbol.is_closed_enum()
        {
            let word = |is_closed| if is_closed { "closed" } else { "open" };
            self.comparison.differences.push(Difference {
                server: Some(word(symbol.is_closed_enum()).to_owned()),
                ..only_in_files(own, word(ours.is_closed()))
            });
        }
        match own {
            Some(own) if own.kind() == symbol.kind() => self.members(name, symbol, own),
            Some(own) => self.comparison.differences.push(Difference {
                server: Some(symbol.kind().word().to_owned()),
                ..only_in_files(own, own.kind().word())
            }),
            None if self.absent_imports.contains(file) => {
                let gap = format!("the project lacks its import {file}");
                if !self.comparison.gaps.contains(&gap) {
                    self.comparison.gaps.push(gap);
                }
            }
            None => self.only_on_server(symbol.kind(), name),
        }
    }

    /// What is nested in it is not listed again.
    fn only_on_server(&mut self, kind: ItemKind, name: &str) {
        let (scope, _) = name.rsplit_once('.').unwrap_or_default();
        let place = self.declared.get(scope).map(|copies| copies[0]);
        if place.is_some() || !self.served.symbols.contains_key(scope) {
            self.comparison.differences.push(Difference {
                kind,
                full_name: name.to_owned(),
                server: Some(kind.word().to_owned()),
                files: None,
                place,
            });
        }
    }

    /// Members are paired by name, and those left by number, so that a rename is one difference.
    fn members(&mut self, name: &str, symbol: Symbol<'s>, own: Item<'a>) {
        let resolve = |written: &str| self.served.resolve(name, written);
        let member = |it| Some((it, Member::of_files(it, &resolve)?));
        let is_declared = |name: &str| self.declared.contains_key(name);
        let theirs = self.served.members(name, symbol, &is_declared).into_iter();
        let mut theirs: HashMap<_, _> = theirs.map(|it| (it.name.clone(), it)).collect();
        let extensions = match own {
            Item::Message(message) => message.extension_fields(),
            _ => Vec::new(),
        };
        // Copies of a file declare the same extension.
        let mut seen = HashSet::new();
        let extensions = extensions.into_iter().map(Item::Field);
        let extensions = extensions.filter(|it| seen.insert(it.full_name()));
        let pairs: Vec<_> = (own.members().chain(extensions).filter_map(member))
            .map(|(item, ours)| (item, theirs.remove(&ours.name), ours))
            .collect();
        let mut rest: Vec<_> = theirs.into_values().collect();
        rest.sort_by(|a, b| (a.number, &a.name).cmp(&(b.number, &b.name)));
        let has_all_extensions =
            self.reflected.failure.is_none() && !self.reflected.unlisted.contains(name);
        for (item, theirs, ours) in pairs {
            let theirs = theirs.or_else(|| {
                let at = rest.binary_search_by_key(&Some(ours.number?), |it| it.number);
                Some(rest.remove(at.ok()?))
            });
            let (server, files) = match theirs {
                Some(theirs) => (Some(theirs.beside(&ours)), ours.beside(&theirs)),
                None if item.kind() == ItemKind::Extension && !has_all_extensions => continue,
                None => (None, ours.text),
            };
            if server.as_ref() != Some(&files) {
                self.comparison.differences.push(Difference {
                    server,
                    ..only_in_files(item, &files)
                });
            }
        }
        let additions = rest.into_iter().map(|it| {
            let extension = it
                .name
                .strip_prefix('[')
                .and_then(|it| it.strip_suffix(']'));
            Difference {
                kind: match own.kind() {
                    ItemKind::Service => ItemKind::Method,
                    ItemKind::Enum => ItemKind::EnumValue,
                    _ if extension.is_some() => ItemKind::Extension,
                    _ => ItemKind::Field,
                },
                full_name: extension.map_or_else(|| format!("{name}.{}", it.name), str::to_owned),
                server: Some(it.text),
                files: None,
                place: Some(own),
            }
        });
        self.comparison.differences.extend(additions);
    }

    /// Lists what a file declares that the server's version of it does not.
    fn rest_of(&mut self, file: SchemaFile<'a>) {
        if file.has_syntax_error() {
            let gap = format!("{} has a syntax error", file.path());
            self.comparison.gaps.push(gap);
        }
        if !file.is_listed() || self.reflected.failure.is_some() {
            return;
        }
        let is_served = |it: Item| self.served.symbols.contains_key(&*it.full_name());
        let is_outermost = |it: Item| match it.parent() {
            Some(parent @ Item::Message(_)) => is_served(parent),
            _ => true,
        };
        let added = (file.symbols())
            .filter(|it| it.kind() != ItemKind::Extension && !is_served(*it) && is_outermost(*it));
        let added = added.map(|it| only_in_files(it, it.kind().word()));
        self.comparison.differences.extend(added);
    }

    fn note_unserved(&mut self, index: &Index) {
        let symbols = index.files().flat_map(SchemaFile::symbols);
        let services = symbols.filter(|it| it.kind() == ItemKind::Service);
        let mut names: BTreeSet<_> = services.map(|it| it.full_name().into_owned()).collect();
        let listed = self.comparison.differences.iter().map(|it| &it.full_name);
        for name in self.reflected.services.iter().chain(listed) {
            names.remove(name);
        }
        names.retain(|it| !is_infrastructure(it));
        self.comparison.unserved = names.into_iter().collect();
    }
}

fn only_in_files<'a>(item: Item<'a>, text: &str) -> Difference<'a> {
    Difference {
        kind: item.kind(),
        full_name: item.full_name().into_owned(),
        server: None,
        files: Some(text.to_owned()),
        place: Some(item),
    }
}
