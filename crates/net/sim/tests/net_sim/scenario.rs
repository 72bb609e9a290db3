use net_sim::{Simulation, Value};

#[tokio::test]
async fn a_faulty_scenario_is_refused_with_its_place_and_no_password() {
    for (keys, expected) in [
        (
            "address = '0.0.0.0'",
            "line 3 of the scenario: 0.0.0.0 is not a loopback address",
        ),
        ("address = '::'", ":: is not a loopback address"),
        (
            "snmp = { community = 'hunter2', quirks = { late = true } }",
            "line 3 of the scenario: unknown field `late`",
        ),
        ("snmp.values.sysName = 1", "`sysName` is not an OID"),
        (
            "snmp.values.'1.3.6' = { hex = 'abc' }",
            "not pairs of hexadecimal digits",
        ),
        (
            "snmp.values.'1.3.6' = { gauge = 1, per_minute = 1 }",
            "take `per_minute`",
        ),
        ("snmp.values.'1.3.6' = 3000000000", "expected i32"),
        (
            "snmp.user = [{ name = 'ops', auth = 'MD5', password = 'hunter2' }]",
            "user `ops`",
        ),
        (
            "snmp.user = [{ name = 'ops', privacy = 'DES' }]",
            "`privacy` only with them",
        ),
        (
            "interface = [{ name = 'x' }, { name = 'y', index = 1 }]",
            "`y` cannot have index 1",
        ),
        (
            "tcp = [{ name = 'web' }]\nhttp = [{ name = 'web' }]",
            "two services are named `web`",
        ),
        ("http = [{ name = 'web', status = 42 }]", "from 200 to 599"),
        ("[[device]]\nname = 'a'", "two devices have this name"),
    ] {
        let error = Simulation::start(&format!("[[device]]\nname = 'a'\n{keys}"))
            .await
            .err()
            .expect(keys)
            .to_string();
        assert!(
            error.contains(expected) && !error.contains("hunter2"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_bom_and_crlf_change_nothing() {
    let simulation = Simulation::start("\u{feff}[[device]]\r\nname = 'a'\r\nlocation = '東京'\r\n")
        .await
        .unwrap();
    assert_eq!(
        simulation
            .device("a")
            .unwrap()
            .value("1.3.6.1.2.1.1.6.0")
            .unwrap(),
        Value::from("東京")
    );
}
