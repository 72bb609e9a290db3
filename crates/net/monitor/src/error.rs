use net_model::Invalid;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("{what} not found: `{given:.100}`{}", nearest.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default())]
    NotFound {
        what: &'static str,
        given: String,
        nearest: Option<String>,
    },
    #[error("polling not found: `{0:.100}`; give its ID, from get_polling_list")]
    NoPolling(String),
    #[error("`{given}` could be {}; give the ID", candidates.join(", "))]
    Ambiguous {
        given: String,
        candidates: Vec<String>,
    },
    #[error(
        "there is already a {what} named `{name}` (ID {id}); choose another name, or update that one"
    )]
    NameTaken {
        what: &'static str,
        name: String,
        id: String,
    },
    #[error("nothing was changed: {0}")]
    NotSaved(net_store::StoreError),
    #[error(transparent)]
    Store(#[from] net_store::StoreError),
}
