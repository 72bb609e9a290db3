use net_model::{EventKind, EventLevel, valid_name, valid_text};
use net_store::Change;
use net_text::{Text, catalogue};

use super::Editor;
use crate::Error;

impl Editor {
    /// Logs a caller's own text, word for word. `subject` need not be a node.
    pub async fn add_note(
        &self,
        caller: &Text,
        level: EventLevel,
        subject: Option<&str>,
        text: String,
    ) -> Result<(), Error> {
        let text = Text::verbatim(valid_text("event", text)?);
        let subject = subject.map(|name| valid_name("node", name)).transpose()?;
        let subject = subject.unwrap_or_default();
        let node = self.inventory.node(&subject).ok();
        let mut note = (self.events).event(EventKind::Mcp, level, node.as_deref(), text);
        note.node_name = node.map_or(subject, |node| node.name.clone());
        // Without this event, a note could pass for the record of someone else's write.
        let audit = self.audit(caller, None, catalogue::note_written());
        let changes = vec![Change::AddEvent(note)];
        self.commit_irreversible(changes, audit).await.map(drop)
    }
}
