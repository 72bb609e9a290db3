"""A protobuf-mcp that answers about one project, with no limit on its results."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from support.paths import built
from support.processes import stdio_server


@contextmanager
def serving(project: Path, launcher: Sequence = ()) -> Iterator[Callable]:
    """Yields `call(tool, **arguments)`, which must succeed unless it is given `may_fail`."""
    command = [built("protobuf-mcp"), "server", "--max-result-bytes", "0", "--project", project]
    with stdio_server([*launcher, *command]) as session:

        def call(tool: str, *, may_fail: bool = False, **arguments):
            for _ in range(10):
                request = session.request("tools/call", {"name": tool, "arguments": arguments})
                result = session.result(request)
                text = result["content"][0]["text"]
                # A debug build on a busy machine can take longer than one call to read googleapis.
                if not (result.get("isError") and "The project is still being" in text):
                    break
            assert may_fail or not result.get("isError"), text
            return text if tool == "describe_symbol" else json.loads(text)

        yield call
