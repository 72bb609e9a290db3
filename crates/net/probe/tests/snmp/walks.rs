use std::time::Duration;

use net_mib::Value;
use net_model::{AuthProtocol, Credentials, PrivacyProtocol, Secret};
use net_probe::snmp::{MAX_WALK_VALUES, Problem, SnmpError};
use tokio::time::Instant;

use crate::support::{BRIEF, Bench, PATIENT, oid};

fn all_ports() -> (Vec<u32>, Option<SnmpError>) {
    ((1..=60).collect(), None)
}

#[tokio::test]
async fn a_walk_asks_for_25_values_at_a_time() {
    let bench = Bench::switch("").await;
    assert_eq!(bench.walk("ifDescr", PATIENT).await, all_ports());
    let requests = bench.device.take_requests();
    assert_eq!(
        (
            requests.get_bulk,
            requests.most_repetitions,
            requests.get_next,
            requests.get
        ),
        (3, 25, 0, 0)
    );
}

#[tokio::test]
async fn an_instance_is_its_own_walk_and_an_absent_one_is_empty() {
    for bench in [Bench::switch("").await, Bench::switch("").await.v1()] {
        assert_eq!(bench.walk("ifDescr.7", PATIENT).await, (vec![7], None));
        assert_eq!(bench.walk("ifDescr.61", PATIENT).await, (vec![], None));
        assert_eq!(bench.walk("1.3.6.1.9", PATIENT).await, (vec![], None));
    }
}

#[tokio::test]
async fn a_walk_of_iso_ends_with_the_agents_last_object() {
    for bench in [Bench::new("", "").await, Bench::new("", "").await.v1()] {
        let everything = bench.walk("iso", PATIENT).await;
        assert!(
            everything.0.len() > 5 && everything.1.is_none(),
            "{everything:?}"
        );
        assert_eq!(everything, bench.walk("internet", PATIENT).await);
    }
}

#[tokio::test]
async fn rows_out_of_order_are_kept() {
    let bench = Bench::switch("out_of_order = true").await;
    assert_eq!(
        bench.walk("ifDescr", PATIENT).await,
        ((1..=60).rev().collect(), None)
    );
}

#[tokio::test]
async fn the_same_oids_forever_stop_the_walk_at_the_first_repeat() {
    let bench = Bench::switch("cycle = ['1.3.6.1.2.1.2.2.1.2.3', '1.3.6.1.2.1.2.2.1.2.40']").await;
    let (arcs, error) = bench.walk("ifDescr", PATIENT).await;
    assert_eq!(arcs, Vec::from_iter(1..=40));
    assert_eq!(error.unwrap().problem, Problem::Repeated(oid("ifDescr.3")));
}

#[tokio::test]
async fn replies_from_another_address_or_in_duplicate_are_matched_by_request_id() {
    for quirk in [
        "reply_from_other_address = true",
        "duplicate_replies = true",
    ] {
        assert_eq!(
            Bench::switch(quirk).await.walk("ifDescr", PATIENT).await,
            all_ports(),
            "{quirk}"
        );
    }
}

#[tokio::test]
async fn a_late_reply_is_not_taken_for_a_later_one() {
    // The first request's own reply comes while later requests are waiting for theirs.
    let bench = Bench::switch("delay_ms = 700, delay_first = 1").await;
    assert!(bench.read_name(Duration::from_millis(100)).await.is_ok());
    let end = Instant::now() + BRIEF;
    while Instant::now() < end {
        assert_eq!(bench.walk("ifDescr", PATIENT).await, all_ports());
    }
}

#[tokio::test]
async fn a_slow_agent_keeps_its_pace() {
    let bench = Bench::switch("delay_ms = 1100").await;
    assert_eq!(bench.walk("system", 2 * BRIEF).await.1, None);
    bench.device.set_quirks("").unwrap();
    bench.device.take_requests();
    bench.walk("ifDescr", PATIENT).await;
    assert_eq!(bench.device.take_requests().most_repetitions, 25);
}

