"""A URL connects exactly where psql does: TLS in every mode, and PgBouncer."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from cluster import Postgres, _free_port, query

from support.paths import built
from support.processes import PATIENCE_SECONDS, wait_until

MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"]
EXTENSIONS = """
[authority]
basicConstraints = critical, CA:TRUE
[named]
subjectAltName = DNS:db.test
[for_clients]
extendedKeyUsage = clientAuth
[limited]
basicConstraints = critical, CA:TRUE
nameConstraints = critical, permitted;DNS:elsewhere.test
[ca]
default_ca = lists
[lists]
database = index
default_md = sha256
default_crl_days = 1
"""


def make_certificates(directory: Path) -> None:
    """As PostgreSQL's manual does: a name only in the CN, and mostly no extensions."""

    def openssl(line: str) -> None:
        subprocess.run(["openssl", *line.split()], cwd=directory, check=True, capture_output=True)

    def make(name, issuer=None, section=None, subject="localhost", days=1):
        kind = "rsa" if name == "self" else "ec -pkeyopt ec_paramgen_curve:P-256"
        request = f"req -new -newkey {kind} -nodes -keyout {name}.key -subj /CN={subject}"
        if not issuer:
            return openssl(f"{request} -x509 -out {name}.crt")
        openssl(f"{request} -out request")
        signing = f"x509 -req -in request -CA {issuer}.crt -CAkey {issuer}.key -days {days}"
        extensions = f"-extfile extensions -extensions {section}" if section else ""
        openssl(f"{signing} -out {name}.crt {extensions}")
        with (directory / f"{name}.crt").open("a") as chain:
            chain.write((directory / f"{issuer}.crt").read_text())

    (directory / "extensions").write_text(EXTENSIONS)
    (directory / "index").touch()
    make("self")
    make("root", subject="root")
    make("namesake", subject="root")
    make("v1", "root")
    make("client", "root", subject="owner")
    make("named", "root", "named")
    make("expired", "root", days=-1)
    make("for-clients", "root", "for_clients")
    make("middle", "root", "authority", subject="middle")
    make("deep", "middle")
    make("by-a-leaf", "client")
    make("limited", "root", "limited", subject="limited")
    make("outside", "limited", "named")
    authority = "ca -config extensions -cert root.crt -keyfile root.key"
    openssl(f"{authority} -revoke named.crt")
    openssl(f"{authority} -gencrl -out root.crl")


class TlsPostgres(Postgres):
    def __init__(self, home: Path):
        super().__init__()
        self.home = home
        make_certificates(home)
        self.plain_url = self.new_database()
        self.url = self.plain_url.replace("127.0.0.1", "localhost")

    def restart(self, certificate: str | None, hosts="hostssl", method="scram-sha-256", tls="1.3"):
        self.crash()
        data = self._directory / "data"
        files = {f"server.{kind}": f"{certificate or 'self'}.{kind}" for kind in ["crt", "key"]}
        for name, source in (files | {"root.crt": "root.crt"}).items():
            shutil.copy(self.home / source, data / name)
            shutil.chown(data / name, data.owner())
        settings = f"ssl = {bool(certificate)}\nssl_ca_file = 'root.crt'\n"
        settings += f"ssl_max_protocol_version = 'TLSv{tls}'\n"
        (data / "postgresql.auto.conf").write_text(settings)
        (data / "pg_hba.conf").write_text(f"{hosts} all all 127.0.0.1/32 {method}\n")
        self.start()

    def connects(self, url: str, **variables) -> bool:
        """Whether psql does. The monitor must agree."""
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.home)} | variables
        # The machine's roots are all that a file of roots must not stand beside.
        environment["SSL_CERT_FILE"] = str(self.home / "root.crt")
        options = {"cwd": self.home, "env": environment, "capture_output": True, "text": True}
        psql, ours = (
            subprocess.run(command, timeout=PATIENCE_SECONDS, **options)
            for command in [
                ["psql", url, "-Xwc", "SELECT 1"],
                [built("network-mcp"), "status", "--database", url],
            ]
        )
        assert (psql.returncode == 0) == (ours.returncode == 0), (url, psql.stderr, ours.stderr)
        assert self._password not in ours.stderr
        return psql.returncode == 0

    def modes(self, parameters: str = "connect_timeout=20") -> list[str]:
        return [it for it in MODES if self.connects(f"{self.url}?sslmode={it}&{parameters}")]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with TlsPostgres(tmp_path_factory.mktemp("home")) as server:
        yield server


