//! Which project a call is about.

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use mcp_kit::{Call, ToolError, ToolResult};
use proto_call::AllowedHost;
use proto_index::{Environment, Error, Index, Project, Projects};
use tokio::time::timeout_at;

use crate::replies::Replies;

/// The projects that one server may answer about.
pub struct Workspace {
    pub(crate) projects: Projects,
    /// What a relative path starts from; empty for the working directory.
    base: PathBuf,
    /// From `--project`.
    default: Option<PathBuf>,
    /// Whether it serves clients over HTTP.
    pub(crate) is_confined: bool,
    /// From `--allow-call`.
    pub(crate) allowed_hosts: Vec<AllowedHost>,
    pub(crate) replies: Arc<Replies>,
}

/// A connection's choice. It holds the path, so that an idle connection keeps no index in memory.
#[derive(Default)]
struct ActiveProject(Mutex<Option<PathBuf>>);

impl Workspace {
    /// For a client on the same machine, which may name any directory.
    pub fn new(environment: Environment, default: Option<PathBuf>) -> Workspace {
        Workspace {
            projects: Projects::new(environment),
            base: PathBuf::new(),
            default,
            is_confined: false,
            allowed_hosts: Vec::new(),
            replies: Arc::default(),
        }
    }

    /// For clients over HTTP, which may read only under `default`, or else the working directory.
    pub fn confined(
        environment: Environment,
        default: Option<PathBuf>,
    ) -> Result<Workspace, Error> {
        let base = default.clone().unwrap_or_else(|| ".".into());
        Ok(Workspace {
            projects: Projects::confined(environment, &base)?,
            base,
            default,
            is_confined: true,
            allowed_hosts: Vec::new(),
            replies: Arc::default(),
        })
    }

    pub(crate) fn open(&self, project_path: &str) -> Result<Arc<Project>, Error> {
        self.projects.open(&self.base.join(project_path))
    }

    /// Returns false if the transport has no connection to remember it for.
    pub(crate) fn activate(&self, call: &Call, project: &Project) -> bool {
        let Some(active) = call.connection::<ActiveProject>() else {
            return false;
        };
        *active.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(project.root().to_owned());
        true
    }

    /// The project of a query.
    pub(crate) fn project(
        &self,
        call: &Call,
        project_path: Option<&str>,
    ) -> Result<Arc<Project>, ToolError> {
        if let Some(project_path) = project_path {
            return Ok(self.open(project_path)?);
        }
        let connection = call.connection::<ActiveProject>();
        let active = connection.as_ref().and_then(|active| {
            active
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .clone()
        });
        let working_directory =
            || Some(Path::new(".")).filter(|directory| Project::is_marked(directory));
        match active
            .as_deref()
            .or(self.default.as_deref())
            .or_else(working_directory)
        {
            Some(directory) => Ok(self.projects.open(directory)?),
            None => {
                let error = ToolError::new("No project activated. Use activate_project first.");
                Err(if connection.is_some() {
                    error
                } else {
                    error.with("hint", STATELESS)
                })
            }
        }
    }
}

/// The project as it is now.
pub(crate) async fn current_index(
    call: &Call,
    project: &Arc<Project>,
) -> Result<Arc<Index>, ToolError> {
    let project = Arc::clone(project);
    load(call, move || project.index()).await
}

/// Runs `answer` on the project as it is now. One thread does both, since a change of threads
/// takes longer than a small answer.
pub(crate) async fn with_current_index(
    call: &Call,
    project: Arc<Project>,
    answer: impl FnOnce(&Arc<Index>) -> ToolResult + Send + 'static,
) -> ToolResult {
    let loaded = Arc::new(AtomicBool::new(false));
    let is_loaded = Arc::clone(&loaded);
    let mut answering = pin!(call.blocking(move |call| {
        let index = project.index()?;
        loaded.store(true, Ordering::Relaxed);
        if call.is_cancelled() {
            return Err(ToolError::new(STILL_LOADING));
        }
        answer(&index)
    }));
    match timeout_at(call.deadline(), &mut answering).await {
        Ok(result) => result,
        Err(_) if is_loaded.load(Ordering::Relaxed) => answering.await,
        Err(_) => Err(ToolError::new(STILL_LOADING)),
    }
}

/// A load that outlasts the call goes on, for the next one to use.
pub(crate) async fn load<T: Send + 'static>(
    call: &Call,
    read: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, ToolError> {
    let loading = call.blocking(move |_| Ok(read()?));
    timeout_at(call.deadline(), loading)
        .await
        .map_err(|_| ToolError::new(STILL_LOADING))?
}

const STILL_LOADING: &str =
    "The project is still being read. Call again, or narrow proto_files in .protobuf-mcp.yml.";

pub(crate) const STATELESS: &str =
    "This transport keeps nothing between calls, so pass project_path with each one.";
