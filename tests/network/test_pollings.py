"""Each type of polling through the real executable, against servers that others wrote."""

import hashlib
import os
import resource
import time
from datetime import UTC, datetime, timedelta

import pytest
import services
from services import LOSSY, SERVER, SERVER6, SILENT, SLOW, UNROUTED
from watching import Watcher, watching

from support.lab import WITHOUT_CAPABILITIES, Lab
from support.processes import PATIENCE_SECONDS


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site")
    with Lab(directory) as lab:
        yield services.build(lab, directory)


@pytest.fixture(scope="module")
def watcher(site, tmp_path_factory):
    # Nothing listens at the proxy, so a poll that used it would fail.
    proxies = [f"{name}=http://127.0.0.1:9" for name in ["http_proxy", "HTTPS_PROXY", "ALL_PROXY"]]
    prefix = ["env", "-u", "SSL_CERT_DIR", f"SSL_CERT_FILE={site.roots}", *proxies]
    with watching(site.monitor, tmp_path_factory.mktemp("data"), prefix) as watcher:
        yield watcher


def passed(row: dict) -> dict:
    assert row["State"] == "normal" and "error" not in row["Result"], row
    assert row["Result"]["rtt"] > 0, row
    return row["Result"]


def failed(row: dict, words: str, state: str = "low") -> dict:
    assert row["State"] == state and words in row["Result"]["error"], row
    return row["Result"]


@pytest.mark.parametrize("host", [SERVER, SERVER6, "www.lab.test"])
def test_ping_tcp_and_http_reach_a_node_by_either_family_or_by_name(watcher, host):
    assert passed(watcher.poll(host, "ping", params="size=1400,ttl=9"))["ttl"] == 64
    passed(watcher.poll(host, "tcp", params="80"))
    assert passed(watcher.poll(host, "http"))["status"] == "200 OK"


@pytest.mark.parametrize(
    "kind, mode, params",
    [
        ("ping", "", ""),
        ("ping", "smoke", "count=2"),
        ("tcp", "", "80"),
        ("http", "", ""),
        ("tls", "expire", ""),
        ("ntp", "", ""),
        ("dns", "", "www.lab.test@"),
    ],
)
def test_a_name_is_up_while_one_of_its_addresses_answers(watcher, kind, mode, params):
    hosts = ["half.lab.test", "dead.lab.test"]
    half, dead = (watcher.add(host, kind, mode, params, timeout=1) for host in hosts)
    assert passed(watcher.wait(half))["rtt"] < 1e9
    # That there is no route to its other address does not make it unknown.
    failed(watcher.wait(dead), SILENT)


def test_each_address_of_a_name_must_pass_the_policy(site, tmp_path):
    with watching(site.monitor, tmp_path, (), "--deny-target", SERVER6) as watcher:
        failed(watcher.poll("half.lab.test", "tcp", params="80", timeout=1), SILENT)


def test_smoke_measures_the_loss_that_nftables_makes(watcher):
    result = passed(watcher.poll(LOSSY, "ping", "smoke", "size=100,count=8", timeout=1))
    assert (result["loss"], result["count"]) == (25, 8)
    assert 0 < result["min"] <= result["median"] <= result["max"]
    assert result["min"] <= result["avg"] == result["rtt"] <= result["max"]
    assert 0 < result["jitter"] <= result["max"] - result["min"]


def test_line_shows_the_rate_of_a_link_that_is_slow_one_way(watcher):
    result = passed(watcher.poll(SLOW, "ping", "line"))
    assert result["speed"] == pytest.approx(services.SLOW_MEGABITS, rel=0.5)


@pytest.mark.parametrize(
    "kind, mode, params, words",
    [
        ("ping", "", "", "no ping reply"),
        ("ping", "smoke", "count=2", "no ping reply"),
        ("ping", "line", "", "no ping reply"),
        ("tcp", "", "80", "no TCP answer"),
        ("ntp", "", "", "no NTP answer"),
    ],
)
def test_a_silent_host_fails(watcher, kind, mode, params, words):
    failed(watcher.poll(SILENT, kind, mode, params, timeout=1), f"{words} from {SILENT}")


def test_a_closed_port_a_rejection_and_a_name_that_does_not_exist_fail(watcher):
    failed(watcher.poll(SERVER, "tcp", params="81"), "refused the connection")
    failed(watcher.poll(SERVER, "ntp", params="81"), "refused the connection")
    failed(watcher.poll(SERVER, "tcp", params="82"), "is unreachable")
    failed(watcher.poll(SERVER, "tls", params="absent.lab.test"), "it has no address")


