"""get_server_certificate_list, on certificates that OpenSSL makes and serves."""

import subprocess
from datetime import datetime

import pytest
from cryptography import x509
from twsnmp_site import connect, eventually

from support.lab import Lab

# Days of validity, the issuer, and the state. The last is self-signed, and not among the roots.
CERTIFICATES = {
    "good": (90, "authority", "normal"),
    "soon": (20, "authority", "warn"),
    "urgent": (5, "authority", "low"),
    "expired": (-1, "authority", "high"),
    "long-lived": (900, "authority", "info"),
    "pinned": (90, None, "info"),
    "stranger": (90, None, "high"),
}
PORTS = {name: 8000 + number for number, name in enumerate(CERTIFICATES)}


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path) as lab:
        yield lab


def make_certificates(directory) -> None:
    def openssl(arguments: str) -> None:
        command = ["openssl", *arguments.split()]
        subprocess.run(command, cwd=directory, check=True, capture_output=True)

    for name, (days, issuer, _) in ({"authority": (1000, None, "")} | CERTIFICATES).items():
        request = f"req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout {name}.key"
        request += f" -subj /CN={name} -addext subjectAltName=DNS:localhost"
        if issuer is None:
            openssl(f"{request} -x509 -days {days} -out {name}.pem")
        else:
            openssl(f"{request} -out {name}.csr")
            signer = f"-CA {issuer}.pem -CAkey {issuer}.key -copy_extensions copy"
            openssl(f"x509 -req -in {name}.csr {signer} -days {days} -out {name}.pem")
    trusted = ((directory / f"{name}.pem").read_text() for name in ["authority", "pinned"])
    (directory / "roots.pem").write_text("".join(trusted))


def serve(lab, host, directory, name: str) -> subprocess.Popen:
    files = ["-cert", directory / f"{name}.pem", "-key", directory / f"{name}.key"]
    command = host.command("openssl", "s_server", "-www", "-accept", str(PORTS[name]), *files)
    child = lab.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
    lab.callback(child.kill)
    eventually(lambda: host.run("ss", "-Hlnt", f"sport = {PORTS[name]}"))
    return child


@pytest.mark.parametrize("mode", ["verify", "expire"])
def test_each_certificate_has_its_facts_and_its_state_in_any_mode(lab, tmp_path, mode):
    host = lab.host("monitor")
    make_certificates(tmp_path)
    with connect(host, tmp_path) as client:
        client.call("add_node", name="web", ip="127.0.0.1")
        for name, port in PORTS.items():
            serve(lab, host, tmp_path, name)
            client.polling("web", "tls", mode=mode, params=f"localhost:{port}", timeout=10)
        rows = client.call("get_server_certificate_list")

    for row, (name, (_, issuer, state)) in zip(rows, CERTIFICATES.items(), strict=True):
        certificate = x509.load_pem_x509_certificate((tmp_path / f"{name}.pem").read_bytes())
        assert (row["State"], row["Server"], row["Port"]) == (state, "localhost", PORTS[name])
        assert (row["Subject"], row["Issuer"]) == (f"CN={name}", f"CN={issuer or name}")
        assert row["SerialNumber"] == str(certificate.serial_number)
        assert datetime.fromisoformat(row["NotBefore"]) == certificate.not_valid_before_utc
        assert datetime.fromisoformat(row["NotAfter"]) == certificate.not_valid_after_utc
        assert row["Verify"] == (row["Error"] == "") == (state != "high")


def test_a_server_is_listed_once_across_a_restart_and_keeps_its_facts_while_down(lab, tmp_path):
    def row() -> dict:
        (only,) = client.call("get_server_certificate_list")
        return only

    host = lab.host("monitor")
    make_certificates(tmp_path)
    server = serve(lab, host, tmp_path, "good")
    with connect(host, tmp_path) as client:
        client.call("add_node", name="web", ip="localhost")
        for mode in ["verify", "version"]:
            client.polling("web", "tls", mode=mode, params="8000", interval=1, timeout=10)
        first = row()
    with connect(host, tmp_path) as client:
        eventually(lambda: row()["LastTime"] != first["LastTime"])
        assert row()["FirstTime"] == first["FirstTime"]
        server.kill()
        eventually(lambda: "refused" in row()["Error"])
    with connect(host, tmp_path) as client:
        restarted = row()
        eventually(lambda: row()["LastTime"] != restarted["LastTime"])
        down = row()
    assert (down["State"], down["Verify"], down["Subject"]) == ("high", False, "CN=good")