/// `repetitions` is the largest GETBULK of a second walk, or 0 if it is to have none.
async fn assert_remembered(quirk: &str, timeout: Duration, repetitions: u32) {
    let bench = Bench::switch(quirk).await;
    assert_eq!(bench.walk("ifDescr", timeout).await, all_ports());
    bench.device.take_requests();
    assert_eq!(bench.walk("ifDescr", PATIENT).await, all_ports());
    let most = bench.device.take_requests().most_repetitions;
    assert_eq!(most, repetitions, "{quirk}");
}

#[tokio::test]
async fn too_big_halves_the_request_and_is_remembered() {
    assert_remembered("too_big_above = 10", PATIENT, 6).await;
}

#[tokio::test]
async fn a_dropped_large_getbulk_halves_the_request_and_is_remembered() {
    assert_remembered("drop_bulk_above = 12", BRIEF, 12).await;
}

#[tokio::test]
async fn an_empty_or_failed_getbulk_leads_to_getnext_and_is_remembered() {
    assert_remembered("bulk = 'empty'", PATIENT, 0).await;
    assert_remembered("bulk = 'error'", PATIENT, 0).await;
}

#[tokio::test]
async fn a_getbulk_that_does_not_advance_leads_to_getnext_and_is_remembered() {
    assert_remembered("bulk = 'echo'", PATIENT, 0).await;
    assert_remembered("bulk = 'stuck'", PATIENT, 0).await;
    assert_remembered("bulk = 'end'", PATIENT, 0).await;
}

#[tokio::test]
async fn a_cell_that_claims_to_be_the_end_does_not_end_a_walk() {
    for index in [1, 3, 25, 26] {
        let bench = Bench::switch(&format!("false_end = '1.3.6.1.2.1.2.2.1.2.{index}'")).await;
        let others = Vec::from_iter((1..=60).filter(|it| *it != index));
        assert_eq!(bench.walk("ifDescr", PATIENT).await, (others, None));
    }
}

#[tokio::test]
async fn a_cell_that_the_agent_fails_on_is_marked_and_passed() {
    let cells = ["1.7", "1.8", "1.10105", "2.7", "2.8", "2.10105"].map(|it| format!("1.3.9.{it}"));
    let values = cells.each_ref().map(|it| format!("'{it}' = 1")).join(",");
    for failing in &cells {
        let snmp = format!("quirks = {{ failing = '{failing}' }}\nvalues = {{ {values} }}");
        for bench in [
            Bench::new("", &snmp).await,
            Bench::new("", &snmp).await.v1(),
        ] {
            let session = bench.session(PATIENT);
            for root in ["1.3.9.1", "1.3.9.2", "1.3.9"] {
                // Only a column tells where the first cell of a walk is.
                if root == "1.3.9" && *failing == cells[0] {
                    continue;
                }
                let mut walk = session.walk(&oid(root));
                for cell in cells.iter().filter(|it| it.starts_with(root)) {
                    let value = if cell == failing {
                        Value::GenErr
                    } else {
                        Value::Integer(1)
                    };
                    let binding = walk.next().await.unwrap().unwrap();
                    assert_eq!((binding.oid, binding.value), (oid(cell), value));
                }
                assert_eq!(walk.next().await, Ok(None), "{root} {failing}");
            }
        }
    }
}

#[tokio::test]
async fn an_agent_that_echoes_16_bits_of_a_request_id_is_read_whole() {
    let quirk = "short_request_id = true";
    for bench in [Bench::switch(quirk).await, Bench::switch(quirk).await.v1()] {
        assert_eq!(bench.walk("ifDescr", PATIENT).await, all_ports());
    }
}

