"""Debian's MariaDB, installed if it is missing. Jobs reach it through MySQL's driver, as they do on Glue."""

import getpass
import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .process import free_port, run, serving

USER = "loader"
PASSWORD = "planted-my-Qw73nRt"


@dataclass(frozen=True)
class MariaDb:
    port: int

    @property
    def login(self):
        """The members of a secret for this server."""
        return {"url": f"jdbc:mysql://127.0.0.1:{self.port}/shop", "username": USER, "password": PASSWORD}

    def sql(self, script):
        """Runs a script in a session that accepts any date."""
        client = [
            "mariadb",
            "--no-defaults",
            "--default-character-set=utf8mb4",
            "-h",
            "127.0.0.1",
            "-P",
            str(self.port),
        ]
        lenient = f"SET sql_mode = 'ALLOW_INVALID_DATES'; {script}"
        return run([*client, "-u", USER, "shop"], input=lenient, env={**os.environ, "MYSQL_PWD": PASSWORD})


@contextmanager
def mariadb_server():
    if not shutil.which("mariadb-install-db"):
        run(["apt-get", "update"])
        packages = ["--no-install-recommends", "mariadb-server-core", "mariadb-client-core"]
        run(["apt-get", "install", "-y", *packages], env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})
    port = free_port()
    with TemporaryDirectory(prefix="mariadb-") as name:
        folder = Path(name)
        settings = ["--no-defaults", f"--datadir={folder / 'data'}", f"--user={getpass.getuser()}"]
        run(["mariadb-install-db", *settings, "--skip-test-db"])
        (folder / "init.sql").write_text(
            "CREATE DATABASE shop CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON *.* TO {USER}@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        )
        network = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder / 'socket'}", "--skip-name-resolve"]
        command = ["/usr/sbin/mariadbd", *settings, *network, f"--init-file={folder / 'init.sql'}"]
        log = folder / "log"
        with serving(command, log, lambda: "ready for connections" in log.read_text()):
            yield MariaDb(port)
