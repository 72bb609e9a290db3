use net_mib::MibLibrary;
use net_model::PollingKind;
use net_probe::Check;

use crate::support::{DNS, HTTP, NTP, Node, PING, TCP, TLS};

fn problem(kind: PollingKind, mode: &str, params: &str) -> Option<String> {
    let parsed = Check::parse(kind, mode, params, &MibLibrary::built_in().current());
    parsed.err().map(|invalid| invalid.to_string())
}

#[test]
fn a_mode_that_is_lacking_is_answered_with_those_there_are() {
    for (kind, expected) in [
        (PING, "one of smoke, line"),
        (TCP, "tcp has no modes"),
        (HTTP, "one of https, hash"),
        (TLS, "one of verify, version, expire"),
        (DNS, "one of ipaddr, addr, host, mx, ns, txt, cname"),
        (NTP, "ntp has no modes"),
    ] {
        let problem = problem(kind, "metrics", "").unwrap();
        assert!(
            problem.starts_with("`mode`") && problem.contains(expected),
            "{problem}"
        );
    }
}

#[test]
fn params_are_taken_in_each_documented_form() {
    for (kind, mode, forms) in [
        (
            PING,
            "",
            &["", "1400", "size=0", " size = 64, ttl=9 ,count=10,"][..],
        ),
        (PING, " Smoke ", &["", "count=100,ttl=255,size=9000"]),
        (TCP, "", &["22", " 65535\r\n"]),
        (
            TLS,
            "",
            &[
                "",
                "8443",
                "a.test",
                "a.test:8443",
                "10.0.0.1",
                "::1",
                "[::1]:8443",
            ],
        ),
        (NTP, "", &["", "1123", "time.test"]),
        (
            HTTP,
            "https",
            &["", "https://a.test/a b?c=d#e", "HTTP://[::1]:8080"],
        ),
        (
            DNS,
            "",
            &[
                "a.test",
                "a.test.@",
                "a.test @ 5353",
                "a.test@ns.test",
                "a.test@[::1]:53",
            ],
        ),
        (DNS, "txt", &["_dmarc.a.test"]),
        (DNS, "addr", &["10.0.0.1", "::1@127.0.0.1:5353"]),
    ] {
        for params in forms {
            assert_eq!(problem(kind, mode, params), None, "{kind} {params:?}");
        }
    }
}

#[test]
fn params_out_of_range_or_out_of_place_are_refused() {
    for (kind, mode, forms) in [
        (
            PING,
            "",
            &[
                "ttl=0",
                "ttl=256",
                "size=9001",
                "size=-1",
                "count=0",
                "count=101",
                "sise=1",
                "10.0.0.1",
            ][..],
        ),
        (PING, "line", &["size=64"]),
        (
            TCP,
            "",
            &[
                "",
                "0",
                "65536",
                "-1",
                "ssh",
                "22,80",
                "::1",
                "a.test:",
                "a.test:22",
            ],
        ),
        (
            TLS,
            "",
            &[
                "0",
                "-443",
                "70000",
                "4.43",
                "10.1.1:443",
                "a.test:",
                "https://a.test",
                "a.test:443/",
            ],
        ),
        (
            HTTP,
            "",
            &[
                "a.test",
                "a.test:80",
                "80",
                "/health",
                "ftp://a.test",
                "file:///a",
                "http://",
            ],
        ),
        (
            DNS,
            "",
            &[
                "",
                "@",
                "10.0.0.1",
                "a b",
                "a..test",
                "a.test@0",
                "http://a.test",
            ],
        ),
        (DNS, "addr", &["", "a.test"]),
    ] {
        for params in forms {
            let problem = problem(kind, mode, params).unwrap_or_default();
            assert!(
                problem.starts_with("`params`"),
                "{kind} {params:?}: {problem}"
            );
        }
    }
}

#[test]
fn a_url_with_a_password_is_refused_without_being_repeated() {
    for kind in [PING, TCP, HTTP, TLS, DNS, NTP] {
        for url in [
            "http://admin:hunter2@a.test/",
            "http://hunter2@a.test/",
            "http://admin:hunter2@/",
            "admin:hunter2@a.test",
        ] {
            let problem = problem(kind, "", url).unwrap();
            assert!(!problem.contains("hunter2"), "{problem}");
        }
    }
}

/// Every poll in flight holds one, and half of 10,000 pings may be waiting out their timeouts.
#[test]
fn the_future_of_a_poll_is_under_a_kilobyte() {
    let node = Node::default();
    let prober = node.prober();
    let check = Check::parse(PING, "", "", &prober.mibs()).unwrap();
    let bytes = size_of_val(&prober.run(&check, node.circumstances()));
    assert!(bytes < 1024, "{bytes}");
}
