"""The TLS of printers and management cards, and chains of certificates, against OpenSSL."""

import itertools
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from services import DIES_WITH_THE_TESTS
from watching import watching

from support.lab import Lab

NAME = "box.test"
PAGE = b"x" * 100_000
OLD = "@SECLEVEL=0"

pytestmark = pytest.mark.filterwarnings("ignore:ssl.TLSVersion:DeprecationWarning")


class Bench:
    """One host, with certificates, servers and a monitor."""

    def __init__(self, lab: Lab, directory: Path):
        self.lab, self.directory = lab, directory
        self.host = lab.host("box", {NAME: "127.0.0.1", "other.test": "127.0.0.1"})
        self.ports = itertools.count(9000)

    def openssl(self, arguments: str) -> None:
        command = ["openssl", *arguments.split()]
        subprocess.run(command, cwd=self.directory, check=True, capture_output=True)

    def issue(self, name, issuer=None, days=90, key="P-256", authority=False, twin=None, sign=""):
        """A `twin` has the key and the subject of that certificate."""
        algorithm = key if ":" in key else f"ec -pkeyopt ec_paramgen_curve:{key}"
        source = f"-key {twin}.key" if twin else f"-newkey {algorithm} -noenc -keyout {name}.key"
        use = "basicConstraints=critical,CA:true" if authority else f"subjectAltName=DNS:{NAME}"
        self.openssl(f"req -new {source} -subj /CN={twin or name} -addext {use} -out {name}.csr")
        signer = f"-CA {issuer}.pem -CAkey {issuer}.key" if issuer else f"-key {name}.key"
        options = f"-copy_extensions copy -days {days} {sign}"
        self.openssl(f"x509 -req -in {name}.csr {signer} {options} -out {name}.pem")

    def bundle(self, *names: str) -> Path:
        path = self.directory / f"{'+'.join(names)}.bundle"
        path.write_text("".join((self.directory / f"{name}.pem").read_text() for name in names))
        return path

    def s_server(self, certificate: str, options: str = "", chain: tuple[str, ...] = ()) -> int:
        port = next(self.ports)
        files = f"-cert {certificate}.pem -key {certificate}.key"
        files += f" -cert_chain {self.bundle(*chain).name}" if chain else ""
        serve = f"exec openssl s_server -www -accept 127.0.0.1:{port} {files} {options}"
        command = ["sh", "-c", f'cd "$0" && {serve}', self.directory]
        child = subprocess.Popen(
            self.host.command(*DIES_WITH_THE_TESTS, *command),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.lab.enter_context(child)
        self.lab.callback(child.kill)
        assert b"ACCEPT\n" in iter(child.stdout.readline, b""), serve
        return port

    def context(self, version: str, ciphers: str = "DEFAULT") -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = context.maximum_version = ssl.TLSVersion[version]
        context.set_ciphers(f"{ciphers}:{OLD}")
        context.load_cert_chain(self.directory / "rsa.pem", self.directory / "rsa.key")
        return context

    def python_server(self, context: ssl.SSLContext, status=200, damage=None) -> int:
        """`damage` changes each record that the server sends."""
        listener = self.lab.enter_context(self.host.tcp_socket())
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        answer = b"HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%s" % (status, len(PAGE), PAGE)

        def serve(client: socket.socket) -> None:
            incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
            tls = context.wrap_bio(incoming, outgoing, server_side=True)
            while data := client.recv(65536):
                incoming.write(data)
                try:
                    with suppress(ssl.SSLWantReadError):
                        tls.read() and tls.write(answer)
                finally:
                    while header := outgoing.read(5):
                        record = header + outgoing.read(int.from_bytes(header[3:]))
                        client.sendall(damage(record) if damage else record)

        def accept() -> None:
            with suppress(OSError):
                while True:
                    with listener.accept()[0] as client, suppress(OSError):
                        serve(client)

        threading.Thread(target=accept, daemon=True).start()
        return listener.getsockname()[1]

    def poll(self, kind, mode, port, state="normal", words="", host=NAME, **more) -> dict:
        params = f"https://{host}:{port}/" if kind == "http" else f"{host}:{port}"
        row = self.watcher.poll("127.0.0.1", kind, mode, params, **more)
        assert row["State"] == state and words in row["Result"].get("error", ""), row
        return row["Result"]


def has_left(result: dict, days: int) -> bool:
    """A second after a certificate was issued, its first day no longer counts."""
    return result["days_left"] in [days - 1, days]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tls")
    with Lab(directory) as lab:
        bench = Bench(lab, directory)
        for name, days, key in [("root", 3000, "P-256"), ("big", 3000, "P-521")]:
            bench.issue(name, days=days, key=key, authority=True)
        for name, days in [("ending", 4), ("ended", -1), ("unknown", 3000)]:
            bench.issue(name, days=days, authority=True)
        bench.issue("rsa", "root", key="rsa:2048")
        bench.issue("expired", "root", days=-1, twin="rsa")
        bench.issue("stranger", "unknown", twin="rsa")
        for name in ["expired", "stranger"]:
            (directory / f"{name}.key").symlink_to("rsa.key")
        bench.issue("p256", "root", sign="-sha512")
        bench.issue("p521", "big", key="P-521")
        bench.issue("weak", days=3000, key="rsa:1024", authority=True)
        bench.issue("rsa1024", "weak", key="rsa:1024", sign="-sha224")
        bench.issue("rsa512", "root", key="rsa:512", sign="-sha224")
        bench.issue("pss", "root", key="rsa-pss:2048")
        roots = bench.bundle("root", "big", "weak", "ending", "ended")
        prefix = ["env", "-u", "SSL_CERT_DIR", f"SSL_CERT_FILE={roots}"]
        with watching(bench.host, directory, prefix) as bench.watcher:
            yield bench


@pytest.mark.parametrize(
    "certificate, options, version, suite",
    [
        ("p521", "", "1.3", ""),
        ("p521", "-tls1_2", "1.2", "ECDHE_ECDSA"),
        ("p521", f"-tls1 -cipher ALL{OLD}", "1.0", "ECDHE_ECDSA"),
        ("p256", "-groups P-521", "1.3", ""),
        ("p256", "-tls1_2 -sigalgs ECDSA+SHA512", "1.2", "GCM"),
        ("p256", "-tls1_2 -cipher ECDHE-ECDSA-AES256-SHA384", "1.2", "AES_256_CBC_SHA384"),
        ("p256", f"-tls1_1 -cipher ALL{OLD}", "1.1", "CBC_SHA"),
        ("rsa", "-tls1_2 -cipher ECDHE-RSA-AES128-SHA256", "1.2", "AES_128_CBC_SHA256"),
        ("rsa", f"-tls1_2 -sigalgs RSA+SHA1 -cipher ECDHE{OLD}", "1.2", "ECDHE_RSA"),
        ("rsa", "-tls1_2 -cipher AES256-GCM-SHA384", "1.2", "TLS_RSA_WITH_AES_256_GCM_SHA384"),
        ("rsa", "-tls1_2 -cipher AES256-SHA256", "1.2", "TLS_RSA_WITH_AES_256_CBC_SHA256"),
        ("rsa", f"-tls1 -cipher ECDHE-RSA-AES256-SHA{OLD}", "1.0", "AES_256_CBC_SHA"),
        ("rsa", f"-tls1 -cipher AES128-SHA{OLD}", "1.0", "TLS_RSA_WITH_AES_128_CBC_SHA"),
        ("rsa", "-tls1_2 -cipher AES128-SHA -verify 1", "1.2", "AES_128_CBC_SHA"),
        ("rsa", "-verify 1", "1.3", ""),
        ("rsa1024", f"-cipher ALL{OLD}", "1.3", ""),
        ("rsa1024", f"-tls1_2 -sigalgs RSA+SHA1 -cipher ECDHE{OLD}", "1.2", "ECDHE_RSA"),
        ("rsa512", f"-tls1_2 -cipher ALL{OLD}", "1.2", "ECDHE_RSA"),
        ("pss", "", "1.3", ""),
        ("pss", "-tls1_2", "1.2", "ECDHE_RSA"),
    ],
)
def test_an_unusual_server_is_verified_and_its_page_is_read(
    bench, certificate, options, version, suite
):
    port = bench.s_server(certificate, options)
    for mode in ["verify", "expire"]:
        result = bench.poll("tls", mode, port)
        assert result["valid"] and has_left(result, 90)
        assert result["version"] == f"TLSv{version}" and suite in result["cipherSuite"]
    assert bench.poll("http", "https", port)["code"] == 200


def test_an_appliances_short_key_is_no_obstacle_where_nothing_is_verified(bench):
    bench.issue("short", key="rsa:512", sign="-sha1")
    port = bench.s_server("short", f"-tls1 -cipher AES128-SHA{OLD}")
    assert bench.poll("tls", "expire", port)["valid"] is False
    assert bench.poll("http", "", port)["code"] == 200


def test_a_signature_that_is_too_weak_is_refused_in_words(bench):
    bench.issue("sha1", "root", sign="-sha1")
    port = bench.s_server("sha1", f"-cipher ALL{OLD}")
    bench.poll("tls", "verify", port, "low", "is untrusted (unsupported signature algorithm);")


@pytest.mark.parametrize(
    "options",
    [
        f"-tls1 -cipher ECDHE{OLD}",
        "-tls1_2 -cipher AES128-SHA -Verify 1",
        "-tls1_2 -cipher ECDHE-RSA-CAMELLIA128-SHA256",
        "-Verify 1",
    ],
)
def test_a_bad_certificate_fails_verification_however_the_server_speaks(bench, options):
    for certificate, host, words in [
        ("expired", NAME, "expired on"),
        ("stranger", NAME, "is untrusted"),
        ("rsa", "other.test", "is for another name"),
    ]:
        port = bench.s_server(certificate, options)
        result = bench.poll("tls", "verify", port, "low", words, host)
        assert (result["valid"], result["name_matches"]) == (False, host == NAME)
        bench.poll("http", "https", port, "low", words, host)


@pytest.mark.parametrize(
    "options, words",
    [
        ("-Verify 1", "a client with a certificate"),
        ("-tls1_2 -Verify 1", "a client with a certificate"),
        (f"-tls1 -cipher AES128-SHA{OLD} -Verify 1", "a client with a certificate"),
        ("-tls1_2 -cipher ECDHE-RSA-CAMELLIA128-SHA256", "speaks only TLSv1.2"),
    ],
)
def test_a_page_that_the_monitor_cannot_get_is_unknown_and_the_expiry_is_read(
    bench, options, words
):
    port = bench.s_server("rsa", options)
    for mode in ["verify", "expire"]:
        assert has_left(bench.poll("tls", mode, port), 90)
    bench.poll("http", "https", port, "unknown", words)


def test_a_demand_for_a_client_certificate_in_a_second_handshake_is_unknown(bench):
    port = bench.s_server("rsa", "-tls1_2 -cipher AES128-SHA")
    url = f"https://{NAME}:{port}/renegcert"
    row = bench.watcher.poll("127.0.0.1", "http", "https", url)
    assert row["State"] == "unknown" and "with a certificate" in row["Result"]["error"], row


def test_a_400_for_want_of_a_client_certificate_is_unknown_unless_it_is_expected(bench):
    context = bench.context("TLSv1_3")
    context.verify_mode = ssl.CERT_OPTIONAL
    port = bench.python_server(context, 400)
    bench.poll("http", "", port, "unknown", "a client with a certificate")
    bench.poll("http", "", port, expect="code == 400")
    bench.poll("http", "", bench.python_server(context, 503), "low", "503")


OLD_SERVERS = [("TLSv1", "ECDHE"), ("TLSv1_2", "ECDHE+SHA256:!AESGCM"), ("TLSv1_2", "kRSA+AESGCM")]


@pytest.mark.parametrize("version, ciphers", OLD_SERVERS)
def test_an_old_server_is_judged_by_its_whole_and_undamaged_answer(bench, version, ciphers):
    context = bench.context(version, ciphers)
    assert bench.poll("http", "https", bench.python_server(context))["bytes"] == len(PAGE)
    bench.poll("http", "https", bench.python_server(context, 503), "low", "503")

    def damage(record: bytes) -> bytes:
        return record[:40] + bytes([record[40] ^ 1]) + record[41:] if len(record) > 9000 else record

    bench.poll("http", "", bench.python_server(context, damage=damage), "low", "does not decrypt")


@pytest.mark.parametrize("version, ciphers", OLD_SERVERS[:2])
def test_a_server_that_cannot_sign_for_its_certificate_is_not_verified(bench, version, ciphers):
    def forge(record: bytes) -> bytes:
        is_key_exchange = (record[0], record[5]) == (22, 12) and len(record) > 256
        return record[:-1] + bytes([record[-1] ^ 1]) if is_key_exchange else record

    port = bench.python_server(bench.context(version, ciphers), damage=forge)
    bench.poll("tls", "verify", port, "low", "is untrusted (bad signature)")


@pytest.mark.parametrize("root", ["root", "unknown"])
def test_an_intermediate_that_expires_first_is_the_one_that_counts(bench, root):
    bench.issue("issuing", root, days=4, authority=True)
    bench.issue("site", "issuing", days=200)
    port = bench.s_server("site", chain=("issuing",))
    words = "depends on CN=issuing, which expires in"
    result = bench.poll("tls", "expire", port, "low", words)
    assert has_left(result, 4) and result["subject"] == "CN=site"
    if root == "root":
        (row,) = (
            it for it in bench.watcher.call("get_server_certificate_list") if it["Port"] == port
        )
        assert row["State"] == "low" and "depends on CN=issuing" in row["Error"]


def test_an_expired_certificate_that_no_client_needs_does_not_count(bench):
    bench.issue("middle", "root", days=500, authority=True)
    bench.issue("stale", "root", days=-1, authority=True, twin="middle")
    bench.issue("cross", "ended", days=-1, authority=True, twin="root")
    bench.issue("shop", "middle", days=200)
    port = bench.s_server("shop", chain=("stale", "middle", "cross", "ending"))
    for mode in ["verify", "expire"]:
        assert has_left(bench.poll("tls", mode, port), 200)


def test_a_root_expires_too(bench):
    for root, mode, words in [
        ("ending", "expire", "expires in"),
        ("ended", "verify", "expired on"),
    ]:
        bench.issue(f"of-{root}", root)
        bench.poll("tls", mode, bench.s_server(f"of-{root}"), "low", words)
