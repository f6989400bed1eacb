"""A real PostgreSQL and a real Chroma server, on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psycopg

PASSWORD = "hunter2-secret"


def postgres_programs():
    """The folder of initdb and pg_ctl, or None."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))[::-1]]
    return next((Path(path).resolve().parent for path in found if path), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    def __init__(self):
        self.folder, self._port = Path(tempfile.mkdtemp(prefix="fieldmem-postgres-")), free_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        (self.folder / "password").write_text(PASSWORD)
        for path in (self.folder, self.folder / "password") if self._user else ():
            shutil.chown(path, self._user)
        self._run("initdb", "-U", "ada", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-sync")
        self.url = f"postgresql://ada:{PASSWORD}@127.0.0.1:{self._port}/postgres"
        self.start()

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k '' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def empty(self):
        with psycopg.connect(self.url, autocommit=True) as db:
            others = "FROM pg_stat_activity WHERE usename = 'ada' AND pid <> pg_backend_pid()"
            db.execute(f"SELECT pg_terminate_backend(pid) {others} AND backend_type = 'client backend'")
            db.execute("DROP SCHEMA IF EXISTS fieldmem CASCADE")

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, "-D", "data", *arguments]
        environment = {"PATH": os.environ["PATH"], "LC_ALL": "C"}
        subprocess.run(
            command, cwd=self.folder, user=self._user, env=environment, check=True, stdout=subprocess.DEVNULL
        )


class ChromaServer:
    def __init__(self):
        self.folder, self._port = Path(tempfile.mkdtemp(prefix="fieldmem-chroma-")), free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self.start()

    def start(self):
        where = ["--path", self.folder, "--host", "127.0.0.1", "--port", str(self._port)]
        program = Path(sys.executable).with_name("chroma")
        self.process = subprocess.Popen([program, "run", *where], stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + 90
        while True:
            try:
                httpx.get(f"{self.url}/api/v2/heartbeat")
                return
            except httpx.TransportError:
                if time.monotonic() > deadline or self.process.poll() is not None:
                    raise
                time.sleep(0.1)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)


def rows_as_bytes(url):
    with psycopg.connect(url) as db:
        tables = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'fieldmem'").fetchall()
        rows = [row for (name,) in tables for row in db.execute(f"SELECT * FROM fieldmem.{name}")]
    return b"\n".join(
        value if isinstance(value, bytes) else str(value).encode() for row in rows for value in row
    )
