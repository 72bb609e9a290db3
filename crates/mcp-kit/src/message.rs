//! Bytes from a client to a JSON-RPC message, or to the error that answers them.

use rmcp::model::{
    CallToolRequest, ClientJsonRpcMessage, ErrorCode, JsonRpcMessage, JsonRpcRequest,
};
use serde::Deserialize;
use serde_json::{Value, json};

/// The error is a complete JSON-RPC response. It never quotes the input, which may hold a secret.
pub(crate) fn decode(bytes: &[u8]) -> Result<ClientJsonRpcMessage, String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut value: Value = serde_json::from_slice(bytes).map_err(|error| {
        refusal(
            &Value::Null,
            ErrorCode::PARSE_ERROR,
            &format!("Parse error: {error}"),
        )
    })?;
    drop_null_arguments(&mut value);
    // rmcp would first try a dozen other kinds of request.
    if let Ok(call) = JsonRpcRequest::<CallToolRequest>::deserialize(&value) {
        return Ok(JsonRpcMessage::request(call.request.into(), call.id));
    }
    let id = value.get("id");
    match ClientJsonRpcMessage::deserialize(&value) {
        // A request with an unusable id decodes as a notification, which would go unanswered.
        Ok(JsonRpcMessage::Notification(_)) if id.is_some() => {}
        Ok(message) => return Ok(message),
        Err(_) => {}
    }
    let id = id.filter(|id| id.is_string() || id.is_number());
    Err(refusal(
        id.unwrap_or(&Value::Null),
        ErrorCode::INVALID_REQUEST,
        "Invalid request: send one JSON-RPC 2.0 object at a time, \
         with `jsonrpc`, `method`, a string or integer `id`, and an object as `params`",
    ))
}

/// Go clients write an empty map as `null`, which rmcp refuses. Returns whether there was one.
pub(crate) fn drop_null_arguments(message: &mut Value) -> bool {
    let Some(Value::Object(params)) = message.get_mut("params") else {
        return false;
    };
    params.get("arguments") == Some(&Value::Null) && params.remove("arguments").is_some()
}

pub(crate) fn refusal(id: &Value, code: ErrorCode, message: &str) -> String {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } }).to_string()
}
