use crate::check;

const APPLICATION: &[(&str, &str)] = &[
    ("src/pb.rs", "tonic::include_proto!(\"memo.v1\");\n"),
    (
        "src/store.rs",
        r#"pub struct Store;
pub struct Memo { pub name: String }

impl Store {
    pub fn get_memo(&self, name: &str) -> Memo {
        Memo { name: name.into() }
    }
}
"#,
    ),
    (
        "src/main.rs",
        r##"use crate::pb::memo_service_client::MemoServiceClient as Upstream;
use crate::pb::memo_service_server::{MemoService, MemoServiceServer};
use crate::pb::{self, memo::Body, GetMemoRequest, State};
use crate::store::Store;
use tonic::{Request, Response, Status};

struct Server<'a> {
    store: &'a Store,
    upstream: Arc<Mutex<Upstream<Channel>>>, // <- use MemoService
}

#[tonic::async_trait]
impl MemoService for Server<'_> { // <- handler MemoService
    async fn get_memo(&self, request: Request<GetMemoRequest>) -> Result<Response<pb::Memo>, Status> { // <- handler MemoService.GetMemo <- use memo.v1.Memo
        let request = request.into_inner();
        let row = self.store.get_memo(&request.name); // <- use GetMemoRequest.name
        let quote = ('"', r#"memo.name "" "#);
        let memo = self.upstream.lock().await
            .get_memo(request) // <- caller MemoService.GetMemo
            .await?
            .into_inner();
        println!("{}", row.name);
        let names = memo.tags.iter().map(|it| &it.name); // <- use Tag.name
        match memo.body {
            Some(Body::Link(link)) => drop(link.name), // <- use Memo.link <- use Tag.name
            _ => {}
        }
        let name = memo.name; // <- use Memo.name
        Ok(Response::new(pb::Memo { // <- use memo.v1.Memo
            name, // <- use Memo.name
            state: State::Active.into(), // <- use STATE_ACTIVE
            ..Default::default()
        }))
    }
}

async fn main() {
    builder().add_service(MemoServiceServer::new(server)); // <- handler MemoService
    let mut client = Upstream::connect("http://[::1]:1").await?; // <- caller MemoService
    Request::new(GetMemoRequest { name: text() }); // <- use GetMemoRequest.name
    let mut stream = client.watch(request()).await?.into_inner(); // <- caller Watch
    while let Some(memo) = stream.message().await? {
        drop(memo.name); // <- use Memo.name
    }
}
"##,
    ),
];

#[test]
fn a_trait_is_implemented_and_a_client_is_called() {
    for name in ["MemoService.GetMemo", "Watch", "MemoService"] {
        check(name, APPLICATION);
    }
}

#[test]
fn a_field_is_followed_through_wrappers_and_patterns() {
    for field in ["GetMemoRequest.name", "Memo.name", "Tag.name", "Memo.link"] {
        check(field, APPLICATION);
    }
}

#[test]
fn types_and_values_have_prosts_names() {
    check("memo.v1.Memo", APPLICATION);
    check("STATE_ACTIVE", APPLICATION);
}

#[test]
fn generated_code_without_a_header_and_a_derive_are_no_usages() {
    let generated = "/// A memo.\n#[derive(Clone, PartialEq, ::prost::Message)]\n\
        pub struct A { memo: super::Memo }";
    let own = "use crate::prelude::*;\n#[derive(Memo)]\nstruct A(crate::pb::Memo); // <- use";
    let tested = "fn f(_: Memo) {}\nmod tests { use super::*; }";
    check(
        "memo.v1.Memo",
        &[
            ("src/gen/a.rs", generated),
            ("src/a.rs", own),
            ("src/b.rs", tested),
        ],
    );
}

#[test]
fn a_variant_is_found_under_an_alias() {
    let text = "use api::memo::Body::Link as Linked;\nuse api::State::Active;\n\
        fn f() { Linked(tag); // <- use Memo.link\n Active; // <- use STATE_ACTIVE\n}";
    check("Memo.link", &[("src/a.rs", text)]);
    check("STATE_ACTIVE", &[("src/a.rs", text)]);
}

#[test]
fn own_types_and_modules_are_told_from_those_of_the_schema() {
    let text = r"use memo_api::notes as proto;
struct List { rows: Rows }
struct Rows { display_title: String }
fn f(it: &proto::Memo, list: List) {
    it.display_title; // <- use
    let (_, row) = split();
    row.display_title;
    list.rows.insert_with(all(), |memo| memo.display_title); // <- use
}";
    check(
        "Memo.display_title",
        &[
            ("src/a.rs", text),
            ("src/state/notes.rs", "pub struct Memo {}"),
        ],
    );
}

#[test]
fn a_client_that_is_lent_to_a_closure_is_not_its_lender() {
    let text = r"struct App;
impl App {
    fn watch(&self, request: &crate::pb::GetMemoRequest) {
        self.with_client(|mut api| api.watch(request.clone())) // <- caller
    }
}";
    check("Watch", &[("src/a.rs", text)]);
}
