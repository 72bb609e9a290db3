use proto_syntax::{Edition, MAX_NESTING, Severity, parse};

use crate::{VALID, check, outline};

#[test]
fn a_valid_file_has_no_diagnostic() {
    let expected = [
        "Last: LAST",
        "Order.Line.Unit: PIECE GRAM",
        "Order.Line: sku unit",
        "Order.Note: text",
        "Order: card voucher lines by_sku Note",
        "Orders: Get Put Drop",
    ];
    check(VALID, &expected, "");
}

#[test]
fn any_one_missing_closing_brace_or_semicolon_hides_nothing() {
    let whole = outline(&parse(VALID.to_owned()));
    let in_string = VALID.find("*}").unwrap() + 1;
    for (offset, _) in VALID
        .match_indices(['}', ';'])
        .filter(|(offset, _)| *offset != in_string)
    {
        let file = parse([&VALID[..offset], &VALID[offset + 1..]].concat());
        assert_eq!(
            outline(&file),
            whole,
            "without the character at {:?}",
            file.position(offset as u32)
        );
        assert!(!file.diagnostics().is_empty());
    }
}

#[test]
fn a_missing_brace_is_reported_at_the_block_that_lacks_it() {
    let source = "message A {\n  message B {\n    int32 x = 1;\n  int32 y = 2;\n}\nservice S {}\n";
    check(
        source,
        &["A.B: x", "A: y", "S:"],
        "2:13: this `{` has no closing `}`",
    );
}

#[test]
fn a_missing_brace_in_a_file_with_no_indentation_does_not_nest_later_messages() {
    let source = "message A {\nint32 x = 1;\nint32 y = 2;\nmessage B {\nint32 z = 1;\n}\n";
    check(
        source,
        &["A: x y", "B: z"],
        "1:11: this `{` has no closing `}`",
    );
}

#[test]
fn a_missing_brace_on_one_line_does_not_hide_later_services() {
    let source = "message A { int32 x = 1; service S { rpc M(A) returns (A); }";
    check(
        source,
        &["A: x", "S: M"],
        "1:11: this `{` has no closing `}`",
    );
}

#[test]
fn a_missing_opening_brace_keeps_the_body() {
    check(
        "message A\n  int32 x = 1;\n}\nenum E { V = 0; }",
        &["A: x", "E: V"],
        "2:3: expected `{`, found `int32`",
    );
}

#[test]
fn a_half_written_line_costs_only_itself() {
    for half in [
        "string",
        "string x =",
        "map<string,",
        "option (a) = { b: [1,",
        "message",
        "oneof",
        "reserved 1 to",
    ] {
        let file = parse(format!(
            "message A {{\n  {half}\n  int32 y = 2;\n}}\nmessage B {{}}\n"
        ));
        assert_eq!(outline(&file), ["A: y", "B:"], "{half}");
    }
    check(
        "message\nmessage B {}",
        &["B:"],
        "2:9: expected `{`, found `B`",
    );
    check(
        "message A\nmessage B {}",
        &["A:", "B:"],
        "2:1: expected `{`, found `message`",
    );
}

#[test]
fn a_broken_option_does_not_cost_its_field() {
    let source = "message A {\n  int32 x = 1 [(a) = {b: }, c];\n  int32 y = 2 [deprecated = true\n  int32 z = 3;\n}";
    check(source, &["A: x y z"], "2:26: expected a value, found `}`");
}

#[test]
fn an_extra_closing_brace_does_not_hide_later_declarations() {
    let expected = "1:14: expected `message`, `enum`, `service`, `extend`, `option`, `import` or `package`, found `}`";
    check("message A {} }\nmessage B {}", &["A:", "B:"], expected);
}

#[test]
fn merge_conflict_markers_hide_neither_side() {
    let source = "message A {\n<<<<<<< ours\n  int32 x = 1;\n=======\n  int32 y = 1;\n>>>>>>> theirs\n  int32 z = 2;\n}\n";
    check(source, &["A: x y z"], "2:1: expected a type, found `<`");
}

