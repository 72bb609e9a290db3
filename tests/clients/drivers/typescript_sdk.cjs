// Runs a job (see clients.py) with the TypeScript SDK. CommonJS, since only that honours NODE_PATH.

const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { SSEClientTransport } = require("@modelcontextprotocol/sdk/client/sse.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

function transport(job) {
  if (job.transport === "stdio") {
    const [command, ...args] = job.command;
    return new StdioClientTransport({ command, args });
  }
  const Transport = job.transport === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Transport(new URL(job.url), { requestInit: { headers: job.headers } });
}

async function main(job) {
  const client = new Client({ name: "peer-tests", version: "1" });
  await client.connect(transport(job));
  const { tools } = await client.listTools();
  const results = [];
  for (const [name, values] of job.calls) {
    results.push(await client.callTool({ name, arguments: values }));
  }
  await client.close();
  console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), results }));
}

main(JSON.parse(process.argv[2]));
