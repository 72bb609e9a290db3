"""The site that the polling tests run in: a monitor, a server, and a host behind a slow link."""

import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from support.lab import Host, Lab
from support.paths import peer
from support.processes import PATIENCE_SECONDS

SERVER, SERVER6 = "10.77.1.2", "2001:db8:1::2"
SILENT, LOSSY, SLOW, UNROUTED = "10.77.1.3", "10.77.1.4", "10.77.2.2", "10.78.0.1"
SLOW_MEGABITS = 0.2

DIES_WITH_THE_TESTS = ["setpriv", "--pdeathsig", "KILL"]

PAGE = b"<p>All is well.</p>\n"
# Too long for a datagram.
LONG_TEXT = [letter * 200 for letter in "abcdefg"]

TLS_PORTS = {
    "good": 443,
    "soon": 8001,
    "expired": 8002,
    "stranger": 8003,
    "pinned": 8004,
    "appliance": 8005,
}
TLS_OPTIONS = {
    "good": ["-ciphersuites", "TLS_AES_128_GCM_SHA256"],
    "soon": ["-tls1_2"],
    "appliance": ["-tls1_2", "-cipher", "DEFAULT@SECLEVEL=0"],
}

ZONE = [
    "local=/lab.test/",
    f"host-record=www.lab.test,{SERVER},{SERVER6}",
    f"host-record=half.lab.test,{SILENT},{SERVER6}",
    f"host-record=dead.lab.test,{SILENT},2001:db8:9::1",
    "host-record=six.lab.test,2001:db8:1::6",
    "host-record=denied.lab.test,127.0.0.9",
    "cname=alias.lab.test,www.lab.test",
    "mx-host=lab.test,a.lab.test,20",
    "mx-host=lab.test,z.lab.test,10",
    "dns-rr=lab.test,2," + b"\x02ns\x03lab\x04test\x00".hex(),
    "txt-record=_note.lab.test,v=spf1,-all",
    "txt-record=long.lab.test," + ",".join(LONG_TEXT),
]

# A service that speaks first, and not in TLS.
BANNER = """
import socket
with socket.create_server(("", 22)) as server:
    while True:
        with server.accept()[0] as client:
            client.sendall(b"SSH-2.0-lab\\r\\n")
            client.recv(4096)
"""


@dataclass(frozen=True)
class Site:
    monitor: Host
    roots: Path


def build(lab: Lab, directory: Path) -> Site:
    monitor, server, slow = lab.host("monitor"), lab.host("server"), lab.host("slow")
    addresses = [f"{SERVER}/24", f"{SILENT}/24", f"{LOSSY}/24", f"{SERVER6}/64"]
    lab.link({monitor: ["10.77.1.1/24", "2001:db8:1::1/64"], server: addresses})
    lab.link({monitor: ["10.77.2.1/24"], slow: [f"{SLOW}/24"]})
    shaper = f"qdisc add dev slow root tbf rate {SLOW_MEGABITS}mbit burst 1420 latency 5s"
    monitor.run("/sbin/tc", *shaper.split())
    monitor.run("sh", "-c", f"echo nameserver {SERVER} >/etc/resolv.conf")
    server.nft(
        "table inet lab { chain input { type filter hook input priority 0; "
        f"ip daddr {SILENT} drop; "
        f"ip daddr {LOSSY} ip length 128 numgen inc mod 4 == 1 drop; "
        "tcp dport 82 reject with icmpx admin-prohibited; }; }"
    )

    def start(port: int, *command: str | Path) -> None:
        log = directory / f"{port}.log"
        with log.open("w") as output:
            child = subprocess.Popen(
                server.command(*DIES_WITH_THE_TESTS, *command),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        lab.enter_context(child)
        lab.callback(child.kill)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not server.run("ss", "-Hlntu", f"sport = {port}"):
            assert child.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)

    (directory / "www/folder").mkdir(parents=True)
    (directory / "www/folder/index.html").write_bytes(PAGE)
    zone = (f"--{line}" for line in ZONE)
    alone = ["--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts"]
    start(53, "/usr/sbin/dnsmasq", *alone, *zone)
    start(80, sys.executable, "-m", "http.server", "-b", "::", "-d", directory / "www", "80")
    start(22, sys.executable, "-c", BANNER)
    for port, source in [(123, ["local stratum 7"]), (1123, [])]:
        config = [f"port {port}", "allow", "cmdport 0", "bindcmdaddress /", *source]
        pid_file = f"pidfile {directory}/{port}.pid"
        # -x keeps it from touching the clock.
        start(port, peer("bin/chronyd"), "-d", "-x", "-U", "-u", "root", pid_file, *config)
    roots = _make_certificates(directory)
    for name, port in TLS_PORTS.items():
        files = ["-cert", directory / f"{name}.pem", "-key", directory / f"{name}.key"]
        options = TLS_OPTIONS.get(name, [])
        start(port, "openssl", "s_server", "-www", "-accept", str(port), *options, *files)
    return Site(monitor, roots)


def _make_certificates(directory: Path) -> Path:
    """Returns the file of those to trust."""

    def openssl(arguments: str) -> None:
        command = ["openssl", *arguments.split()]
        subprocess.run(command, cwd=directory, check=True, capture_output=True)

    def request(name: str, options: str, key: str = "ec -pkeyopt ec_paramgen_curve:P-256") -> None:
        openssl(f"req -newkey {key} -noenc -keyout {name}.key -subj /CN={name} {options}")

    named = "-addext subjectAltName=DNS:www.lab.test"
    for name in ["authority", "stranger", "pinned"]:
        request(name, f"-x509 -days 90 {named} -out {name}.pem")
    for name, days in [("good", 90), ("soon", 10), ("expired", -1)]:
        request(name, f"{named} -out {name}.csr")
        issuer = "-CA authority.pem -CAkey authority.key -copy_extensions copy"
        openssl(f"x509 -req -in {name}.csr {issuer} -days {days} -out {name}.pem")
    # Version 1, with a short key and SHA-1, as on many a printer.
    request("appliance", "-out appliance.csr", key="rsa:1024")
    openssl("x509 -req -in appliance.csr -key appliance.key -sha1 -days 90 -out appliance.pem")

    roots = directory / "roots.pem"
    trusted = ((directory / f"{name}.pem").read_text() for name in ["authority", "pinned"])
    roots.write_text("".join(trusted))
    return roots