#[test]
fn an_unterminated_string_or_comment_ends_with_its_line() {
    check(
        "import \"a.proto;\nmessage A {}",
        &["A:"],
        "1:8: this string has no closing quote on its line",
    );
    check(
        "/* about A\nmessage A {}",
        &["A:"],
        "1:1: this comment has no closing `*/`",
    );
}

#[test]
fn a_full_width_space_is_named_and_hides_nothing() {
    let expected = "2:8: the character U+3000 is allowed only in comments and strings";
    check("message A {\n/*名*/ a\u{3000}x = 1; }", &["A: x"], expected);
}

#[test]
fn a_number_out_of_range_is_named() {
    check(
        "enum E { A = 2147483648; B = -2147483648; }",
        &["E: B"],
        "1:14: the number of an enum value must fit in 32 bits",
    );
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let nested = |depth| {
        parse(format!(
            "{}{}\nmessage After {{}}",
            "message M { ".repeat(depth),
            "}".repeat(depth)
        ))
    };
    assert_eq!(nested(MAX_NESTING).diagnostics(), []);
    for depth in [MAX_NESTING + 1, 10_000] {
        let file = nested(depth);
        assert_eq!(file.diagnostics().len(), 1);
        assert_eq!(
            file.diagnostics()[0].message,
            "nesting is deeper than the limit of 100"
        );
        assert!(outline(&file).contains(&"After:".to_owned()));
    }
}

#[test]
fn ten_thousand_braces_in_an_option_name_the_limit() {
    for closing in ["}".repeat(10_001), String::new()] {
        let file = parse(format!(
            "option (a) = {{{}{closing};\nmessage After {{}}",
            "b {".repeat(10_000)
        ));
        assert!(
            file.diagnostics()
                .iter()
                .any(|it| it.message.contains("limit of 100"))
        );
        assert_eq!(outline(&file), ["After:"]);
    }
}

#[test]
fn a_later_edition_is_read_with_a_warning() {
    let file = parse("edition = \"2031\"; export message A { int32 x = 1; }".to_owned());
    assert_eq!(
        (file.tree().edition, outline(&file)),
        (Edition::Later, vec!["A: x".to_owned()])
    );
    assert_eq!(
        file.diagnostics()
            .iter()
            .map(|it| it.severity)
            .collect::<Vec<_>>(),
        [Severity::Warning]
    );
}

#[test]
fn no_start_of_a_statement_hides_the_declaration_on_the_next_line() {
    let whole = outline(&parse(VALID.to_owned()));
    for (statement, before) in [
        ("option java_package = \"x\";", "// An order"),
        ("extend google.protobuf.FieldOptions", "// An order"),
        ("import public \"a.proto\";", "service Orders"),
        ("  option (a).b = 1;", "  message Line"),
        ("  option (a).b = 1;", "  repeated Line"),
        ("  reserved 5 to 6;", "  repeated Line"),
        ("  reserved 5 to 6;", "  LAST = 0"),
    ] {
        for end in 1..statement.len() {
            let source = VALID.replace(before, &format!("{}\n{before}", &statement[..end]));
            assert_eq!(outline(&parse(source)), whole, "{}", &statement[..end]);
        }
    }
    let file = parse("package acme.\nimport \"a.proto\";".to_owned());
    assert_eq!(
        (file.tree().package.is_some(), file.tree().imports.len()),
        (false, 1)
    );
}

#[test]
fn an_option_value_that_is_left_open_does_not_take_the_next_block() {
    let source = "message A {\n  option (r) = {\n    type: 'x'\n\n  enum E {\n    Z = 0;\n  }\n  int32 a = 1;\n}\n";
    check(
        source,
        &["A.E: Z", "A: a"],
        "2:16: this `{` has no closing `}`",
    );
}

#[test]
fn a_missing_opening_brace_does_not_mask_a_missing_closing_one() {
    let source = "message A {\n  int32 a = 1;\nmessage B\n  int32 b = 1;\n}\nmessage C {}\n";
    check(
        source,
        &["A: a", "B: b", "C:"],
        "1:11: this `{` has no closing `}`",
    );
}
