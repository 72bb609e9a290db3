//! What an edit keeps of a file, and where it may write.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::fixture::{CONFIG, Project};

type Form<'a> = &'a dyn Fn(&str) -> Vec<u8>;

const BASE: (&str, &str) = ("base.proto", "message Base {}\n");
const USER: &str = "import 'base.proto';\nmessage User { optional Base base = 1; }\n";

#[tokio::test]
async fn each_encoding_and_line_end_is_kept() {
    let before = "// 日本\r\nmessage A {\r\n  optional int32 a = 1; // 表\r\n}\r\n";
    let after = before.replace("}", "  // 語\r\n  optional int32 b = 2;\r\n}");
    // The first character is one that Shift_JIS has another code for, which an encoder would choose.
    let shift_jis = |text: &str| -> Vec<u8> {
        let codes = text.chars().map(|letter| match letter {
            '日' => vec![0xed, 0x40],
            '本' => vec![0x96, 0x7b],
            '表' => vec![0x95, 0x5c],
            '語' => vec![0x8c, 0xea],
            ascii => vec![ascii as u8],
        });
        codes.flatten().collect()
    };
    let marked = |text: &str| format!("\u{feff}{text}");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        marked(text).encode_utf16().flat_map(bytes).collect()
    };
    let forms: [(&str, Form); 7] = [
        ("UTF-8", &|text| text.into()),
        ("UTF-8", &|text| text.replace('\r', "").into()),
        ("UTF-8", &|text| text.replacen('\r', "", 2).into()),
        ("UTF-8", &|text| marked(text).into()),
        ("UTF-8", &|text| utf16(text, u16::to_le_bytes)),
        ("Shift_JIS", &|text| utf16(text, u16::to_be_bytes)),
        ("Shift_JIS", &shift_jis),
    ];
    for (encoding, form) in forms {
        let project = Project::new(&[(CONFIG, &format!("encoding: {encoding}\n"))]);
        project.write("a.proto", form(before));
        project.edit("insert", "A", "// 語\noptional int32 b").await;
        assert_eq!(
            fs::read(project.root.join("a.proto")).unwrap(),
            form(&after)
        );
    }
}

#[tokio::test]
async fn text_that_the_encoding_would_garble_is_refused() {
    let project = Project::new(&[]);
    let before = b"// \x93\xfa\nmessage A {}\nmessage B {}\n";
    project.write("a.proto", before);
    for (action, text) in [("insert", "optional int32 a; // 日"), ("move", "b.proto")] {
        assert!(
            project
                .refusal(action, "A", text)
                .await
                .contains("set `encoding`")
        );
    }
    project.edit("remove", "B", "").await;
    assert_eq!(
        fs::read(project.root.join("a.proto")).unwrap(),
        before[..19]
    );

    project.write(CONFIG, "encoding: Shift_JIS\n");
    let refusal = project
        .refusal("insert", "A", "optional int32 a; // 🙂")
        .await;
    assert!(
        refusal.contains("cannot be written in Shift_JIS"),
        "{refusal}"
    );
}

#[tokio::test]
async fn modes_and_links_are_kept() {
    let project = Project::new(&[BASE, ("real/user.proto", USER)]);
    let path = |name| project.root.join(name);
    project.link("link.proto", "real/user.proto");
    fs::hard_link(path("base.proto"), path("base.txt")).unwrap();
    fs::set_permissions(path("real/user.proto"), Permissions::from_mode(0o640)).unwrap();

    project.edit("rename", "Base", "B").await;

    assert!(path("link.proto").is_symlink());
    assert_eq!(project.read("link.proto"), USER.replace("Base", "B"));
    assert_eq!(
        path("real/user.proto").metadata().unwrap().mode() & 0o777,
        0o640
    );
    assert_eq!(project.read("base.txt"), "message B {}\n");
    assert_eq!(fs::read_dir(&project.root).unwrap().count(), 4);
}

#[tokio::test]
async fn one_file_that_may_not_be_written_refuses_the_whole() {
    for (path, cause) in [
        ("user.proto", "it is read-only"),
        ("../user.proto", "leads out of the project"),
        ("vendor/user.proto", "own files"),
    ] {
        let project = Project::new(&[BASE, (path, USER)]);
        match path {
            "user.proto" => {
                fs::set_permissions(project.root.join(path), Permissions::from_mode(0o444)).unwrap()
            }
            "../user.proto" => project.link("user.proto", path),
            _ => {}
        }
        let refusal = project.refusal("rename", "Base", "Root").await;
        assert!(refusal.contains(cause), "{refusal}");
        assert_eq!([project.read(BASE.0), project.read(path)], [BASE.1, USER]);
        assert_eq!(fs::read_dir(&project.root).unwrap().count(), 2);
    }
}

#[tokio::test]
async fn a_new_file_is_made_only_where_the_project_will_find_it() {
    let project = Project::new(&[
        (
            "buf.yaml",
            "version: v2\nmodules:\n  - path: proto\n    excludes: [proto/old]\n",
        ),
        (
            "proto/a/a.proto",
            "package a;\r\nmessage A {}\r\nmessage B {}\r\n",
        ),
        ("proto/old/kept.proto", "// Kept.\n"),
        ("../outside/keep", ""),
    ]);
    project.link("proto/out", "../../outside");
    project.link("proto/dangling.proto", "../../outside/new.proto");
    let absolute = project.root.join("../outside/b.proto");
    for path in [
        "../b.proto",
        "proto/../../b.proto",
        absolute.to_str().unwrap(),
        "proto/out/b.proto",
        "proto/dangling.proto",
        "proto/vendor/b.proto",
        "proto/.git/b.proto",
        "proto/old/b.proto",
        "proto/old/kept.proto",
        "proto/a/b.txt",
        "./b.proto",
    ] {
        let refusal = project.refusal("move", "B", path).await;
        assert!(refusal.contains("was not written"), "{path}: {refusal}");
    }
    assert_eq!(
        fs::read_dir(project.root.join("../outside"))
            .unwrap()
            .count(),
        1
    );
    assert!(
        project
            .refusal("move", "B", "a.proto")
            .await
            .contains("Name proto/a/a.proto")
    );

    project.edit("move", "B", "a/deep/b.proto").await;
    assert!(
        project
            .read("proto/a/deep/b.proto")
            .ends_with("\r\nmessage B {}\r\n")
    );
}
