use super::*;

fn interface(name: &str, carrier: Carrier, subnets: &[&str]) -> OwnInterface {
    OwnInterface {
        name: name.to_owned(),
        carrier,
        subnets: subnets.iter().map(|it| it.parse().unwrap()).collect(),
    }
}

fn blamed(known: &mut Known, target: &str, source: &str, started: Instant) -> Option<String> {
    let (name, link) = known.link_to(target.parse().unwrap(), source.parse().ok())?;
    link.is_doubted(started).then(|| name.clone())
}

#[test]
fn a_dead_link_is_blamed_only_for_what_it_would_carry() {
    let (mut known, now) = (Known::default(), Instant::now());
    let interfaces = vec![
        interface("eth0", Carrier::Absent, &["10.0.0.2/24"]),
        interface("wlan0", Carrier::Present, &["10.0.0.3/24"]),
    ];
    known.update(Vec::new(), interfaces, now);
    for (target, source, expected) in [
        ("10.0.0.9", "10.0.0.2", Some("eth0")),
        ("192.0.2.1", "10.0.0.2", Some("eth0")),
        ("10.0.0.9", "10.0.0.3", None),
        ("192.0.2.1", "10.0.0.3", None),
        ("10.0.0.2", "10.0.0.2", None),
    ] {
        let found = blamed(&mut known, target, source, now);
        assert_eq!(found.as_deref(), expected, "{target} from {source}");
    }
}

#[test]
fn a_link_that_lost_its_address_is_doubted_until_its_switch_port_forwards() {
    let (mut known, now) = (Known::default(), Instant::now());
    let alive = || vec![interface("eth0", Carrier::Present, &["10.0.0.2/24"])];
    known.update(Vec::new(), alive(), now);
    assert_eq!(blamed(&mut known, "10.0.0.9", "10.0.0.2", now), None);
    known.update(
        Vec::new(),
        vec![interface("eth0", Carrier::Absent, &[])],
        now,
    );
    assert!(blamed(&mut known, "10.0.0.9", "192.0.2.7", now).is_some());

    known.update(Vec::new(), alive(), now);
    let after = |seconds| now + Duration::from_secs(seconds);
    assert!(blamed(&mut known, "10.0.0.9", "10.0.0.2", after(30)).is_some());
    assert_eq!(blamed(&mut known, "10.0.0.9", "10.0.0.2", after(40)), None);
}

#[test]
fn a_lost_link_is_blamed_for_what_it_carried_until_that_answers_by_another_route() {
    let wlan = || interface("wlan0", Carrier::Present, &["10.7.0.2/24"]);
    let (wired, wireless) = ("10.0.0.2".parse().unwrap(), "10.7.0.2".parse().unwrap());
    for (left, reason) in [
        (None, "eth0 is gone"),
        (Some(Carrier::Present), "eth0 has lost its address"),
        (Some(Carrier::Absent), "eth0 has no carrier"),
    ] {
        let (mut known, now) = (Known::default(), Instant::now());
        let both = || {
            vec![
                interface("eth0", Carrier::Present, &["10.0.0.2/24"]),
                wlan(),
            ]
        };
        known.update(vec![wired], both(), now);
        let left = left.map(|carrier| interface("eth0", carrier, &[]));
        known.update(
            vec![wireless],
            left.into_iter().chain([wlan()]).collect(),
            now,
        );
        known.losses[0].note_answer("10.2.0.8".parse().unwrap());
        let mut fault = |target: &str| known.fault(target.parse().unwrap(), Some(wireless), now);
        assert!(fault("10.0.0.9").unwrap().to_string().contains(reason));
        assert!(fault("10.2.0.9").unwrap().to_string().contains(reason));
        assert_eq!((fault("10.7.0.9"), fault("10.2.0.8")), (None, None));

        known.update(vec![wired], both(), now);
        let later = now + SPANNING_TREE_DELAY;
        assert_eq!(
            known.fault("10.2.0.9".parse().unwrap(), Some(wired), later),
            None
        );
    }
}
