"""`wirebook open` as a process, and a tunnel to it that counts what it carries."""

import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


@contextmanager
def opened(*arguments, program=(sys.executable, "-m", "wirebook"), **options):
    """Yields the process, whose `address` is the first line that it printed."""
    command = [*program, "open", *map(str, arguments), "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    quiet = [] if "BROWSER" in options.get("env", ()) else ["--no-browser"]
    with subprocess.Popen([*command, *quiet], **pipes, **options) as process:
        try:
            process.address = process.stdout.readline().strip()
            assert process.address, process.stderr.read()
            yield process
        finally:
            process.terminate()


class Tunnel(ThreadingTCPServer):
    """Another port that leads to a server, as `ssh -L` makes one."""

    daemon_threads, request_queue_size = True, 64

    def __init__(self, address):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.far_port = urlsplit(address).port
        self.address = address.replace(f":{self.far_port}/", f":{self.server_address[1]}/")
        self.is_up = True
        self.carried = []
        """The size of each piece that the server has sent, and whether it was of a user's file."""

    @property
    def sent(self):
        return sum(size for size, _ in self.carried)

    @property
    def sent_of_files(self):
        return sum(size for size, is_of_file in self.carried if is_of_file)


class _Forwarder(BaseRequestHandler):
    is_of_file = False

    def handle(self):
        with (
            suppress(OSError),
            socket.create_connection(("127.0.0.1", self.server.far_port)) as far,
        ):
            for end in (far, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            threading.Thread(target=self._answer, args=[far], daemon=True).start()
            while (data := self.request.recv(2**16)) and self.server.is_up:
                if data.startswith(b"GET "):
                    self.is_of_file = bool(re.match(rb"GET \S+/(file/|heads)", data))
                far.sendall(data)
            far.shutdown(socket.SHUT_RDWR)

    def _answer(self, far):
        with suppress(OSError):
            while data := far.recv(2**20):
                self.server.carried.append((len(data), self.is_of_file))
                self.request.sendall(data)
        with suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)


@contextmanager
def tunnel_to(address):
    with Tunnel(address) as tunnel:
        threading.Thread(target=tunnel.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield tunnel
        finally:
            tunnel.shutdown()


def append(path, data):
    with path.open("ab") as file:
        file.write(data)
