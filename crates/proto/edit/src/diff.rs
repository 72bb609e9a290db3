//! An edit as a unified diff, cut to a size.

use std::time::Duration;

use proto_index::Draft;
use similar::TextDiff;

use crate::Edited;
use crate::error::examples;

/// With more files than this, no unchanged line is shown.
const MOST_FILES_WITH_CONTEXT: usize = 3;

/// After this, a file's diff is still right but no longer the shortest.
const TIME_LIMIT: Duration = Duration::from_millis(500);

pub struct Diff {
    /// Its lines end in `\n`, whatever those of the files do.
    pub text: String,
    /// What it lacks, in words.
    pub left_out: Option<String>,
}

impl Edited<'_> {
    pub fn diff(&self, most_bytes: usize) -> Diff {
        let drafts: Vec<_> = self.preview.drafts().collect();
        let context = usize::from(drafts.len() <= MOST_FILES_WITH_CONTEXT);
        let mut text = String::new();
        for (position, draft) in drafts.iter().enumerate() {
            let (whole, room) = (unified(draft, context), most_bytes - text.len());
            if whole.len() <= room {
                text += &whole;
                continue;
            }
            let rest = &drafts[position..];
            let mut left_out = format!(
                "the diff leaves out {} of {} files: {}",
                rest.len(),
                drafts.len(),
                examples(rest.iter().map(|it| it.path()), ", ")
            );
            if position == 0 {
                let head = &whole[..whole.floor_char_boundary(room)];
                text += &head[..head.rfind('\n').map_or(0, |it| it + 1)];
                left_out = left_out.replacen("leaves out", "is cut short in or lacks", 1);
            }
            let left_out = Some(left_out);
            return Diff { text, left_out };
        }
        Diff {
            text,
            left_out: None,
        }
    }
}

fn unified(draft: &Draft, context: usize) -> String {
    let old_name = draft.old_text().map_or("/dev/null", |_| draft.path());
    let diff = TextDiff::configure()
        .timeout(TIME_LIMIT)
        .diff_lines(draft.old_text().unwrap_or_default(), draft.new_text());
    let mut diff = diff.unified_diff();
    let diff = diff.context_radius(context).header(old_name, draft.path());
    diff.to_string().replace("\r\n", "\n")
}
