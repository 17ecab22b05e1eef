"""Dask and SeaweedFS as separate processes, started as an administrator would start them."""

import contextlib
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from distributed import Client

ROOT = Path(__file__).parents[2]
LOOPBACK = "127.0.0.1"
PATIENCE = 180  # seconds: on a new machine, the first job compiles
BUCKET = "yelpfe"
ACCESS_KEY, SECRET_KEY = "dummy-access-key", "dummy-secret-key"
WEED_PORTS = [f"{part}.port{grpc}" for part in ("master", "volume", "filer") for grpc in ("", ".grpc")] + [
    "s3.port.grpc"
]
YELPFE = (sys.executable, "-m", "yelpfe")


@dataclass(frozen=True)
class Host:
    ip: str = LOOPBACK
    enter: tuple[str, ...] = ()  # a command that runs its arguments there


HERE = Host()


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up on {condition} after {seconds} s.")
        time.sleep(0.02)


def free_ports(count):
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


class Process(subprocess.Popen):
    """Leads a process group of its own, which ends with the `with` block. All that it prints is in `log`."""

    _numbers = itertools.count()

    def __init__(self, command, folder, environment=None, host=HERE):
        self._log = folder / f"process-{next(self._numbers)}.log"
        with self._log.open("wb") as log:
            super().__init__(
                [*host.enter, *map(str, command)],
                cwd=folder,
                env=os.environ
                | {"PYTHONPATH": str(ROOT), "DASK_TEMPORARY_DIRECTORY": str(folder)}
                | (environment or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def __exit__(self, *error):
        self.kill()

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def kill(self):
        if self.returncode is None:  # once it is reaped, its id may be someone else's
            os.killpg(self.pid, signal.SIGKILL)
            self.wait()

    def run_until(self, condition):
        """Wait for something that this process must live to see."""

        def is_met():
            assert self.poll() is None, f"It ended early:\n{self.log}"
            return condition()

        wait_until(is_met)

    def finish(self):
        assert self.wait(PATIENCE) == 0, self.log


class Cluster(contextlib.ExitStack):
    """A `dask scheduler` and its `dask worker`s."""

    def __init__(self, folder, workers=0, environment=None, host=HERE, protocol="tcp"):
        super().__init__()
        self._folder, self._environment, self._host = folder, environment or {}, host
        self._n_workers, self._protocol = workers, protocol
        self.scheduler_file = folder / "scheduler.json"

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def start(self):
        (port,) = free_ports(1)
        self.address, self.workers = f"{self._protocol}://{self._host.ip}:{port}", []
        self.scheduler = self._dask("scheduler", self._host, "--port", port, "--scheduler-file", self.scheduler_file)
        for _ in range(self._n_workers):
            self.add_worker()
        self.scheduler.run_until(lambda: "Scheduler at" in self.scheduler.log)
        self.wait_for_workers()

    def add_worker(self, *options, environment=None, host=HERE):
        usual = ["--nthreads", 1, "--memory-limit", "2GB", "--no-nanny"]
        self.workers.append(self._dask("worker", host, self.address, *usual, *options, environment=environment))
        return self.workers[-1]

    def wait_for_workers(self):
        for worker in self.workers:
            worker.run_until(lambda worker=worker: "Registered to" in worker.log)

    def kill_worker(self, worker):
        worker.kill()
        self.workers.remove(worker)

    def client(self):
        return Client(self.address, set_as_default=False)

    def _dask(self, role, host, *options, environment=None):
        listening = ["--protocol", self._protocol, "--host", host.ip]
        listening += ["--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]  # HTTP is served even without one
        command = [sys.executable, "-m", "dask", role, *listening, *options]
        return self.enter_context(Process(command, self._folder, self._environment | (environment or {}), host))


def find_weed():
    return shutil.which(os.environ.get("WEED") or "weed")


@dataclass(frozen=True)
class S3:
    """The address of an S3 server, which may be started later."""

    port: int
    ip: str = LOOPBACK

    @property
    def environment(self):
        """With these, a process talks to this server alone, and looks nowhere else for keys."""
        return {
            "AWS_ENDPOINT_URL": f"http://{self.ip}:{self.port}",
            "AWS_ENDPOINT_URL_S3": f"http://{self.ip}:{self.port}",
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }

    @contextlib.contextmanager
    def serve(self, folder):
        """Gives the file system, with an empty BUCKET. Meanwhile this process has the server's `environment`."""
        from s3fs import S3FileSystem

        ports = dict(zip(WEED_PORTS, free_ports(len(WEED_PORTS)), strict=True))
        with contextlib.ExitStack() as stack:
            stack.callback(_remove_weed_sockets, ports.values())
            stack.enter_context(mock.patch.dict(os.environ, self.environment))
            server = stack.enter_context(Process(self._command(folder, ports), folder))
            server.run_until(self._is_listening)
            S3FileSystem.clear_instance_cache()
            files = S3FileSystem(use_listings_cache=False)
            files.mkdir(BUCKET)
            files.pipe(f"{BUCKET}/first", b"x")  # it makes the bucket's volumes, and other writes meanwhile stall
            yield files

    def _command(self, folder, ports):
        keys = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
        user = {"name": "tests", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        options = ports | {
            "dir": ".",
            "ip": LOOPBACK,
            "ip.bind": LOOPBACK,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 32,
            "volume.minFreeSpace": "100MiB",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.iam": "false",
            "s3.ip.bind": self.ip,
            "s3.localSocket": "s3.sock",
            "s3.port": self.port,
            "s3.port.iceberg": 0,
        }
        return [find_weed(), "server", *(f"-{name}={value}" for name, value in options.items())]

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex((self.ip, self.port)) == 0


def _remove_weed_sockets(ports):
    """No option moves these out of /tmp."""
    for port in ports:
        for file in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
            file.unlink()
