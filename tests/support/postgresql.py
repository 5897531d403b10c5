"""A temporary PostgreSQL cluster on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

PASSWORD = "s3cret/p@ss"


def find_binary_directory():
    """Return the directory of Debian's PostgreSQL server programs, or None."""
    return next((path.parent for path in Path("/usr/lib/postgresql").glob("*/bin/initdb")), None)


class PostgresCluster:
    def __init__(self, directory):
        self._directory = directory
        self._user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
        with socket.create_server(("127.0.0.1", 0)) as server:
            self._port = server.getsockname()[1]
        self.url = f"postgresql://reader:{quote(PASSWORD, '')}@127.0.0.1:{self._port}/postgres"
        (directory / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(directory, self._user)
        self._run_program(
            "initdb", "-N", "-Ureader", "-Ascram-sha-256", "--pwfile=password", "-EUTF8"
        )

    def start_server(self):
        options = f"-F -h 127.0.0.1 -p {self._port} -c unix_socket_directories="
        self._run_program("pg_ctl", "start", "-l", "server.log", "-o", options)

    def stop_server(self):
        self._run_program("pg_ctl", "stop", "-m", "fast")

    def _run_program(self, name, *arguments):
        command = [find_binary_directory() / name, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self._directory, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


@contextmanager
def run_cluster():
    with tempfile.TemporaryDirectory() as directory:
        cluster = PostgresCluster(Path(directory))
        cluster.start_server()
        try:
            yield cluster
        finally:
            cluster.stop_server()
