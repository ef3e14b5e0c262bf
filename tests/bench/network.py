"""A download and short requests through egress, against sandbox-runtime's proxy. All on loopback."""

import json
import os
import socket
import threading

from .report import time_row

GIB = 1024**3
REQUESTS = 1000


def answer(client, block):
    with client:
        size = GIB if b"/large" in client.recv(4096) else 0
        client.sendall(
            b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n" % (size or 2)
            + b"ok" * (not size)
        )
        with open(block, "rb", closefd=False) as file:
            for _ in range(size // 1024**2):
                client.sendfile(file, 0)
        if size:
            client.recv(1)  # sandbox-runtime can drop the end of a tunnel that the server closes first


def serve(listener):
    block = os.memfd_create("block")
    os.write(block, bytes(1024**2))
    while True:
        try:
            client = listener.accept()[0]
        except OSError:  # it was shut down
            return
        answer(client, block)


def through_proxy(bench):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=[listener], daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        # Real downloads are TLS, which takes a tunnel.
        jobs = {
            "1 GiB download": [f"-p {url}/large", GIB],
            f"{REQUESTS:,} tunnels": [f"-p '{url}/[1-{REQUESTS}]'", 2 * REQUESTS],
            f"{REQUESTS:,} HTTP requests": [f"'{url}/[1-{REQUESTS}]'", 2 * REQUESTS],
        }
        settings = {
            "installation": bench.prefix,
            "workspace": bench.tree("workspace", 20),
            "stateRoot": bench.directory / "state",
            "rounds": min(5, bench.most_rounds or 5),
            "jobs": jobs,
        }
        bench.time(["node", bench.tools / "network.js", json.dumps(settings, default=str)])
        listener.shutdown(socket.SHUT_RDWR)
    for label, times in json.loads(bench.output.splitlines()[-1]).items():
        yield time_row(f"Network: {label}, against sandbox-runtime", times["ours"], times["theirs"], 0.5)
        yield time_row("  against no sandbox", times["ours"], times["direct"])
