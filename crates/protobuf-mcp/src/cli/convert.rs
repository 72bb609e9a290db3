//! The `convert` command. It reads the index itself, since a tool takes and gives only text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use clap::{Args, ValueEnum};
use encoding_rs::{Encoding, UTF_8};
use proto_index::{Environment, Projects};
use proto_payload::{
    Codec, Conversion, ConvertError, Input, MAX_BYTES, Subject, convert, from_base64, from_hex,
    parse_json,
};
use serde_json::json;

use super::queries::{Common, FAILED, unless_closed};
use super::report::one_line;
use crate::tools::{ConvertAnswer, warnings};

#[derive(Args)]
pub(super) struct Command {
    /// A message, or an RPC for its request
    name: String,
    /// The payload's file [default: standard input]
    #[arg(group = "payload")]
    file: Option<PathBuf>,
    /// The payload as JSON
    #[arg(short, long, value_name = "JSON", group = "payload")]
    data: Option<String>,
    /// The payload in base64
    #[arg(
        long,
        value_name = "TEXT",
        group = "payload",
        allow_hyphen_values = true
    )]
    base64: Option<String>,
    /// The payload in hex
    #[arg(long, value_name = "TEXT", group = "payload")]
    hex: Option<String>,
    /// The form of the file or of standard input [default: by its extension, else json or binary]
    #[arg(long, value_name = "FORM", conflicts_with_all = ["data", "base64", "hex"])]
    from: Option<Form>,
    /// The form to print [default: base64 for JSON, else json]
    #[arg(long, value_name = "FORM", conflicts_with = "json")]
    to: Option<Form>,
    /// Put the bytes in a gRPC frame
    #[arg(long)]
    frame: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Form {
    Json,
    Binary,
    Base64,
    Hex,
}

impl Form {
    fn of_file(path: &Path) -> Option<Form> {
        Some(match &*path.extension()?.to_str()?.to_lowercase() {
            "json" | "jsonl" | "ndjson" => Form::Json,
            "bin" | "binpb" | "pb" => Form::Binary,
            "b64" | "base64" => Form::Base64,
            "hex" => Form::Hex,
            _ => return None,
        })
    }

    /// A message can begin with a line feed and a brace too, but is then not JSON as a whole.
    fn of_content(bytes: &[u8]) -> Form {
        let opens = |it: &[u8]| matches!(it, [b'{' | b'[', ..]);
        let is_json = opens(bytes)
            || Encoding::for_bom(bytes).is_some()
            || opens(bytes.trim_ascii_start())
                && str::from_utf8(bytes).is_ok_and(|it| parse_json(it).is_ok());
        if is_json { Form::Json } else { Form::Binary }
    }
}

/// PowerShell writes text in UTF-16, after a byte order mark.
pub(super) fn text(bytes: &[u8]) -> anyhow::Result<Cow<'_, str>> {
    let (text, _, is_damaged) = UTF_8.decode(bytes);
    ensure!(
        !is_damaged,
        "The payload is not text in UTF-8. Convert it, or give --from binary."
    );
    Ok(text)
}

impl Command {
    pub(super) fn run(&self) -> ExitCode {
        (self.convert()).unwrap_or_else(|error| self.common.fail(&error))
    }

