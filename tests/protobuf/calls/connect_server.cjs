// Serves probe.proto with connect-node, in all three protocols, and prints its ports as JSON.
// Arguments: a descriptor set, a certificate and its key.
const { readFileSync } = require("node:fs");
const http = require("node:http");
const http2 = require("node:http2");
const https = require("node:https");
const { once } = require("node:events");
const { createFileRegistry, fromBinary } = require("@bufbuild/protobuf");
const { FileDescriptorSetSchema } = require("@bufbuild/protobuf/wkt");
const { Code, ConnectError } = require("@connectrpc/connect");
const { connectNodeAdapter } = require("@connectrpc/connect-node");

const [descriptors, cert, key] = process.argv.slice(2).map((path) => readFileSync(path));
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, descriptors));

function reply(request, context) {
  context.responseHeader.set("x-first", "header");
  context.responseTrailer.set("x-last", "trailer");
  const text = request.text.repeat(request.repeat || 1);
  if (!request.inspect) return { text };
  const headers = Object.fromEntries(context.requestHeader);
  return { text, headers, secondsLeft: context.timeoutMs() / 1000 };
}

async function finish(request, context) {
  if (request.hang) await once(context.signal, "abort").then(() => context.signal.throwIfAborted());
  if (!request.fail) return;
  const token = context.requestHeader.get("authorization") ?? "nobody";
  const detail = { desc: registry.getMessage("probe.v1.Reply"), value: { text: `for ${token}` } };
  throw new ConnectError(`見つかりません: 100% ${token}`, Code.NotFound, { "x-seen": token }, [detail]);
}

const implementation = {
  async unary(request, context) {
    await finish(request, context);
    return reply(request, context);
  },
  async *download(request, context) {
    for (let sent = 0; sent < request.count; sent++) yield reply(request, context);
    await finish(request, context);
  },
  async upload(requests) {
    let text = "";
    for await (const request of requests) text += request.text;
    return { text };
  },
  async *chat(requests, context) {
    for await (const request of requests) yield reply(request, context);
  },
};
const routes = (router) => router.service(registry.getService("probe.v1.Probe"), implementation);
const handler = connectNodeAdapter({ routes });
const servers = {
  h1: http.createServer(handler),
  h2: http2.createServer(handler),
  prefixed: http.createServer(connectNodeAdapter({ routes, requestPathPrefix: "/api" })),
  tls_h1: https.createServer({ cert, key }, handler),
  tls_h2: http2.createSecureServer({ cert, key }, handler),
};
const listening = Object.entries(servers).map(async ([name, server]) => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return [name, server.address().port];
});
Promise.all(listening).then((ports) => console.log(JSON.stringify(Object.fromEntries(ports))));
