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
[for_lists]
keyUsage = cRLSign
[for_browsers]
nsCertType = client
[local]
basicConstraints = critical, CA:TRUE
nameConstraints = critical, permitted;DNS:localhost, permitted;dirName:local_name
[local_name]
CN = localhost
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

    def make(name, issuer=None, section=None, subject="localhost", days=1, kind="P-256", sign=""):
        kind = kind if kind.islower() else f"ec -pkeyopt ec_paramgen_curve:{kind}"
        request = f"req -new -newkey {kind} -nodes -keyout {name}.key -subj /CN={subject}"
        if not issuer:
            return openssl(f"{request} -x509 -out {name}.crt")
        openssl(f"{request} -out request")
        signing = f"x509 -req -in request -CA {issuer}.crt -CAkey {issuer}.key -days {days}"
        extensions = f"-extfile extensions -extensions {section}" if section else ""
        openssl(f"{signing} -out {name}.crt {extensions} {sign}")
        with (directory / f"{name}.crt").open("a") as chain:
            chain.write((directory / f"{issuer}.crt").read_text())

    (directory / "extensions").write_text(EXTENSIONS)
    (directory / "index").touch()
    make("self", kind="rsa")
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
    make("cn-outside", "limited", subject="db.test")
    make("for-lists", "root", "for_lists")
    make("for-browsers", "root", "for_browsers")
    make("local", "root", "local", subject="local")
    make("inside", "local")
    make("p521", "root", kind="P-521", sign="-sha512")
    make("big", subject="big", kind="P-521")
    make("by-big", "big")
    make("rsa", subject="rsa", kind="rsa")
    make("pss", "rsa", kind="rsa-pss", sign="-sigopt rsa_padding_mode:pss")
    make("rare", subject="rare", kind="brainpoolP256r1")
    make("by-rare", "rare")
    openssl("pkey -in client.key -outform DER -out client.der")
    (directory / "client.der").chmod(0o600)
    authority = "ca -config extensions -cert root.crt -keyfile root.key"
    openssl(f"{authority} -gencrl -out earlier.crl -crl_lastupdate 20200101000000Z")
    openssl(f"{authority} -gencrl -out future.crl -crl_lastupdate 20990101000000Z")
    (directory / "empty.crl").touch()
    openssl(f"{authority} -revoke named.crt")
    openssl(f"{authority} -gencrl -out root.crl")
    both = [(directory / name).read_text() for name in ["root.crt", "root.crl"]]
    (directory / "with-list.crt").write_text("".join(both))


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

    def run(self, command: list, **variables) -> subprocess.CompletedProcess:
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.home)} | variables
        # The machine's roots are all that a file of roots must not stand beside.
        environment["SSL_CERT_FILE"] = str(self.home / "root.crt")
        options = {"cwd": self.home, "env": environment, "capture_output": True, "text": True}
        return subprocess.run(command, timeout=PATIENCE_SECONDS, **options)

    def status(self, url: str, **variables) -> subprocess.CompletedProcess:
        return self.run([built("network-mcp"), "status", "--database", url], **variables)

    def connects(self, url: str, **variables) -> bool:
        """Whether psql does. The monitor must agree."""
        psql = self.run(["psql", url, "-Xwc", "SELECT 1"], **variables)
        ours = self.status(url, **variables)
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


@pytest.mark.parametrize(
    ("certificate", "root"),
    [("p521", "root"), ("by-big", "big"), ("pss", "rsa"), ("inside", "root")],
)
def test_a_rarer_key_signature_or_authority_is_encrypted_and_verified(server, certificate, root):
    server.restart(certificate)
    assert server.connects(server.url)
    assert server.connects(f"{server.url}?sslmode=verify-full&sslrootcert={root}.crt")


def test_a_lack_of_the_monitors_own_never_leads_to_a_plain_connection(server):
    server.restart("by-rare", hosts="host")
    for parameters, words in [
        ("sslrootcert=rare.crt", "kind of key or signature is not supported"),
        ("sslcert=rare.crt&sslkey=rare.key", "cannot use rare.key"),
    ]:
        done = server.status(f"{server.url}?{parameters}")
        assert done.returncode == 1 and words in done.stderr, done.stderr
    server.restart("v1", hosts="host")
    assert server.connects(f"{server.url}?sslrootcert=namesake.crt")


def test_a_variable_that_asks_for_safety_is_not_ignored(server):
    server.restart(None, hosts="host")
    assert not server.connects(server.url, PGREQUIRESSL="1")
    assert server.connects(server.url, PGCHANNELBINDING="prefer")
    for name in ["PGCHANNELBINDING", "PGSERVICE", "PGSSLCRLDIR"]:
        done = server.status(server.url, **{name: "require"})
        assert done.returncode != 0 and name in done.stderr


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


@pytest.mark.parametrize(
    "certificate",
    ["expired", "for-clients", "for-lists", "for-browsers", "by-a-leaf", "outside", "cn-outside"],
)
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
    listed = f"{server.url}?sslmode=verify-ca&sslcrl=earlier.crl&sslrootcert="
    assert server.connects(f"{listed}root.crt") and not server.connects(f"{listed}with-list.crt")
    server.restart("v1")
    assert server.connects(f"{server.url}?{revocations}")
    assert server.connects(f"{server.url}?{revocations}&sslcrl=empty.crl")
    assert not server.connects(f"{server.url}?{revocations}&sslcrl=future.crl")


def test_only_the_weak_modes_go_without_tls(server):
    server.restart(None, hosts="host")
    assert server.modes() == MODES[:3]
    server.restart("v1", hosts="hostnossl")
    assert server.modes() == server.modes("sslrootcert=self.crt") == MODES[:3]


def test_a_clients_certificate_of_the_manual_signs_in(server):
    server.restart("v1", method="cert")
    assert not server.connects(server.url)
    assert server.connects(f"{server.url}?sslcert=client.crt&sslkey=client.key")
    assert server.connects(f"{server.url}?sslcert=client.crt&sslkey=client.der")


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
