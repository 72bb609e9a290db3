//! Finds declarations by the words of their names and comments, their HTTP routes and their options.

mod option_filter;
mod routes;
mod terms;
mod text;
mod words;

use std::cmp::Reverse;

pub(crate) use option_filter::OptionFilter;
pub use routes::Route;
pub(crate) use text::SearchText;

use self::routes::Request;
use self::words::Words;
use crate::schema::{Item, ItemKind, SchemaFile};
use crate::{Index, Target};

/// Whatever is given must hold.
#[derive(Clone, Copy, Default)]
pub struct Search<'q> {
    pub query: Option<&'q str>,
    pub kind: Option<ItemKind>,
    /// A package and those below it, by its whole name or some of its parts.
    pub package: Option<&'q str>,
    pub option: Option<&'q str>,
}

#[derive(Default)]
pub struct Findings<'a> {
    /// The best first.
    pub items: Vec<Item<'a>>,
    /// For a URL, the route of each item.
    pub routes: Vec<Route>,
    pub caveat: Option<Caveat>,
}

pub enum Caveat {
    NoneHasEveryWord,
    /// The path is served, but only for other HTTP methods.
    OtherVerbs(Vec<Route>),
}

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("The query has no word to search for.")]
    NoWords,
    #[error("The query has more than {0} words.")]
    TooManyWords(usize),
    #[error("No package is named `{0:.200}`. The nearest: {1}.")]
    UnknownPackage(String, String),
}

impl Index {
    pub fn search(&self, search: Search<'_>) -> Result<Findings<'_>, SearchError> {
        let filter = Filter::new(self, search)?;
        let Some(query) = search
            .query
            .map(str::trim)
            .filter(|query| !matches!(*query, "" | "*"))
        else {
            let items = filter.select(
                self,
                |file| {
                    let itself = (search.option.is_some() && search.kind.is_none())
                        .then_some(Item::File(file));
                    let mut items: Vec<_> = itself.into_iter().chain(file.items()).collect();
                    items.sort_by_key(|item| item.offset());
                    items
                },
                |item| *item,
            );
            return Ok(Findings {
                items,
                ..Findings::default()
            });
        };
        if let Some(request) = Request::parse(query) {
            let findings = self.serving(&request, &filter);
            // In a sentence, a path may be a file's or a link.
            if !findings.items.is_empty()
                || findings.caveat.is_some()
                || query.split_whitespace().count() <= 2
            {
                return Ok(findings);
            }
        }
        let words = Words::new(query)?;
        let mut found = filter.select(self, |file| words.in_file(file), |it| it.item);
        let is_partial = !words.keep_best(&mut found) && !found.is_empty();
        if is_partial || found.is_empty() {
            let mut items = self.generated_from(query);
            items.retain(|item| filter.takes(item.file()) && filter.in_file(item.file())(*item));
            if !items.is_empty() {
                return Ok(Findings {
                    items,
                    ..Findings::default()
                });
            }
        }
        found.sort_by_key(|it| Reverse(it.score));
        Ok(Findings {
            items: found.into_iter().map(|it| it.item).collect(),
            routes: Vec::new(),
            caveat: is_partial.then_some(Caveat::NoneHasEveryWord),
        })
    }

    fn serving(&self, request: &Request, filter: &Filter) -> Findings<'_> {
        let best_route = |item| {
            let Item::Method(method) = item else {
                return None;
            };
            let routes = Route::all_of(method)
                .into_iter()
                .filter(|route| request.may_fit(route.template()));
            let fits = routes.filter_map(|route| Some((request.fit(&route)?, item, route)));
            fits.max_by_key(|(fit, ..)| *fit)
        };
        let mut found = filter.select(
            self,
            |file| {
                let services = file
                    .symbols()
                    .filter(|item| item.kind() == ItemKind::Service);
                services
                    .flat_map(Item::members)
                    .filter_map(best_route)
                    .collect()
            },
            |it| it.1,
        );
        found.sort_by_key(|(fit, ..)| Reverse(*fit));
        let Some(&(best, ..)) = found.first() else {
            // A gRPC or Connect path is the method's name.
            let mut items = match self.lookup(&request.path) {
                Ok(Target::Item(copies)) if request.path.contains('/') => copies,
                _ => Vec::new(),
            };
            items.retain(|item| {
                item.kind() == ItemKind::Method
                    && filter.takes(item.file())
                    && filter.in_file(item.file())(*item)
            });
            return Findings {
                items,
                ..Findings::default()
            };
        };
        found.retain(|(fit, ..)| {
            (fit.has_verb, fit.has_custom_verb) == (best.has_verb, best.has_custom_verb)
        });
        let (items, routes) = found
            .into_iter()
            .map(|(_, item, route)| (item, route))
            .unzip();
        match best.has_verb {
            true => Findings {
                items,
                routes,
                caveat: None,
            },
            false => Findings {
                caveat: Some(Caveat::OtherVerbs(routes)),
                ..Findings::default()
            },
        }
    }
}

struct Filter {
    kind: Option<ItemKind>,
    /// With a dot at each end, and whether it must be the start of a file's package.
    package: Option<(String, bool)>,
    option: Option<OptionFilter>,
}

impl Filter {
    fn new(index: &Index, search: Search<'_>) -> Result<Filter, SearchError> {
        let package = search
            .package
            .map(|package| package.trim().trim_matches(['.', '*']));
        let filter = Filter {
            kind: search.kind,
            package: package.filter(|it| !it.is_empty()).map(|package| {
                (
                    format!(".{package}.").to_ascii_lowercase(),
                    index.files().any(|file| file.is_in(package)),
                )
            }),
            option: search.option.map(OptionFilter::new),
        };
        if let Some(package) = package
            && !index.files().any(|file| filter.takes(file))
        {
            let given = &package[..package.floor_char_boundary(200)];
            let likeness = |known: &&str| (strsim::jaro_winkler(given, known) * 1e6) as u32;
            let nearest = index
                .files()
                .map(SchemaFile::package)
                .max_by_key(likeness)
                .filter(|it| !it.is_empty());
            return Err(SearchError::UnknownPackage(
                package.to_owned(),
                nearest.unwrap_or("none").to_owned(),
            ));
        }
        Ok(filter)
    }

    fn takes(&self, file: SchemaFile<'_>) -> bool {
        file.is_listed()
            && self.package.as_ref().is_none_or(|(wanted, is_start)| {
                let place = format!(".{}.", file.package())
                    .to_ascii_lowercase()
                    .find(wanted);
                place.is_some_and(|at| at == 0 || !is_start)
            })
    }

    fn in_file<'a>(&self, file: SchemaFile<'a>) -> impl FnMut(Item<'a>) -> bool {
        let mut carries = self.option.as_ref().map(|option| option.in_file(file));
        move |item| {
            self.kind.is_none_or(|kind| kind == item.kind())
                && carries.as_mut().is_none_or(|carries| carries(item))
        }
    }

    /// What `find` gives for each file, as far as it passes.
    fn select<'a, T: Send>(
        &self,
        index: &'a Index,
        find: impl Fn(SchemaFile<'a>) -> Vec<T> + Send + Sync,
        item_of: impl Fn(&T) -> Item<'a> + Send + Sync,
    ) -> Vec<T> {
        index.in_every_file(|file| {
            let mut found = if self.takes(file) {
                find(file)
            } else {
                Vec::new()
            };
            let mut passes = self.in_file(file);
            found.retain(|it| passes(item_of(it)));
            found
        })
    }
}
