import subprocess

import pytest
from servers import SERVERS

from clients import Desktop
from support.lab import Lab


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """A directory with authority.pem, and server.pem and server.key for 127.0.0.1."""
    directory = tmp_path_factory.mktemp("certificates")

    def issue(name, *options):
        request = "openssl req -x509 -noenc -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
        files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run([*request.split(), *files, *options], cwd=directory, check=True, timeout=60)

    issue("authority", "-addext", "keyUsage=critical,keyCertSign")
    issue(
        "server",
        *["-CA", "authority.pem", "-CAkey", "authority.key"],
        *["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"],
    )
    return directory


@pytest.fixture(scope="module")
def desktop(tmp_path_factory, certificates):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        home = tmp_path_factory.mktemp("home")
        yield Desktop(lab.host("desktop"), home, certificates / "authority.pem")


@pytest.fixture(params=SERVERS)
def server(request, tmp_path):
    return SERVERS[request.param](tmp_path)
