//! What `find_breaking_changes` says beyond buf: cautions, additions, and what it followed.

use serde_json::{Value, json};

use crate::breaking::{TOOL, assert_incomplete};
use crate::fixture::Project;

const IMPORTS: &str = "import 'google/api/annotations.proto'; import 'google/api/field_behavior.proto'; \
    import 'buf/validate/validate.proto'; import 'validate/validate.proto';";

/// Each line is the rule of the one caution, or `-` for none, and an edit that is written «old|new».
const FIELDS: &str = "
REQUIRED string a = 1 «|[(google.api.field_behavior) = REQUIRED]»;
REQUIRED string a = 1 [(google.api.field_behavior) = IMMUTABLE «|, (google.api.field_behavior) = REQUIRED»];
REQUIRED string a = 1 [(buf.validate.field) = {required: «false|true»}];
REQUIRED M a = 1 «|[(validate.rules).message.required = true]»;
REQUIRED «|string a = 1 [(buf.validate.field).required = true];»
REQUIRED «|string a = 1 [(buf.validate.field).string.min_len = 1];»
REQUIRED «|int32 a = 1 [(validate.rules).int32.gt = 0];»
REQUIRED oneof o { «|option (buf.validate.oneof).required = true;» string a = 1; }
REQUIRED oneof o { «|option (validate.required) = true;» string a = 1; }
- «|optional string a = 1 [(buf.validate.field).string.min_len = 1];»
- «|string a = 1 [(buf.validate.field).string.max_len = 9];»
- «|string a = 1 [(buf.validate.field) = {ignore: IGNORE_IF_ZERO_VALUE, string {email: true}}];»
- «|repeated string a = 1 [(buf.validate.field).repeated.items.string.uuid = true];»
- string a = 1 «[(google.api.field_behavior) = REQUIRED]|»;
- M a = 1 [«(validate.rules).message|(buf.validate.field)».required = true];
TIGHTENED string a = 1 [(buf.validate.field).string.max_len = «9|8»];
TIGHTENED string a = 1 [(validate.rules).string = {min_len: «1|2», max_len: «5|9»}];
TIGHTENED string a = 1 «|[(buf.validate.field).string.email = true]»;
TIGHTENED string a = 1 [(buf.validate.field).string.pattern = '«a|b»'];
TIGHTENED string a = 1 [(buf.validate.field).string = {in: ['a'«, 'b'|»]}];
TIGHTENED string a = 1 [(buf.validate.field).string = {not_in: ['a'«|, 'b'»]}];
TIGHTENED string a = 1 [(buf.validate.field).string.min_len = 2 «, (buf.validate.field).ignore = IGNORE_IF_ZERO_VALUE|»];
TIGHTENED int32 a = 1 [(buf.validate.field).int32.«gte|gt» = 0];
TIGHTENED int32 a = 1 [(buf.validate.field).int32 = {gt: 9 «, lt: 5|»}];
TIGHTENED double a = 1 [(buf.validate.field).double.«lte|lt» = 1];
TIGHTENED M a = 1 [(buf.validate.field).duration.lte = {seconds: «2|1, nanos: 5»}];
TIGHTENED M a = 1 «[(validate.rules).message.skip = true]|»;
TIGHTENED repeated string a = 1 [(buf.validate.field).repeated.items.string.min_len = «1|2»];
TIGHTENED map<string, string> a = 1 [(buf.validate.field).map.«keys|values».string.min_len = 1];
TIGHTENED «|option (buf.validate.message).cel = {id: 'a', expression: 'false'};»
TIGHTENED option (buf.validate.message).oneof = {fields: ['a'] «|, required: true»}; string a = 1;
TIGHTENED option (buf.validate.message).oneof = {fields: ['a' «|, 'b'»]}; string a = 1; string b = 2;
TIGHTENED option (buf.validate.message).oneof = {fields: ['a' «, 'b'|»], required: true}; string a = 1; string b = 2;
- option (buf.validate.message).oneof = {fields: ['a' «|, 'b'»], required: true}; string a = 1; «|string b = 2;»
- option (buf.validate.message).oneof = {fields: ['a', 'b' «, 'c'|»]}; string a = 1; string b = 2; string c = 3;
- oneof «o|p» { option (buf.validate.oneof).required = true; string a = 1; }
- string a = 1 [(buf.validate.field).«string.min_len = 1|required = true»];
- string a = 1 [(buf.validate.field).«required = true|string.min_len = 1»];
TIGHTENED optional string a = 1 [(buf.validate.field).«required = true|string.min_len = 1»];
REQUIRED «optional|» string a = 1 [(buf.validate.field).string.uuid = true];
- «optional|» string a = 1 [(buf.validate.field).string.max_len = 9];
REQUIRED optional string a = 1 [(buf.validate.field).«string.min_len = 1|required = true»];
- string a = 1 [(buf.validate.field).string.max_len = «8|9»];
- string a = 1 [(«validate.rules|buf.validate.field»).string.min_len = 3];
- string a = 1 [(buf.validate.field).string«.len = 3| = {min_len: 3, max_len: 4}»];
- string a = 1 [(buf.validate.field).string = {«const: 'a'|in: ['a', 'b']»}];
- string a = 1 [(buf.validate.field).string = {«in: ['ab']|max_len: 5»}];
- string a = 1 [(buf.validate.field).string.«ipv4|ip» = true];
- string a = 1 [(buf.validate.field).string.prefix = '«ab|a»'];
- string a = 1 «[(buf.validate.field).string.uuid = true]|[(buf.validate.field).string = {min_len: 0, example: 'a'}]»;
- string a = 1 [(buf.validate.field) = {string {min_len: «1|5»} «|ignore: IGNORE_ALWAYS»}];
- string a = 1 [(buf.validate.field).cel = {id: '«a|b»', expression: 'this«| »!=«| »this'}];
- int32 a = 1 [(buf.validate.field).int32.«gt = 0|gte = 1»];
- int32 a = 1 [(buf.validate.field).int32 = {«in: [1, 2]|lt: 3»}];
- double a = 1 [(buf.validate.field).double.«lt = 1|lte = 1.0»];
";

