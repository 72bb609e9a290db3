"""GeoIP from a file that mmdb_writer made, and RDAP from a server in the lab."""

import json
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import twsnmp_site
from mmdb_writer import MMDBWriter
from netaddr import IPSet
from test_certificates import make_certificates
from twsnmp_site import PUBLIC, ROUTER, UNLISTED, connect

from support.paths import built

TOKYO = {
    "country": {"iso_code": "JP", "names": {"en": "Japan", "ja": "日本"}},
    "location": {"latitude": 35.6895, "longitude": 139.6917},
    "city": {"names": {"en": "Tokyo", "ja": "東京"}},
}
NETWORK = {
    "objectClassName": "ip network",
    "ipVersion": "v4",
    "type": "ASSIGNED PORTABLE",
    "handle": "203.0.113.0 - 203.0.113.255",
    "name": "TEST-NET-3",
    "country": "JP",
    "port43": "whois.lab.test",
}
RDAP = 'rdap = "http://127.0.0.1:8080/bootstrap/"'
REGISTRY = "127.0.0.2"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with twsnmp_site.build(tmp_path_factory.mktemp("site")) as site:
        yield site


def write_database(path, kind: str, records: dict[str, dict]):
    writer = MMDBWriter(ip_version=6, ipv4_compatible=True, database_type=kind)
    for network, record in records.items():
        writer.insert_network(IPSet([network]), record)
    writer.to_db_file(str(path))
    return path


def test_a_public_address_is_located_by_the_users_database(site, tmp_path):
    records = {"203.0.113.0/25": TOKYO, "2001:db8:9::/48": {"country": {"iso_code": "NZ"}}}
    write_database(tmp_path / "city.mmdb", "GeoLite2-City", records)
    with connect(site.monitor, tmp_path, config='geoip = "../city.mmdb"') as client:
        for address, location in [
            (PUBLIC, "JP,35.689500,139.691700,Tokyo"),
            (UNLISTED, ",0.000000,0.000000,"),
            (ROUTER, "LOCAL,0,0,"),
        ]:
            assert client.call("do_ping", target=address)["Location"] == location
            assert client.call("get_ip_address_info", ip=address)["Location"] == location
        info = client.call("get_ip_address_info", ip="2001:db8:9::1")
        assert info["Location"] == "NZ,0.000000,0.000000,"


def test_a_file_without_places_stops_the_start_and_is_named(site, tmp_path):
    numbers = {"203.0.113.0/24": {"autonomous_system_number": 64496}}
    (tmp_path / "packed.tar.gz").write_bytes(b"\x1f\x8b" + bytes(100))
    for file, cause in [
        (tmp_path / "absent.mmdb", "No such file"),
        (tmp_path / "packed.tar.gz", "unpacked"),
        (write_database(tmp_path / "asn.mmdb", "GeoLite2-ASN", numbers), "AS numbers"),
    ]:
        command = [built("network-mcp"), "stdio", "--data-dir", tmp_path / "data", "--geoip", file]
        done = subprocess.run(
            site.monitor.command(*command), input="", capture_output=True, text=True, timeout=60
        )
        assert done.returncode == 1 and str(file) in done.stderr and cause in done.stderr


class Registries(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        service, _, address = self.path.partition("/ip/")
        body = {PUBLIC: json.dumps(NETWORK), "198.51.100.2": "<html>"}.get(address, "")
        if service == "/bootstrap":
            self.send_response(302)
            self.send_header("Location", f"http://{REGISTRY}:8080/registry/ip/{address}")
        else:
            self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def registries(listener: socket.socket, port: int):
    with ThreadingHTTPServer(None, Registries, bind_and_activate=False) as server:
        server.socket.close()
        server.socket, server.paths = listener, []
        listener.bind(("", port))
        listener.listen()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def server(site):
    with registries(site.monitor.tcp_socket(), 8080) as server:
        yield server


@pytest.fixture
def asked(server):
    server.paths = []
    return server.paths


def test_rdap_follows_a_redirect_and_is_never_asked_of_a_private_address(site, asked, tmp_path):
    with connect(site.monitor, tmp_path, config=RDAP) as client:
        assert client.call("get_ip_address_info", ip=ROUTER)["RDAPName"] == ""
        info = client.call("get_ip_address_info", ip=PUBLIC)
    assert list(info.values())[4:] == list(NETWORK.values())[1:]
    assert asked == [f"/bootstrap/ip/{PUBLIC}", f"/registry/ip/{PUBLIC}"]


def test_a_failure_of_rdap_is_noted_beside_the_rest(site, asked, tmp_path):
    with connect(site.monitor, tmp_path, config=RDAP) as client:
        client.call("add_node", name="web", ip="198.51.100.1")
        info = client.call("get_ip_address_info", ip="198.51.100.1")
        assert info["Node"] == "web" and "404" in info["Note"]
        assert "not RDAP" in client.call("get_ip_address_info", ip="198.51.100.2")["Note"]


@pytest.mark.parametrize("denier", ["holder", "relay"])
def test_an_rdap_redirect_must_pass_the_target_policy(site, asked, tmp_path, denier):
    flags = {"holder": [], "relay": [], denier: ["--deny-target", REGISTRY]}
    with (
        connect(site.monitor, tmp_path, *flags["holder"], config=RDAP),
        connect(site.monitor, tmp_path, *flags["relay"], config=RDAP) as relayed,
    ):
        info = relayed.call("get_ip_address_info", ip=PUBLIC)
    assert REGISTRY in info["Note"] and info["RDAPName"] == ""
    assert asked == [f"/bootstrap/ip/{PUBLIC}"]


def test_rdap_over_https_is_verified_and_stays_on_https(site, asked, tmp_path):
    def ask(url: str) -> dict:
        with connect(site.monitor, tmp_path, config=f'rdap = "https://{url}"') as client:
            return client.call("get_ip_address_info", ip=PUBLIC)

    make_certificates(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "good.pem", tmp_path / "good.key")
    with registries(context.wrap_socket(site.monitor.tcp_socket(), server_side=True), 8443):
        assert ask("localhost:8443")["RDAPName"] == "TEST-NET-3"
        assert "another name" in ask("127.0.0.1:8443")["Note"]
        assert "away from https" in ask("localhost:8443/bootstrap")["Note"]
    assert asked == []