def test_http_follows_a_redirect_hashes_the_page_and_fails_on_404(watcher):
    result = passed(watcher.poll(SERVER, "http", "hash", "http://www.lab.test/folder"))
    assert result["sha256"] == hashlib.sha256(services.PAGE).hexdigest()
    assert (result["code"], result["bytes"]) == (200, len(services.PAGE))
    absent = "http://www.lab.test/absent"
    assert failed(watcher.poll(SERVER, "http", params=absent), "answered 404")["code"] == 404
    passed(watcher.poll(SERVER, "http", params=absent, expect="code == 404"))


def endpoint(certificate: str) -> str:
    return f"www.lab.test:{services.TLS_PORTS[certificate]}"


def test_tls_describes_a_certificate_that_a_trusted_authority_issued(watcher):
    result = passed(watcher.poll(SERVER, "tls", params="www.lab.test"))
    assert (result["subject"], result["issuer"]) == ("CN=good", "CN=authority")
    assert (result["valid"], result["days_left"], result["version"]) == (True, 89, "TLSv1.3")
    assert result["cipherSuite"] == "TLS_AES_128_GCM_SHA256"
    expiry = datetime.strptime(result["notAfter"], "%Y/%m/%d").replace(tzinfo=UTC)
    assert timedelta(88) < expiry - datetime.now(UTC) < timedelta(90)
    passed(watcher.poll(SERVER, "http", "https", "https://www.lab.test/"))


def test_a_self_signed_certificate_among_the_roots_is_trusted(watcher):
    assert passed(watcher.poll(SERVER, "tls", params=endpoint("pinned")))["valid"] is True


@pytest.mark.parametrize(
    "target, words",
    [
        (endpoint("expired"), "expired on"),
        (endpoint("stranger"), "is untrusted"),
        (endpoint("appliance"), "is untrusted"),
        (f"{SERVER}:443", "is for another name"),
        (f"{SERVER}:{services.TLS_PORTS['pinned']}", "is for another name"),
    ],
)
def test_a_bad_certificate_is_named_and_fails_only_the_modes_that_verify(watcher, target, words):
    result = failed(watcher.poll(SERVER, "tls", "verify", target, expect="rtt > 0"), words)
    assert result["valid"] is False and result["subject"]
    failed(watcher.poll(SERVER, "http", "https", f"https://{target}/"), words)
    assert passed(watcher.poll(SERVER, "tls", "version", target))["valid"] is False
    passed(watcher.poll(SERVER, "http", "", f"https://{target}/"))


def test_expire_warns_of_a_certificate_that_still_verifies(watcher):
    soon = endpoint("soon")
    result = failed(watcher.poll(SERVER, "tls", "expire", soon), "expires in 9 days")
    assert (result["valid"], result["version"]) == (True, "TLSv1.2")
    passed(watcher.poll(SERVER, "tls", "expire", soon, expect="days_left >= 7"))
    passed(watcher.poll(SERVER, "tls", "verify", soon))


def test_a_port_without_a_usable_tls_says_so(watcher):
    failed(watcher.poll(SERVER, "tls", "version", "22"), "check that this port speaks TLS")


@pytest.mark.parametrize("server", ["", "@", f"@[{SERVER6}]:53"])
@pytest.mark.parametrize(
    "mode, name, key, answer",
    [
        ("", "www.lab.test", "ip", SERVER),
        ("ipaddr", "alias.lab.test", "ip", SERVER),
        ("ipaddr", "six.lab.test", "ip", "2001:db8:1::6"),
        ("host", "www.lab.test", "host", f"{SERVER},{SERVER6}"),
        ("addr", SERVER, "addr", "www.lab.test."),
        ("mx", "lab.test", "mx", "z.lab.test.,a.lab.test."),
        ("ns", "lab.test", "ns", "ns.lab.test."),
        ("txt", "_note.lab.test", "txt", "v=spf1-all"),
        ("txt", "long.lab.test", "txt", "".join(services.LONG_TEXT)),
        ("cname", "alias.lab.test", "cname", "www.lab.test."),
    ],
    ids=lambda value: value[:15],
)
def test_dns_reads_each_type_of_record(watcher, server, mode, name, key, answer):
    result = passed(watcher.poll(SERVER, "dns", mode, name + server))
    assert (result[key], result["count"]) == (answer, answer.count(",") + 1)


