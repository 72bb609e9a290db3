"""Writes a server's tools and prompts as Markdown."""

from collections.abc import Iterable
from typing import Any

Json = dict[str, Any]

HINTS = {"destructiveHint": "can destroy data", "openWorldHint": "contacts other hosts"}


def _escaped(text: str) -> str:
    """Leaves code spans alone, but for the bar that would end a table's cell."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = (part.replace("<", r"\<").replace("*", r"\*") for part in parts[::2])
    return "`".join(parts).replace("|", r"\|")


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _type(schema: Json) -> str:
    if "enum" in schema:
        return ", ".join(f"`{word}`" for word in schema["enum"])
    return f"list of {_type(schema['items'])}" if "items" in schema else str(schema["type"])


def _tool(tool: Json) -> list[str]:
    hints = tool["annotations"]
    effects = ["Reads" if hints["readOnlyHint"] else "Writes"]
    effects += [text for hint, text in HINTS.items() if hints.get(hint)]
    blocks = [f"### {tool['name']}", f"{_escaped(tool['description'])} *{'; '.join(effects)}.*"]
    # Each description repeats whether it is required, its range and its default.
    rows = [
        [f"`{name}`", _type(schema), _escaped(schema.get("description", ""))]
        for name, schema in tool["inputSchema"].get("properties", {}).items()
    ]
    return [*blocks, _table(["Argument", "Type", "Meaning"], rows)] if rows else blocks


def _prompt(prompt: Json) -> list[str]:
    arguments = (
        f"`{argument['name']}`{' (required)' if argument.get('required') else ''}"
        for argument in prompt.get("arguments", [])
    )
    return [f"`{prompt['name']}`", ", ".join(arguments), _escaped(prompt["description"])]


def page(server: str, toolsets: dict[str, list[Json]], prompts: list[Json]) -> str:
    contents = (
        [f"`{toolset}`", ", ".join(f"[{it['name']}](#{it['name'].lower()})" for it in tools)]
        for toolset, tools in toolsets.items()
    )
    blocks = [
        f"# Tools of {server}",
        "This page is [generated](../../CONTRIBUTING.md#snapshots-and-the-tool-reference) "
        "from what the server tells a client.\n"
        "The [other pages](README.md#reference) describe the results, and "
        "[mcp.md](../mcp.md#arguments) has the rules for arguments and paging.",
        _table(["Toolset", "Tools"], contents),
    ]
    for toolset, tools in toolsets.items():
        blocks += [f"## Toolset {toolset}", *(block for tool in tools for block in _tool(tool))]
    blocks += ["## Prompts", _table(["Prompt", "Arguments", "Does"], map(_prompt, prompts))]
    return "\n\n".join(blocks) + "\n"