@pytest.mark.parametrize(
    ("certificate", "root", "tls"),
    [("self", "self", "1.3"), ("v1", "root", "1.2"), ("deep", "root", "1.3")],
)
def test_the_certificates_of_the_manual_work_in_every_mode(server, certificate, root, tls):
    server.restart(certificate, tls=tls)
    assert server.connects(server.url)
    assert server.modes(f"sslrootcert={root}.crt") == MODES[1:]


def test_only_the_file_of_roots_is_trusted_and_in_every_mode(server):
    server.restart("v1")
    assert server.modes("sslrootcert=namesake.crt") == []
    assert server.modes() == server.modes("sslrootcert=missing.crt") == MODES[1:4]
    assert not server.connects(server.url, PGSSLMODE="require", PGSSLROOTCERT="self.crt")
    assert not server.connects(server.url, PGSSLMODE="requir")
    assert not server.connects(f"{server.url}?sslmode=require&sslrootcert=extensions")
    assert not server.connects(f"{server.plain_url}?sslmode=verify-full&sslrootcert=root.crt")

    defaults = server.home / "other/.postgresql"
    defaults.mkdir(parents=True)
    shutil.copy(server.home / "self.crt", defaults / "root.crt")
    assert not server.connects(f"{server.url}?sslmode=require", HOME=str(defaults.parent))


def test_the_machines_roots_are_trusted_on_request(server):
    # psql knows `system` only from version 16.
    server.restart("v1")
    for roots, status in [("root.crt", 0), ("namesake.crt", 1)]:
        command = [built("network-mcp"), "status", "--database", f"{server.url}?sslrootcert=system"]
        environment = {"HOME": str(server.home), "SSL_CERT_FILE": str(server.home / roots)}
        done = subprocess.run(command, env=environment, timeout=PATIENCE_SECONDS)
        assert done.returncode == status


@pytest.mark.parametrize("certificate", ["expired", "for-clients", "by-a-leaf", "outside"])
def test_a_faulty_chain_is_refused(server, certificate):
    server.restart(certificate)
    assert server.connects(f"{server.url}?sslmode=require")
    assert not server.connects(f"{server.url}?sslmode=require&sslrootcert=root.crt")


def test_an_alternative_name_outranks_the_cn_and_a_revocation_counts(server):
    revocations = "sslmode=verify-ca&sslrootcert=root.crt&sslcrl=root.crl"
    server.restart("named")
    assert server.modes("sslrootcert=root.crt") == MODES[1:5]
    named = server.url.replace("localhost", "db.test")
    assert server.connects(f"{named}?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert=root.crt")
    assert not server.connects(f"{server.url}?{revocations}")
    server.restart("v1")
    assert server.connects(f"{server.url}?{revocations}")


def test_only_the_weak_modes_go_without_tls(server):
    server.restart(None, hosts="host")
    assert server.modes() == MODES[:3]
    server.restart("v1", hosts="hostnossl")
    assert server.modes() == server.modes("sslrootcert=self.crt") == MODES[:3]


def test_a_clients_certificate_of_the_manual_signs_in(server):
    server.restart("v1", method="cert")
    assert not server.connects(server.url)
    assert server.connects(f"{server.url}?sslcert=client.crt&sslkey=client.key")


def test_pgbouncer_in_session_mode_needs_no_settings(server):
    server.restart(None, hosts="host")
    url, port, directory = urlsplit(server.plain_url), _free_port(), server._directory
    (directory / "users").write_text(f'"{url.username}" "{url.password}"\n')
    (directory / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={url.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "pool_mode = session\nauth_type = scram-sha-256\nauth_file = users\n"
    )

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "PgBouncer is not installed; run scripts/install-peers"
    with subprocess.Popen([*server._owner, program, "pgbouncer.ini"], cwd=directory) as bouncer:
        try:
            wait_until(listens)
            through = server.plain_url.replace(f":{url.port}/", f":{port}/")
            # The second time, the server's connections have been used before.
            assert server.connects(through) and server.connects(through)
            assert query(through, "SELECT count(*) FROM wirelore_store")
        finally:
            bouncer.kill()