const ROUTES: &str = "
CHANGED option (google.api.http).get = '«/v1/memos|/v2/notes»';
CHANGED option (google.api.http) = {«put|patch»: '/a'};
CHANGED option (google.api.http) = {post: '/a' body: '«*|a»'};
CHANGED option (google.api.http).get = '/a'; «|option (google.api.http).response_body = 'a';»
CHANGED option (google.api.http) = {custom {kind: 'HEAD' path: '«/a|/b»'}};
CHANGED option (google.api.http) = {get: '/a' additional_bindings: [{get: '/b'}, {get: '«/c|/d»'}]};
REMOVED option (google.api.http) = {get: '/a' «additional_bindings {get: '/b'}|»};
REMOVED «option (google.api.http).get = '/a';|»
- «|option (google.api.http).get = '/a';»
- option (google.api.http) = {«|get: '/b' additional_bindings {»get: '/a'«|}»};
- option (google.api.http)«.get = '/{a}'| = {get: '/{a=*}'}»;
";

/// The earlier and the current version of a text.
fn versions(edit: &str) -> [String; 2] {
    [0, 1].map(|side| {
        let parts = edit.split(['«', '»']).enumerate();
        let chosen = parts.map(|(at, part)| part.split('|').nth(side * (at % 2)).unwrap());
        chosen.collect()
    })
}

fn edited(edit: &str) -> Project {
    let [old, new] = versions(&format!("syntax = 'proto3'; {edit}"));
    Project::new(&[("../old/a.proto", &old), ("a.proto", &new)])
}

async fn compare(project: &Project) -> Value {
    project
        .client()
        .call(TOOL, json!({"against_dir": "../old"}))
        .await
}

fn column<'v>(result: &'v Value, list: &str, key: &str) -> Vec<&'v str> {
    let rows = result[list].as_array().into_iter().flatten();
    rows.map(|row| row[key].as_str().unwrap()).collect()
}

#[tokio::test]
async fn a_new_field_is_required_if_its_pattern_or_expression_refuses_zero() {
    for (rule, expected) in [
        ("string.pattern = '^[A-Z]{3}$'", &["FIELD_NOW_REQUIRED"][..]),
        ("string.pattern = '^[A-Z]*$'", &[]),
        ("cel_expression = 'size(this) > 4'", &["FIELD_NOW_REQUIRED"]),
        ("cel_expression = 'size(this) < 4'", &[]),
    ] {
        let edit =
            format!("{IMPORTS} message M {{ «|string a = 1 [(buf.validate.field).{rule}];» }}");
        let result = compare(&edited(&edit)).await;
        assert_eq!(column(&result, "cautions", "rule"), expected, "{rule}");
    }
}

