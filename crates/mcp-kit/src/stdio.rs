//! The stdio transport: one JSON-RPC message on each line.

use std::io;
use std::sync::Arc;

use rmcp::model::{ClientJsonRpcMessage, ErrorCode};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::call::Caller;
use crate::connection::{self, Queues};
use crate::http::SHUTDOWN_GRACE;
use crate::registry::Catalog;
use crate::{ServeError, Transport, message};

const MAX_LINE_MIB: usize = 16;
const MAX_LINE_BYTES: usize = MAX_LINE_MIB << 20;

pub(crate) async fn serve(
    catalog: Arc<Catalog>,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
    shutdown: impl Future<Output = ()>,
) -> Result<(), ServeError> {
    let (queues, serving) = connection::open(catalog, Caller::new(Transport::Stdio, None));
    let Queues {
        incoming,
        outgoing,
        refusals,
    } = queues;
    let stopping = CancellationToken::new();
    let reading = async {
        let read = stopping.run_until_cancelled(read_lines(input, incoming, refusals));
        read.await.unwrap_or(Ok(()))
    };
    let writing = async {
        let _stop_reading = stopping.drop_guard_ref();
        write_lines(output, outgoing).await
    };
    // Only a client that has stopped reading makes a shutdown last this long.
    let giving_up = async {
        shutdown.await;
        stopping.cancel();
        tokio::time::sleep(SHUTDOWN_GRACE).await;
    };
    let (read, (), written) = tokio::select! {
        ends = async { tokio::join!(reading, serving, writing) } => ends,
        () = giving_up => return Ok(()),
    };
    read.map_err(ServeError::io("read a request"))?;
    match written {
        // Closing the pipe is how some clients say goodbye.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(ServeError::io("write an answer")),
    }
}

async fn read_lines(
    input: impl AsyncRead + Unpin,
    incoming: mpsc::Sender<ClientJsonRpcMessage>,
    refusals: mpsc::Sender<String>,
) -> io::Result<()> {
    let mut input = BufReader::new(input);
    let mut in_long_line = false;
    loop {
        let mut line = Vec::new();
        let mut bounded = (&mut input).take(MAX_LINE_BYTES as u64 + 1);
        if bounded.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let too_long = line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n");
        let is_rest_of_long_line = std::mem::replace(&mut in_long_line, too_long);
        let decoded = if is_rest_of_long_line {
            continue;
        } else if too_long {
            let problem = format!("Invalid request: a line may hold at most {MAX_LINE_MIB} MiB");
            Err(message::refusal(
                &Value::Null,
                ErrorCode::INVALID_REQUEST,
                &problem,
            ))
        } else if line.trim_ascii().is_empty() {
            continue;
        } else {
            message::decode(&line)
        };
        let is_open = match decoded {
            Ok(message) => incoming.send(message).await.is_ok(),
            Err(refusal) => refusals.send(refusal).await.is_ok(),
        };
        if !is_open {
            return Ok(());
        }
    }
}

async fn write_lines(
    mut output: impl AsyncWrite + Unpin,
    mut outgoing: mpsc::Receiver<String>,
) -> io::Result<()> {
    while let Some(mut line) = outgoing.recv().await {
        line.push('\n');
        output.write_all(line.as_bytes()).await?;
        output.flush().await?;
    }
    Ok(())
}
