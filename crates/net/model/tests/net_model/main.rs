mod interfaces;
mod tables;

use net_model::{Secret, SnmpEdit, SnmpLogin, SnmpMode, SnmpSettings, valid_host};

fn own(mode: SnmpMode, user: &str, secret: &str) -> Option<SnmpLogin> {
    Some(SnmpLogin::Own {
        mode,
        user: user.to_owned(),
        secret: Secret::new(secret),
    })
}

/// The login after an edit written as `key=value` words, or the argument that is refused.
fn edit(stored: &Option<SnmpLogin>, words: &str) -> Result<Option<SnmpLogin>, &'static str> {
    let value = |key: &str| {
        words
            .split(' ')
            .find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    };
    let edit = SnmpEdit {
        mode: value("mode").map(|mode| mode.parse().unwrap()),
        community: value("community").map(Secret::new),
        user: value("user").map(str::to_owned),
        password: value("password").map(Secret::new),
        credential: value("credential").map(str::to_owned),
        port: value("port").map(|port| port.parse().unwrap()),
        charset: None,
        clear_login: words.contains("clear"),
    };
    let old = SnmpSettings {
        login: stored.clone(),
        ..SnmpSettings::default()
    };
    let edited = edit
        .apply(&old, words.contains("moved"))
        .map_err(|invalid| invalid.argument)?;
    assert_eq!(
        edited.dropped_login,
        stored.is_some() && edited.settings.login.is_none() && !words.contains("clear")
    );
    Ok(edited.settings.login)
}

#[test]
fn stored_credentials_do_not_follow_a_new_address_port_or_mode() {
    for stored in [
        own(SnmpMode::V2c, "", "secret"),
        own(SnmpMode::V3AuthPriv, "ops", "long secret"),
        Some(SnmpLogin::Profile("lab".to_owned())),
    ] {
        for words in ["moved", "port=1161", "mode=v1", "mode=v3auth", "clear"] {
            assert_eq!(edit(&stored, words), Ok(None), "{words}");
        }
        assert_eq!(edit(&stored, "port=161"), Ok(stored));
    }
}

#[test]
fn credentials_that_are_given_again_keep_their_mode_and_user() {
    assert_eq!(
        edit(&own(SnmpMode::V1, "", "old"), "moved community=new"),
        Ok(own(SnmpMode::V1, "", "new"))
    );
    let stored = own(SnmpMode::V3Auth, "ops", "old-password");
    assert_eq!(
        edit(&stored, "moved password=new-password"),
        Ok(own(SnmpMode::V3Auth, "ops", "new-password"))
    );
    assert_eq!(
        edit(&stored, "mode=v3auth user=other"),
        Ok(own(SnmpMode::V3Auth, "other", "old-password"))
    );
    assert_eq!(
        edit(&stored, "community=public"),
        Ok(own(SnmpMode::V2c, "", "public"))
    );
}

#[test]
fn incomplete_or_contradictory_credentials_name_the_argument() {
    for (words, argument) in [
        ("mode=v2c", "community"),
        ("user=ops password=long-enough", "snmp_mode"),
        ("mode=v3auth password=long-enough", "user"),
        ("mode=v3auth user=ops", "password"),
        ("mode=v3auth user=ops password=short", "password"),
        ("mode=v3auth community=public", "community"),
        ("mode=v1 community=public user=ops", "user"),
        ("credential=lab community=public", "credential"),
    ] {
        assert_eq!(edit(&None, words), Err(argument), "{words}");
    }
}

#[test]
fn a_host_is_an_address_in_its_usual_spelling_or_a_name() {
    for (given, host) in [
        (" 10.0.0.1 ", "10.0.0.1"),
        ("::FFFF:10.0.0.1", "10.0.0.1"),
        ("[2001:DB8:0::1]", "2001:db8::1"),
        ("core_sw.lab.", "core_sw.lab."),
    ] {
        assert_eq!(valid_host("ip", given).as_deref(), Ok(host));
    }
    for given in [
        "",
        "10.0.0",
        "10.0.0.256",
        "10.0.0.1:161",
        "10.0.0.0/24",
        "http://a",
        "a b",
        "a..b",
        "サーバ",
    ] {
        assert!(valid_host("ip", given).is_err(), "{given}");
    }
}

#[test]
fn debug_output_holds_no_secret() {
    assert!(
        !format!(
            "{:?}",
            SnmpMode::V3AuthPriv.credentials("ops", &Secret::new("hunter22"))
        )
        .contains("hunter22")
    );
}
