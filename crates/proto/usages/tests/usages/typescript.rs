//! TypeScript and JavaScript, by each generator's naming.

use crate::check;

#[test]
fn connect_has_handlers_in_a_router_and_callers_on_a_client() {
    let server = r#"
import type { ConnectRouter, ServiceImpl } from "@connectrpc/connect";
import { MemoService } from "./gen/memo/v1/memo_pb.js";
import { store } from "./store";

export default (router: ConnectRouter) => {
  router.service(MemoService, {
    async getMemo(request) { // <- handler
      return store.getMemo(request.name);
    },
  });
  router.rpc(MemoService.method.getMemo, () => ({})); // <- handler
};

export const routes: ServiceImpl<typeof MemoService> = {
  getMemo: async (request) => store.getMemo(request.name), // <- handler
};

export class Memos implements ServiceImpl<typeof MemoService> {
  async getMemo(request) {} // <- handler
}
"#;
    let store = "
class Store {
  getMemo(name: string) {}
}
export const store = new Store();
";
    let clients = r#"
import { createClient } from "@connectrpc/connect";
import { MemoService } from "./gen/memo/v1/memo_pb.js";
export const api = createClient(MemoService, transport);
"#;
    let page = r#"
import { useQuery } from "@connectrpc/connect-query";
import { api } from "./clients";
import { MemoService } from "./gen/memo/v1/memo_pb.js";
import { getMemo } from "./gen/memo/v1/memo-MemoService_connectquery";
import { store } from "./store";

export function Page({ name }: Props) {
  const quote = /['"]/g; // api.getMemo({ name })
  const one = useQuery(getMemo, { name }); // <- caller
  const two = useQuery(MemoService.method.getMemo, { name }); // <- caller
  store.getMemo(name);
  return <p displayTitle="api.getMemo()">It's here</p>;
}
const text = `${await api.getMemo({ name })}`; // <- caller
"#;
    check(
        "MemoService.GetMemo",
        &[
            ("web/server.ts", server),
            ("web/store.ts", store),
            ("web/clients.ts", clients),
            ("web/page.tsx", page),
            ("web/gen/memo/v1/memo_connect.ts", "client.getMemo({});"),
        ],
    );
}

#[test]
fn grpc_js_has_handlers_in_a_table_of_functions() {
    let source = r#"
const grpc = require("@grpc/grpc-js");
const { memo } = grpc.loadPackageDefinition(definition);
const services = require("./memo_grpc_pb");

function getMemo(call, callback) {} // <- handler

server.addService(memo.v1.MemoService.service, { getMemo }); // <- handler
const client = new services.MemoServiceClient(address, credentials);
client.getMemo({ name }, done); // <- caller
const cache = new Cache();
cache.getMemo(name);
"#;
    check("MemoService.GetMemo", &[("server.js", source)]);
}

#[test]
fn nestjs_names_its_handlers_in_decorators() {
    let source = r#"
import { GrpcMethod } from "@nestjs/microservices";
import { MemoServiceClient } from "./generated/memo";

export class MemoController {
  private memos: MemoServiceClient;
  constructor(private readonly repository: MemoRepository) {}

  @GrpcMethod("MemoService")
  getMemo(request) { // <- handler
    return this.repository.getMemo(request.name);
  }

  @GrpcMethod("MemoService", "GetMemo") // <- handler
  findOne(request) {
    return this.memos.getMemo(request); // <- caller
  }
}

export class ArchiveController {
  @GrpcMethod("ArchiveService", "GetMemo")
  getMemo(request) {}
}
"#;
    check("MemoService.GetMemo", &[("memo.controller.ts", source)]);
}

#[test]
fn a_field_is_told_from_others_of_its_name() {
    let source = r#"
import { create } from "@bufbuild/protobuf";
import { createClient } from "@connectrpc/connect";
import { type Memo, MemoSchema, MemoService } from "./gen/memo_pb";

interface Tab { displayTitle: string }
const api = createClient(MemoService, transport);

export async function show(tab: Tab, memos: Memo[], displayTitle: string): Promise<Memo> {
  const made = create(MemoSchema, { displayTitle: tab.displayTitle }); // <- use
  const short = create(MemoSchema, { displayTitle }); // <- use
  document.displayTitle = tab.displayTitle;
  memos.map((memo) => memo.displayTitle); // <- use
  const { displayTitle: heading } = await api.getMemo({ name: "" }); // <- use
  const { displayTitle: label } = tab;
  const other: Tab = { displayTitle: "" };
  return {
    displayTitle: label, // <- use
  };
}
"#;
    let legacy = r#"
const messages = require("./memo_pb");
const memo = new messages.Memo();
memo.setDisplayTitle("a"); // <- use
window.setDisplayTitle("a");
"#;
    check(
        "Memo.display_title",
        &[("show.ts", source), ("old.js", legacy)],
    );
}

#[test]
fn a_type_is_known_by_where_it_is_imported_from() {
    let generated = r#"
import { type Memo as Note, MemoSchema } from "@/gen/memo/v1/memo_pb";
let note: Note; // <- use
fromBinary(MemoSchema, bytes); // <- use
"#;
    let own = r#"
import { Memo } from "./model";
let memo: Memo;
"#;
    let model = "export interface Memo { id: number }";
    let files = [("a.ts", generated), ("b.ts", own), ("model.ts", model)];
    check("memo.v1.Memo", &files);
}

#[test]
fn a_oneof_has_its_case_in_a_string() {
    let source = r#"
import { create } from "@bufbuild/protobuf";
import { type Memo, MemoSchema } from "./gen/memo_pb";

function show(memo: Memo, input: HTMLInputElement) {
  create(MemoSchema, { body: { case: "text", value: "a" } }); // <- use
  if (memo.body.case === "text") return; // <- use
  if (input.type === "text") return;
  switch (memo.body.case) {
    case "text": // <- use
  }
}
"#;
    check("Memo.text", &[("show.ts", source)]);
}

#[test]
fn a_library_has_its_own_types() {
    let source = r#"
import { State } from "xstate";
import { State as Generated } from "@example/protos";
let machine: State;
let state = Generated.ACTIVE; // <- use
"#;
    check("State", &[("a.ts", source)]);
}

#[test]
fn a_component_has_its_script_among_markup() {
    let source = r#"
<template><p>It's {{ title }}</p></template>
<script setup lang="ts">
import { createClient } from "@connectrpc/connect";
import { MemoService } from "@/gen/memo/v1/memo_pb";
const api = createClient(MemoService, transport);
const memo = await api.getMemo({ name: "a" }); // <- caller
</script>
"#;
    let files = [("Memo.vue", source), ("Memo.svelte", source)];
    check("MemoService.GetMemo", &files);
}

#[test]
fn jsdoc_gives_javascript_its_types() {
    let link = r#"
export default class Link {
  /** @returns {import("./gen/memo").memo.v1.MemoService} */
  get memos() { return this.made; }
}
"#;
    let source = r#"
import * as root from "./gen/memo";

/**
 * @typedef {import("./link.js").default} Link
 * @typedef {import("./gen/memo").memo.v1.IMemo} Wire.IMemo
 */
class Note {
  /**
   * @param {object} options
   * @param {string} options.displayTitle
   */
  constructor(options) {
    this.displayTitle = options.displayTitle;
  }
  /**
   * @param {Note} note
   * @param {?Wire.IMemo[]} all
   */
  static differs(note, all) {
    const first = all[0].name; // <- use Memo.name
    root.memo.v1.Memo.encode({ name: "a" }).finish(); // <- use Memo.name
    /** @type {Note<Wire.IMemo>} */
    const held = new Note();
    use(held.get(0).name); // <- use Memo.name
    const cast = /** @type {root.memo.v1.IMemo} */ (parse());
    use(cast.displayTitle); // <- use Memo.display_title
    return note.name;
  }
  /** @returns {Promise<Wire.IMemo>} */
  async toWire() {
    return { name: "a" }; // <- use Memo.name
  }
  /** @param {Link} link */
  load(link, cache) {
    cache.memos.getMemo(1);
    return link.memos.getMemo(1); // <- caller MemoService.GetMemo
  }
}
"#;
    for name in ["Memo.name", "Memo.display_title", "MemoService.GetMemo"] {
        check(name, &[("link.js", link), ("note.js", source)]);
    }
}

#[test]
fn a_loaded_service_is_known_wherever_its_package_is_kept() {
    let source = r#"
function getMemo(call, callback) { // <- handler MemoService.GetMemo
  callback(null, { name: "a" }); // <- use Memo.name
}
function watch(call) {
  call.write({ name: "a" }); // <- use Memo.name
  file.write({ name: "a" });
}
function start(server, loaded) {
  server.addService(loaded.notes.MemoService.service, { // <- handler MemoService
    getMemo, // <- handler MemoService.GetMemo
    watch,
  });
  server.addService(loaded.notes.ArchiveService.service, { getMemo: other });
  return new loaded.notes.MemoService("address"); // <- caller MemoService
}
"#;
    for name in ["MemoService", "MemoService.GetMemo", "Memo.name"] {
        check(name, &[("server.js", source)]);
    }
}

#[test]
fn a_response_is_followed_into_callbacks_streams_and_hooks() {
    let source = r#"
import { Memo, MemoServiceClient } from "./gen/memo";

const client = useMemo(() => new MemoServiceClient(address), []);
client.getMemo(request, (error, reply) => {
  log(error.name);
  log(reply.name); // <- use
});
const stream = client.watch(request);
stream.on("data", (it) => it.name); // <- use
stream.on("error", (it) => it.name);
stream.responses.onMessage((it) => it.name); // <- use
stream.write({ name: "a" }); // <- use GetMemoRequest.name
client.getMemo(request).pipe(map((it) => it.name)); // <- use
(await firstValueFrom(client.getMemo(request))).name; // <- use
const [shown, show] = useState<Memo[]>([]);
shown.push({ name: "a" }); // <- use
for (const [place, it] of shown.entries()) {
  log(it.name); // <- use
  log(show.name);
}
"#;
    check("Memo.name", &[("view.ts", source)]);
    let marked = source.replace(" <- use\n", "\n");
    check("GetMemoRequest.name", &[("view.ts", &marked)]);
}

#[test]
fn each_framework_has_its_way_to_make_a_client() {
    let source = r#"
import { MEMO_SERVICE_NAME, MemoServiceDefinition, memo } from "./gen/memo";

grpc.getService<Memos>("MemoService"); // <- caller
grpc.getService<Memos>(MEMO_SERVICE_NAME); // <- caller
memo.v1.MemoService.create(transport); // <- caller
factory.create(MemoServiceDefinition, channel); // <- caller
server.add(MemoServiceDefinition, handlers); // <- handler
known.add(MemoServiceDefinition); // <- use
"#;
    check("MemoService", &[("setup.ts", source)]);
}

#[test]
fn a_value_without_a_type_is_known_by_the_names_used_on_it() {
    let source = r#"
function show(it) {
  log(it.name); // <- use Memo.name
  return it.displayTitle; // <- use Memo.display_title
}
function plain(it) {
  return [it.name, it.state, it.text];
}
function build() {
  return { name: "a", displayTitle: "b" }; // <- use Memo.name <- use Memo.display_title
}
emit({ name: "a", displayTitle: "b", windowWidth: 1 });
/** @typedef {object} Options */
/** @param {Options} it */
function configure(it) {
  return [it.name, it.displayTitle];
}
class Shelf {
  handle() {
    return {
      show() {
        return this.held.displayTitle + this.held.state; // <- use Memo.display_title
      },
    };
  }
}
function load(remote) {
  remote.watch({ name: "a" });
  remote.getMemo({ page: 1 });
}
"#;
    // The marks name the message, which is a sign of its own, so these stand apart.
    let others = r"
function other(it) {
  return [it.name, it.displayTitle, it.windowWidth];
}
function limit(options) {
  const { name, displayTitle } = this.options;
  return [options.name, options.displayTitle];
}
";
    for name in ["Memo.name", "Memo.display_title"] {
        check(name, &[("view.js", source), ("others.js", others)]);
    }
}

#[test]
fn a_path_or_a_request_tells_what_an_unknown_receiver_is() {
    let schema = r#"syntax = "proto3";
package shop;
service Shop { rpc FindOrder(Query) returns (Order); }
message Query { string id = 1; }
message Order { Address ship_to = 1; string id = 2; }
message Refund { Address ship_to = 1; }
message Address { string zip_code = 1; }
message Store { string zip_code = 1; }
"#;
    let source = r#"
function label(list) {
  for (const it of list.all) log(it.shipTo.zipCode); // <- use Address.zip_code
  log(list.home.zipCode);
}
function load(remote) {
  remote.findOrder({ id: 1 }, (error, found) => { // <- caller Shop.FindOrder <- use Query.id
    log(found.id); // <- use Order.id
  });
  remote.findOrder({ where: 1 });
  const options = { id: 1 }; // <- use Query.id
  remote.findOrder(options); // <- caller Shop.FindOrder
  send({ method: "findOrder" }); // <- use Shop.FindOrder
  log({ step: "findOrder" });
}
"#;
    for name in ["Address.zip_code", "Shop.FindOrder", "Query.id", "Order.id"] {
        check(name, &[("shop.proto", schema), ("view.js", source)]);
    }
}

#[test]
fn an_object_has_the_type_of_where_it_ends_up() {
    let source = r#"
import { Memo, State } from "./gen/memo";

interface Page { first: Memo; note: Note }
function fill(memo: Memo | null): Memo {
  memo = { name: "a" }; // <- use
  const tags = [];
  tags.push({ name: "a" }); // <- use Memo.Tag.name
  const made = { name: "a", tags }; // <- use
  const kept = { name: "a" };
  log({ name: "a" } as Memo); // <- use
  const copy = { ...memo, name: "a" }; // <- use
  log([...memo.name]); // <- use
  log((found as Required<Memo>).name); // <- use
  const page: Page = {
    first: { name: "a" }, // <- use
    note: { name: "a" },
  };
  return made;
}
type Spelled = keyof typeof State;
const isOn = (state: Spelled) => state === "STATE_ACTIVE"; // <- use State.STATE_ACTIVE
"#;
    check("Memo.name", &[("fill.ts", source)]);
    for name in ["Memo.Tag.name", "State.STATE_ACTIVE"] {
        check(name, &[("fill.ts", &source.replace(" <- use\n", "\n"))]);
    }
}

#[test]
fn a_bundle_is_no_usage_but_a_file_that_embeds_one_is_read() {
    let (import, code) = (
        "import{Memo}from'./gen/memo';",
        "f(function(){Memo.create()});",
    );
    let bundle = format!("/*! License */\n{import}{}", code.repeat(200));
    let host = format!(
        "{import}\nconst script = \"{}\";\n{code} // <- use",
        code.repeat(200)
    );
    check(
        "memo.v1.Memo",
        &[("public/app.js", &bundle), ("host.js", &host)],
    );
}

#[test]
fn a_class_may_implement_a_message_or_register_itself() {
    let source = r#"
import { IMemo, MemoService } from "./gen/memo";

class Draft implements Required<IMemo> {
  name = ""; // <- use Memo.name
  rename() {
    this.name = "a"; // <- use Memo.name
  }
}
class Shelf extends Cache<IMemo> {
  name = "";
  watch(call) {}
}
class Server {
  start() {
    this.server.addService(MemoService.service, this);
  }
  watch(call) {} // <- handler MemoService.Watch
}
"#;
    for name in ["Memo.name", "MemoService.Watch"] {
        check(name, &[("draft.ts", source)]);
    }
}