    fn convert(&self) -> anyhow::Result<ExitCode> {
        let project = Projects::new(Environment::of_user()).open(&self.common.project)?;
        let index = project.index()?;
        let subject = Subject::named(&index, &self.name).inspect_err(|_| {
            for warning in warnings(&index) {
                eprint!("warning: {}", one_line(&warning));
            }
        })?;
        let (form, payload) = self.payload()?;
        let (json, bytes);
        let input = match form {
            Form::Json => {
                json = text(&payload)?;
                Input::Json(&json)
            }
            Form::Binary => Input::Bytes(&payload),
            Form::Base64 | Form::Hex => {
                let read = if form == Form::Hex {
                    from_hex
                } else {
                    from_base64
                };
                bytes = read(&text(&payload)?)?;
                Input::Bytes(&bytes)
            }
        };
        let other = if form == Form::Json {
            Form::Base64
        } else {
            Form::Json
        };
        let to = self.to.unwrap_or(other);
        let mut codec = Codec::new(&index);
        if form == Form::Json && to != Form::Json && !self.common.json {
            codec = codec.without_json();
        }
        let conversion = match convert(&codec, &subject, input) {
            Ok(conversion) => conversion,
            Err(error) => return self.refuse(error),
        };
        let answer = ConvertAnswer::new(&subject, &conversion, input, usize::MAX);
        let is_sound = answer.clean;
        unless_closed(self.print(answer, &conversion, to))?;
        // The process is about to end, and freeing only takes time.
        std::mem::forget(conversion);
        std::mem::forget(project);
        Ok(if is_sound {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }

    fn payload(&self) -> anyhow::Result<(Form, Cow<'_, [u8]>)> {
        let given = [
            (Form::Json, &self.data),
            (Form::Base64, &self.base64),
            (Form::Hex, &self.hex),
        ];
        if let Some((form, Some(text))) = given.into_iter().find(|(_, it)| it.is_some()) {
            return Ok((form, text.as_bytes().into()));
        }
        let path = self.file.as_deref().filter(|it| *it != "-");
        let mut bytes = Vec::new();
        let mut read =
            |source: &mut dyn Read| source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
        let length = match path {
            Some(path) => (File::open(path).and_then(|mut it| read(&mut it)))
                .with_context(|| format!("Cannot read {}", path.display()))?,
            None => {
                let is_meant = self.file.is_some() || !io::stdin().is_terminal();
                ensure!(
                    is_meant,
                    "Give the payload as a file, on standard input, or with --data, --base64 or --hex."
                );
                read(&mut io::stdin())?
            }
        };
        ensure!(length <= MAX_BYTES, ConvertError::TooLarge);
        let form = self.from.or(path.and_then(Form::of_file));
        Ok((
            form.unwrap_or_else(|| Form::of_content(&bytes)),
            bytes.into(),
        ))
    }

    /// What was read of cut bytes stays off standard output, where it would pass for the message.
    fn refuse(&self, failure: ConvertError) -> anyhow::Result<ExitCode> {
        let ConvertError::Wire { error, .. } = &failure else {
            return Err(failure.into());
        };
        let (message, partial) = (failure.to_string(), &error.partial);
        unless_closed(match self.common.json {
            true => {
                let result = json!({"success": false, "message": message, "offset": error.offset, "partial": partial});
                writeln!(io::stdout(), "{result}")
            }
            false => {
                let lines = [
                    format!("read so far: {partial}"),
                    format!("error: {message}"),
                ];
                io::stderr().write_all(lines.map(|it| one_line(&it)).concat().as_bytes())
            }
        })?;
        Ok(ExitCode::from(FAILED))
    }

    fn print(
        &self,
        mut answer: ConvertAnswer,
        conversion: &Conversion,
        form: Form,
    ) -> io::Result<()> {
        let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let (json, bytes) = (&conversion.converted.json, conversion.bytes(self.frame));
        match form {
            _ if self.common.json => {
                answer.base64 = Some(BASE64_STANDARD.encode(bytes));
                serde_json::to_writer(&mut output, &answer)?;
                return writeln!(output).and_then(|()| output.flush());
            }
            Form::Json if io::stdout().is_terminal() => {
                serde_json::to_writer_pretty(&mut output, json)?
            }
            Form::Json => serde_json::to_writer(&mut output, json)?,
            Form::Binary => output.write_all(&bytes)?,
            Form::Base64 => output.write_all(BASE64_STANDARD.encode(bytes).as_bytes())?,
            Form::Hex => bytes.iter().try_for_each(|it| write!(output, "{it:02x}"))?,
        }
        if form != Form::Binary {
            writeln!(output)?;
        }
        output.flush()?;
        let trailers = answer.trailers.into_iter().flat_map(str::lines);
        let lines = (trailers.map(|it| format!("trailer: {it}")))
            .chain(answer.status.map(|it| format!("status: {it}")))
            .chain(
                answer
                    .unknown_fields
                    .iter()
                    .map(|it| format!("unknown: {it}")),
            )
            .chain(answer.warnings.iter().map(|it| format!("warning: {it}")))
            .chain(answer.violations.iter().map(ToString::to_string))
            .chain([answer.message.clone()]);
        let remarks: String = lines.map(|it| one_line(&it)).collect();
        io::stderr().write_all(remarks.as_bytes())
    }
}
