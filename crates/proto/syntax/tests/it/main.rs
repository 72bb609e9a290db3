mod comments;
mod properties;
mod recovery;

use proto_syntax::{File, MessageId, parse};

/// Each declaration on a line, as `Outer.Inner: member member`, in order of name.
fn outline(file: &File) -> Vec<String> {
    fn scope(file: &File, message: Option<MessageId>) -> String {
        message.map_or_else(String::new, |id| {
            let message = &file.tree().messages[id as usize];
            format!(
                "{}{}.",
                scope(file, message.parent),
                file.text(message.name)
            )
        })
    }
    let line = |parent, name, members: Vec<_>| {
        let members: String = members
            .into_iter()
            .map(|member| format!(" {}", file.text(member)))
            .collect();
        format!("{}{}:{members}", scope(file, parent), file.text(name))
    };
    let tree = file.tree();
    let messages = tree.messages.iter().map(|it| {
        line(
            it.parent,
            it.name,
            it.fields.iter().map(|it| it.name).collect(),
        )
    });
    let enums = tree.enums.iter().map(|it| {
        line(
            it.parent,
            it.name,
            it.values.iter().map(|it| it.name).collect(),
        )
    });
    let services = tree
        .services
        .iter()
        .map(|it| line(None, it.name, it.methods.iter().map(|it| it.name).collect()));
    let mut lines: Vec<_> = messages.chain(enums).chain(services).collect();
    lines.sort();
    lines
}

/// Checks what is found in `source`, and its first diagnostic.
#[track_caller]
fn check(source: &str, expected: &[&str], first_diagnostic: &str) {
    let file = parse(source.to_owned());
    assert_eq!(outline(&file), expected);
    let diagnostic = file.diagnostics().first().map(|diagnostic| {
        let position = file.position(diagnostic.offset);
        format!(
            "{}:{}: {}",
            position.line, position.column, diagnostic.message
        )
    });
    assert_eq!(diagnostic.unwrap_or_default(), first_diagnostic);
}

const VALID: &str = r#"syntax = "proto2";
package shop.v1;
import public "other.proto";
option java_package = "a" "b";

// An order. 注文。
message Order {
  option (entity) = {
    name: "order"
    keys: [1, -2.5e3, inf]
    parent {
      [ext.name]: <deep: true>
    }
  };
  message Line {
    optional string sku = 1 [default = "\x41", (a.b).c = 0x1F];
    enum Unit {
      PIECE = 0;
      GRAM = 1 [deprecated = true];
    }
    optional Unit unit = 2;
  }
  /* How it is paid. */
  oneof payment {
    string card = 1;
    string voucher = 2;
  }
  repeated Line lines = 3;
  map<string, .shop.v1.Order.Line> by_sku = 4;
  optional group Note = 5 {
    optional string text = 1;
  }
  reserved 6, 8 to 10;
  extensions 100 to max;
}

extend Order {
  optional int32 priority = 100;
}

service Orders {
  rpc Get(Order) returns (stream Order) {
    option (http) = {
      get: "/v1/{name=orders/*}"
    };
  }
  rpc Put(Order)
      returns (Order) {
    option deprecated = true;
  }
  rpc Drop(Order) returns (Order);
}

enum Last {
  LAST = 0;
}
"#;
