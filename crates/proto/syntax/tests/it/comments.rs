use proto_syntax::parse;

fn method_descriptions(body: &str) -> Vec<String> {
    let file = parse(format!("service S {{\n{body}\n}}"));
    file.tree().services[0]
        .methods
        .iter()
        .map(|method| file.method_description(method))
        .collect()
}

#[test]
fn a_comment_after_an_rpcs_braces_describes_that_rpc() {
    let body = "rpc A(X) returns (X) {} // a\nrpc B(X) returns (X) {}; /* b */\nrpc C(X) returns (X) {}\n// d\nrpc D(X) returns (X);";
    assert_eq!(method_descriptions(body), ["a", "b", "", "d"]);
}

#[test]
fn a_leading_comment_wins_over_a_trailing_one_and_a_detached_one_is_dropped() {
    let body = "\n// licence\n\n// one\r\n//  two\r\nrpc A(X) returns (X); // after\n\n// loose\n\nrpc B(X) returns (X);";
    assert_eq!(method_descriptions(body), ["one\n  two", ""]);
}
