"""A client of `buf lsp serve`, for what an editor's rename touches."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from support.paths import peer


@contextmanager
def renaming(project: Path) -> Iterator[Callable]:
    """Yields `rename(path, line, column, new_name)`, which gives the text of each changed file.

    The project must hold its dependencies, or buf would ask its registry for them.
    """
    command = [peer("node/node_modules/.bin/buf"), "lsp", "serve"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=project, **pipes) as server:

        def send(method: str, params, **more):
            body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more})
            server.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
            server.stdin.flush()

        def request(method: str, params):
            send(method, params, id=1)
            while True:
                head = dict(it.decode().split(":") for it in iter(read_line, b""))
                message = json.loads(server.stdout.read(int(head["Content-Length"])))
                if message.get("id") == 1 and "method" not in message:
                    assert "error" not in message, message
                    return message["result"]

        def read_line() -> bytes:
            return server.stdout.readline().strip()

        def rename(path: Path, line: int, column: int, new_name: str) -> dict[Path, bytes]:
            document = {"uri": path.as_uri()}
            opened = {**document, "languageId": "proto", "version": 1, "text": path.read_text()}
            send("textDocument/didOpen", {"textDocument": opened})
            place = {"textDocument": document, "position": {"line": line, "character": column}}
            changes = request("textDocument/rename", {**place, "newName": new_name})["changes"]
            return dict(applied(uri, edits) for uri, edits in changes.items())

        hello = {"processId": None, "rootUri": project.as_uri(), "capabilities": {}}
        try:
            request("initialize", hello)
            send("initialized", {})
            yield rename
        finally:
            server.stdin.close()
            server.terminate()


def applied(uri: str, edits: list[dict]) -> tuple[Path, bytes]:
    path = Path(uri.removeprefix("file://"))
    lines = path.read_text().split("\n")
    places = {
        (start["line"], start["character"], it["range"]["end"]["character"]): it["newText"]
        for it in edits
        for start in [it["range"]["start"]]
    }
    for (line, start, end), text in sorted(places.items(), reverse=True):
        lines[line] = lines[line][:start] + text + lines[line][end:]
    return path, "\n".join(lines).encode()