#[tokio::test]
async fn a_malformed_value_is_kept_as_bytes_in_every_version() {
    let snmp = "quirks = { opaque_as_ip_address = true }
        values = { '1.3.9.1' = 1, '1.3.9.2' = { opaque = 'ABCDEF' }, '1.3.9.3' = 3 }
        [[snmp.user]]
        name = 'signs'
        auth = 'SHA-1'
        password = 'a-password'
        [[snmp.user]]
        name = 'encrypts'
        auth = 'SHA-1'
        privacy = 'AES-128'
        password = 'a-password'";
    let (community, password) = (Secret::new("reader"), Secret::new("a-password"));
    let v3 = |user: &str, privacy: Option<PrivacyProtocol>| Credentials::V3 {
        user: user.to_owned(),
        auth: Some((AuthProtocol::Sha1, password.clone())),
        privacy: privacy.map(|privacy| (privacy, password.clone())),
    };
    let mut bench = Bench::new("", snmp).await;
    for credentials in [
        Credentials::V1(community.clone()),
        Credentials::V2c(community),
        v3("signs", None),
        v3("encrypts", Some(PrivacyProtocol::Aes128)),
    ] {
        bench.access.credentials = credentials;
        assert_eq!(bench.walk("1.3.9", PATIENT).await, (vec![1, 2, 3], None));
        let values = bench
            .session(PATIENT)
            .get(&[[1, 3, 9, 2], [1, 3, 9, 3]])
            .await;
        let odd = Value::Opaque(vec![0xAB, 0xCD, 0xEF]);
        assert_eq!(values, Ok(vec![Some(odd), Some(Value::Integer(3))]));
    }
}

#[tokio::test]
async fn an_ignored_getbulk_leads_to_getnext_and_is_remembered() {
    assert_remembered("bulk = 'ignored'", BRIEF, 0).await;
}

#[tokio::test]
async fn an_agent_that_falls_silent_leaves_the_rows_read_and_its_pace() {
    let bench = Bench::switch("silent_after = 1").await;
    let (arcs, error) = bench.walk("ifDescr", BRIEF).await;
    assert_eq!(arcs, Vec::from_iter(1..=25));
    assert!(matches!(error.unwrap().problem, Problem::Silent { .. }));

    bench.device.set_quirks("").unwrap();
    bench.device.take_requests();
    assert_eq!(bench.walk("ifDescr", PATIENT).await, all_ports());
    assert_eq!(bench.device.take_requests().most_repetitions, 25);
}

#[tokio::test]
async fn the_deadline_ends_a_walk() {
    let bench = Bench::switch("silent_after = 0").await;
    let session = bench
        .session(PATIENT)
        .until(Instant::now() + Duration::from_millis(50));
    let error = session.walk(&oid("ifDescr")).next().await.unwrap_err();
    assert_eq!(error.problem, Problem::OutOfTime);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_walk_ends_at_its_limit() {
    let bench = Bench::new("", "").await;
    for arc in 0..=MAX_WALK_VALUES {
        bench.set(&format!("1.3.9.{arc}"), 1);
    }
    let (arcs, error) = bench.walk("1.3.9", PATIENT).await;
    assert_eq!(
        (arcs.len(), error.unwrap().problem),
        (MAX_WALK_VALUES, Problem::TooManyValues)
    );
}

#[tokio::test]
async fn a_table_with_gaps_keeps_its_cells_in_their_rows() {
    let values =
        "values = { '1.3.9.1.1' = 11, '1.3.9.1.3' = 13, '1.3.9.2.2' = 22, '1.3.9.2.3' = 23 }";
    let bench = Bench::new("", values).await;
    let session = bench.session(PATIENT);
    let mut table = session.walk_table(&[oid("1.3.9.1"), oid("1.3.9.2")], &[]);
    for (index, cells) in [
        (1, [Some(11), None]),
        (2, [None, Some(22)]),
        (3, [Some(13), Some(23)]),
    ] {
        let row = table.next().await.unwrap().unwrap();
        assert_eq!(
            (row.index, row.cells),
            (
                vec![index],
                cells.map(|cell| cell.map(Value::Integer)).to_vec()
            )
        );
    }
    assert_eq!(table.next().await, Ok(None));
}
