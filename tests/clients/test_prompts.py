"""protobuf-mcp's prompts, resource template and completion, through the Python SDK."""

import asyncio

from mcp import Client, StdioServerParameters, types

from support.paths import ROOT, built


def test_a_completed_name_can_be_read_and_put_in_a_prompt():
    async def use():
        arguments = ["server", "--project", str(ROOT / "examples/library")]
        server = StdioServerParameters(command=str(built("protobuf-mcp")), args=arguments)
        async with Client(server) as client:
            (template,) = (await client.list_resource_templates()).resource_templates
            reference = types.PromptReference(type="ref/prompt", name="review_schema_change")
            completed = await client.complete(reference, {"name": "name", "value": "loanst"})
            (name,) = completed.completion.values
            resource = await client.read_resource(template.uri_template.format(name=name))
            prompt = await client.get_prompt("review_schema_change", {"name": name})
        assert "enum LoanState {" in resource.contents[0].text
        assert "library.v1.LoanState" in prompt.messages[0].content.text

    asyncio.run(asyncio.wait_for(use(), 60))
