//! Deciding whether each call of a turn runs, and running it.

use tokio_util::sync::CancellationToken;

use super::conversation::{Exchange, Step};
use super::ports::{Call, Event, Permission, RawCall, Tool, ToolResult, Tools, User};
use super::reading;

/// More than this in one turn is a model stuck in a loop.
const MOST_CALLS: usize = 32;

pub(super) struct Caller<'a, T, U> {
    pub(super) tools: &'a T,
    pub(super) user: &'a mut U,
    pub(super) stop: &'a CancellationToken,
}

impl<T: Tools, U: User> Caller<'_, T, U> {
    /// Adds a step to the exchange's last turn. Calls run one at a time, as one may need another.
    pub(super) async fn take(&mut self, raw: RawCall, exchange: &mut Exchange) {
        let arguments = reading::arguments(&raw);
        let call = Call {
            id: raw.id,
            name: raw.name,
            arguments: arguments.clone().unwrap_or_default(),
        };
        self.user.see(Event::ToolCall(&call));
        let earlier: Vec<&Step> = exchange.steps().collect();
        let position = exchange.turns.last().map_or(0, |turn| turn.steps.len());
        let admitted = match arguments {
            _ if position >= MOST_CALLS => Err(format!(
                "not run, because a turn may make at most {MOST_CALLS} calls."
            )),
            Ok(_) => self.admit(&call, &earlier).await,
            Err(reason) => Err(reason),
        };
        let ran = admitted.is_ok();
        let mut result = match admitted {
            Ok(()) => {
                let arguments = call.arguments.clone();
                self.tools.call(&call.name, arguments, self.stop).await
            }
            Err(reason) => ToolResult::error(reason),
        };
        if ran && earlier.iter().any(|step| step.ran && step.repeats(&call)) {
            // In front, so that shortening the result keeps it.
            let note = "Note: you already made this same call. Use its result, or change the \
                        arguments, or answer.\n";
            result.text.insert_str(0, note);
        }
        self.user.see(Event::ToolResult {
            id: &call.id,
            name: &call.name,
            result: &result,
        });
        if let Some(turn) = exchange.turns.last_mut() {
            turn.steps.push(Step {
                shown: result.text.len(),
                call,
                result,
                ran,
            });
        }
    }

    /// The error is what to tell the model.
    async fn admit(&mut self, call: &Call, earlier: &[&Step]) -> Result<(), String> {
        let tools = self.tools.list();
        let find = |name: &str| Tool::named(name, tools);
        let Some(tool) = find(&call.name) else {
            return Err(unknown(&call.name, tools));
        };
        if tool.read_only {
            return Ok(());
        }
        let wrote =
            |step: &&&Step| step.ran && find(&step.call.name).is_some_and(|it| !it.read_only);
        if let Some(last_write) = earlier.iter().rfind(wrote)
            && last_write.repeats(call)
            && !last_write.result.is_error
        {
            return Err(
                "not run again, because you already made this same call and it \
                        succeeded. Use its result."
                    .to_owned(),
            );
        }
        match self.user.permit(call, self.stop).await {
            Permission::Granted => Ok(()),
            Permission::Declined => Err("refused: the user declined this call, so nothing was \
                                         changed. Do not try it again."
                .to_owned()),
            Permission::NobodyToAsk => Err("refused: this tool may write, and the user has not \
                 allowed that, so nothing was changed. Do not try it again. Tell the user that \
                 --yes allows it."
                .to_owned()),
        }
    }
}

impl Step {
    fn repeats(&self, call: &Call) -> bool {
        self.call.name == call.name && self.call.arguments == call.arguments
    }
}

fn unknown(name: &str, tools: &[Tool]) -> String {
    let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
    format!(
        "unknown tool `{name}`. The tools are: {}.",
        names.join(", ")
    )
}