#[tokio::test]
async fn only_an_edit_that_may_refuse_old_requests_is_a_caution_whether_or_not_its_option_is_declared()
 {
    let mut wrong = Vec::new();
    for (cases, head, tail) in [
        (FIELDS, "message M {", "}"),
        (
            ROUTES,
            "message M {} service S { rpc R(M) returns (M) {",
            "}}",
        ),
    ] {
        for (line, imports) in cases
            .trim()
            .lines()
            .flat_map(|it| [(it, IMPORTS), (it, "")])
        {
            let (expected, edit) = line.split_once(' ').unwrap();
            let result = compare(&edited(&format!("{imports} {head} {edit} {tail}"))).await;
            let is_right = match column(&result, "cautions", "rule")[..] {
                [] => expected == "-",
                [rule] => rule.ends_with(expected),
                _ => false,
            };
            wrong.extend(
                (!is_right || result["incomplete"] == true).then(|| format!("{line}: {result}")),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[tokio::test]
async fn a_route_outlives_the_name_of_its_rpc_but_not_the_rpc() {
    let rpc = |name, path| {
        format!("rpc {name}(M) returns (M) {{ option (google.api.http).get = '{path}'; }}")
    };
    let edit = format!(
        "message M {{}} service S {{ {} «{}|» }}",
        rpc("«A|B»", "/a"),
        rpc("C", "/c")
    );
    assert_eq!(
        column(&compare(&edited(&edit)).await, "cautions", "message"),
        ["The route GET /c was removed with its RPC."]
    );
}

const MIXED: &str = "message M {
«int32|float» a = 1;
string b = 2 [(buf.validate.field).string.max_len = «9|5»];
«|map<string, M> c = 3;» }
enum E { A = 0; «|B = 1;» }
«|message N { int32 a = 1; }»
service S { rpc R(M) returns (M) { option (google.api.http).get = '«/v1/memos|/v2/notes»'; } }
«|service T { rpc R(M) returns (M); }»";

#[tokio::test]
async fn changes_cautions_and_additions_are_paged_as_one_list() {
    let project = edited(MIXED);
    let mut client = project.client();
    let mut arguments = json!({"against_dir": "../old", "all": true, "limit": 2});
    let mut names = Vec::new();
    loop {
        let page = client.call(TOOL, arguments.clone()).await;
        let totals = ["total", "cautions_total", "additions_total"].map(|key| &page[key]);
        assert_eq!(totals, [1, 2, 5]);
        for list in ["changes", "cautions", "additions"] {
            names.extend(
                column(&page, list, "full_name")
                    .into_iter()
                    .map(str::to_owned),
            );
        }
        match page.get("next_cursor") {
            Some(cursor) => arguments["cursor"] = cursor.clone(),
            None => break,
        }
    }
    assert_eq!(names, ["M.a", "M.b", "S.R", "M.c", "E.B", "N", "T", "T.R"]);
    assert_eq!(compare(&project).await.get("additions"), None);
}

#[test]
fn the_command_prints_cautions_and_additions() {
    let project = edited(MIXED);
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_protobuf-mcp"))
        .args(["breaking", "--against-dir", "../old", "--all"])
        .current_dir(&project.root)
        .output()
        .unwrap();
    assert!(output.stderr.ends_with(b"; 2 cautions; 5 additions\n"));
    insta::with_settings!({snapshot_path => "../snapshots"}, {
        insta::assert_snapshot!("command", String::from_utf8(output.stdout).unwrap());
    });
}

#[tokio::test]
async fn an_import_that_only_seems_to_be_gone_is_no_change() {
    let project = edited("«import 'google/protobuf/any.proto';|» message M {}");
    project.write("buf.yaml", "version: v2");
    assert_eq!(
        column(&compare(&project).await, "changes", "rule"),
        ["FILE_NO_DELETE"]
    );
    project.write(
        "a.proto",
        "syntax = 'proto3'; imprt 'google/protobuf/any.proto'; message M {}",
    );
    assert_eq!(compare(&project).await["total"], 0);
}

#[tokio::test]
async fn a_word_such_as_on_is_a_path_in_a_list_and_a_flag_elsewhere() {
    let project = Project::new(&[]);
    for (path, package) in [("on/a.proto", "a"), ("b.proto", "b.v1beta1")] {
        let schema = format!("syntax = 'proto3'; package {package};");
        project.write(
            &format!("../old/{path}"),
            format!("{schema} message M {{}}"),
        );
        project.write(path, schema);
    }
    for (section, total) in [
        ("ignore_unstable_packages: off", 2),
        ("ignore: [on], ignore_unstable_packages: on", 0),
    ] {
        project.write("buf.yaml", format!("version: v2\nbreaking: {{{section}}}"));
        let result = compare(&project).await;
        assert_eq!(
            (&result["total"], result.get("incomplete")),
            (&json!(total), None)
        );
    }
}

#[tokio::test]
async fn a_result_says_what_it_followed_and_what_it_could_not() {
    let project = edited(MIXED);
    let under = async |config: &str| {
        project.write("buf.yaml", format!("version: v2\n{config}"));
        compare(&project).await
    };
    assert_eq!(
        under("breaking: {use: [WIRE], ignore: [a.proto]}").await["message"],
        "Found 0 breaking changes by buf.yaml (WIRE, with ignore) against ../old"
    );
    let result =
        under("plugins: [{plugin: buf-plugin-own}]\nbreaking: {use: [WIRE, OWN_RULE]}").await;
    assert_eq!(
        (&result["total"], result.get("incomplete")),
        (&json!(1), None)
    );
    assert!(
        result["warnings"]
            .to_string()
            .contains("plugins and policies: OWN_RULE, buf-plugin-own")
    );
    assert_incomplete(
        &under("breaking: {use: [WIER]}").await,
        "`WIER` was not run",
    );
    assert_incomplete(
        &under("breaking: {uses: [WIRE]}").await,
        "does not take `uses",
    );
}