def test_dns_fails_without_a_record(watcher):
    failed(watcher.poll(SERVER, "dns", params="absent.lab.test"), "it has no address")
    failed(watcher.poll(SERVER, "dns", params="absent.lab.test@"), "NXDOMAIN")
    failed(watcher.poll(SERVER, "dns", "mx", "www.lab.test@"), "no MX record")
    failed(watcher.poll(SERVER, "dns", params="elsewhere.test@"), "Refused")


def test_ntp_reads_chrony_and_fails_when_it_is_not_synchronised(watcher):
    result = passed(watcher.poll(SERVER, "ntp"))
    assert (result["stratum"], result["refid"]) == (7, 0x7F7F0101)
    assert result["reference"] == "127.127.1.1"
    # Both ends read one clock, so the offset is only the error of the measurement.
    assert abs(result["offset"]) < result["rtt"] + 10**8
    failed(watcher.poll(SERVER, "ntp", params="1123"), "is not synchronised")


@pytest.mark.parametrize("kind, params", [("ping", ""), ("tcp", "80"), ("ntp", "")])
def test_having_no_route_is_unknown(watcher, kind, params):
    failed(watcher.poll(UNROUTED, kind, params=params), "has no route", "unknown")


def test_a_name_server_that_will_not_answer_is_no_outage_of_the_host(watcher):
    failed(
        watcher.poll(SERVER, "tls", params="elsewhere.test"),
        "this machine's name servers",
        "unknown",
    )


def test_without_permission_roots_or_the_policys_consent_a_poll_is_unknown(site, tmp_path):
    prefix = [*WITHOUT_CAPABILITIES, "env", "-u", "SSL_CERT_DIR", f"SSL_CERT_FILE={os.devnull}"]
    with watching(site.monitor, tmp_path, prefix, "--deny-target", "127.0.0.9") as watcher:
        for mode in ["", "smoke", "line"]:
            failed(watcher.poll(SERVER, "ping", mode), "ping_group_range", "unknown")
        failed(watcher.poll(SERVER, "tls", params="www.lab.test"), "SSL_CERT_FILE", "unknown")
        passed(watcher.poll(SERVER, "tls", "expire", "www.lab.test"))
        denied = watcher.poll(SERVER, "http", params="http://denied.lab.test/")
        failed(denied, "127.0.0.9 is refused", "unknown")


def test_running_out_of_descriptors_is_unknown_until_there_are_some_again(site, tmp_path):
    with watching(site.monitor, tmp_path) as watcher:
        checks = [("tcp", "80"), ("http", "http://www.lab.test"), ("http", ""), ("ntp", "")]
        checks += [("dns", "www.lab.test"), ("dns", "www.lab.test@")]
        names = [
            watcher.add(SERVER, kind, "", params, interval=1, timeout=1) for kind, params in checks
        ]
        for name in names:
            watcher.wait(name, "normal")
        limits = resource.prlimit(watcher.pid, resource.RLIMIT_NOFILE)
        deadline = time.monotonic() + PATIENCE_SECONDS
        blind: set[str] = set()
        while blind != set(names):
            assert time.monotonic() < deadline, blind
            # Tool calls need descriptors too, so the event log must tell of this time.
            resource.prlimit(watcher.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
            time.sleep(2)
            resource.prlimit(watcher.pid, resource.RLIMIT_NOFILE, limits)
            for event in watcher.call("search_event_log", type_filter="polling"):
                assert event["Level"] in ["normal", "unknown"], event
                if event["Level"] == "unknown":
                    assert "ulimit -n" in event["Event"], event
                    blind.add(event["Event"].split()[0])
        for name in names:
            watcher.wait(name, "normal")


def add_dead_pollings(watcher: Watcher, count: int, timeout: int) -> None:
    for port in range(1, count + 1):
        watcher.add(SILENT, "tcp", params=str(port), timeout=timeout, interval=600)


def test_more_dead_hosts_than_descriptors_all_fail_and_none_is_unknown(site, tmp_path):
    with watching(site.monitor, tmp_path, ["prlimit", "--nofile=200"]) as watcher:
        add_dead_pollings(watcher, 250, timeout=1)
        for name in watcher.names:
            failed(watcher.wait(name), "no TCP answer")


def test_a_live_host_is_polled_while_more_dead_ones_than_descriptors_wait(site, tmp_path):
    with watching(site.monitor, tmp_path, ["prlimit", "--nofile=200"]) as watcher:
        add_dead_pollings(watcher, 250, timeout=60)
        passed(watcher.poll(SERVER, "tcp", params="80"))
        assert watcher.row(watcher.names[0])["State"] == "unknown", "a dead poll ended first"
