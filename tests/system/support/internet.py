"""A network namespace with no way out, in which a test plays the whole internet, name server included.

The servers are threads of the test. Only their sockets are made inside the namespace.
"""

import contextlib
import http.server
import os
import socket
import socketserver
import ssl
import subprocess
import threading

from support.box import PATIENCE, PYTHON

PUBLIC = "203.0.113.7"
OTHER_PUBLIC = "203.0.113.8"
PUBLIC_IPV6 = "2001:db8::7"
PRIVATE = "10.1.2.3"
LINK_LOCAL = "169.254.7.7"
NAMES = ["example.test", "*.example.test", "other.test"]

SET_UP = f"""
PATH=$PATH:/usr/sbin:/sbin
ip link set lo up
for address in {PUBLIC} {OTHER_PUBLIC} {PRIVATE} {LINK_LOCAL}; do ip address add $address dev lo; done
ip address add {PUBLIC_IPV6} dev lo nodad || true
mount --bind "$1/resolv.conf" /etc/resolv.conf
mount --bind "$1/hosts" /etc/hosts
exec {PYTHON} -IS -c "$2"
"""
MAKE_SOCKETS = """
import socket
test = socket.socket(fileno=0)
while order := test.recv(2):
    with socket.socket(*order) as made:
        socket.send_fds(test, [b"."], [made.fileno()])
"""


class Site(http.server.BaseHTTPRequestHandler):
    """Answers with its name and the request's body. /bytes/N gives that many."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def body(self):
        if not self.headers["Transfer-Encoding"]:
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def answer(self, content, status=200, headers=()):
        self.send_response(status)
        for header in [("Content-Length", len(content)), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        body = self.body()
        self.server.requests.append((self.requestline, self.headers))
        if self.path.startswith("/bytes/"):
            return self.answer(pattern(int(self.path.split("/")[2])))
        return self.answer(self.server.name.encode() + body)

    do_POST = do_PUT = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


def pattern(size):
    return (bytes(range(251)) * (size // 251 + 1))[:size]


class Echo(socketserver.BaseRequestHandler):
    """Speaks first, as a database may."""

    def handle(self):
        self.request.sendall(b"hello\n")
        while data := self.request.recv(65536):
            self.server.requests.append(data)
            self.request.sendall(data)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, listener, handler, name, context):
        socketserver.BaseServer.__init__(self, listener.getsockname(), handler)
        self.socket, self.name, self.context = listener, name, context
        self.port = self.server_address[1]
        self.connections = 0
        self.requests = []

    def finish_request(self, request, client_address):
        self.connections += 1
        with contextlib.suppress(OSError):
            secured = self.context.wrap_socket(request, server_side=True) if self.context else request
            with secured:
                super().finish_request(secured, client_address)


class Internet:
    def __init__(self, box):
        self.files = box.root / "internet"
        self.files.mkdir()
        (self.files / "resolv.conf").write_text("nameserver 127.0.0.53\n")
        (self.files / "hosts").write_text("127.0.0.1 localhost\n")
        self.certificate = self.files / "certificate.pem"
        # A name's addresses, or a function that gives them. None is no answer at all.
        self.names = {"example.test": [PUBLIC], "a.example.test": [PUBLIC], "other.test": [OTHER_PUBLIC]}
        self.questions = []
        self._servers = []
        self._lock = threading.Lock()
        self._maker, theirs = socket.socketpair()
        space = ["unshare", "--map-current-user", "--keep-caps", "--net", "--mount"]
        with theirs:
            holder = box.spawn([*space, "sh", "-ec", SET_UP, "sh", self.files, MAKE_SOCKETS], stdin=theirs)
        self._resolver = self.socket(kind=socket.SOCK_DGRAM)
        self._resolver.bind(("127.0.0.53", 53))
        threading.Thread(target=self._resolve, daemon=True).start()
        self.enter = ["nsenter", "-t", str(holder.pid), "--preserve-credentials", "-U", "-n", "-m"]
        self.enter += ["env", "-C", box.workspace]
        box.under = [*self.enter, *box.under]

    def close(self):
        for each in [*(server.socket for server in self._servers), self._resolver]:
            with each, contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self._maker.close()

    def socket(self, address="", kind=socket.SOCK_STREAM):
        with self._lock:
            self._maker.sendall(bytes([socket.AF_INET6 if ":" in address else socket.AF_INET, kind]))
            return socket.socket(fileno=socket.recv_fds(self._maker, 1, 1)[1][0])

    def connect(self, address, port):
        client = self.socket(address)
        client.settimeout(PATIENCE)
        client.connect((address, port))
        return client

    def serve(self, address=PUBLIC, port=80, handler=Site, name="site", tls=False):
        listener = self.socket(address)
        listener.bind((address, port))
        listener.listen(1024)
        server = Server(listener, handler, name, self._context() if tls else None)
        self._servers.append(server)
        threading.Thread(target=self._accept, args=[server], daemon=True).start()
        return server

    @staticmethod
    def _accept(server):
        with contextlib.suppress(OSError):
            while True:
                server.process_request(*server.socket.accept())

    def _context(self):
        key = self.files / "key"
        if not key.exists():
            names = ",".join([*(f"DNS:{name}" for name in NAMES), f"IP:{PUBLIC}"])
            command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
            files = ["-addext", f"subjectAltName={names}", "-keyout", key, "-out", self.certificate]
            subprocess.run([*command.split(), *files], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, key)
        return context

    def trust(self):
        """Flags for a run whose clients accept the servers' certificate."""
        names = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "PIP_CERT"]
        names.append("npm_config_cafile")  # the system's npmrc may name one, which then replaces all others
        variables = [f"--env={name}={self.certificate}" for name in names]
        return [*variables, f"--allow-read={self.certificate}"]

    def _resolve(self):
        with contextlib.suppress(OSError):
            while (packet := self._resolver.recvfrom(512))[0]:
                if reply := self._reply(packet[0]):
                    self._resolver.sendto(reply, packet[1])

    def _reply(self, query):
        labels, at = [], 12
        while size := query[at]:
            labels.append(os.fsdecode(query[at + 1 : at + 1 + size]))
            at += 1 + size
        name, kind = ".".join(labels).lower(), query[at + 1 : at + 3]
        family = socket.AF_INET if kind == b"\0\1" else socket.AF_INET6
        self.questions.append(name)
        addresses = self.names.get(name, [])
        addresses = addresses(family) if callable(addresses) else addresses
        if addresses is None:
            return None
        found = [socket.inet_pton(family, each) for each in addresses if (":" in each) == (kind != b"\0\1")]
        flags = b"\x81\x80" if name in self.names else b"\x81\x83"
        records = b"".join(
            b"\xc0\x0c" + kind + bytes([0, 1, 0, 0, 0, 0, 0, len(each)]) + each for each in found
        )
        return query[:2] + flags + bytes([0, 1, 0, len(found), 0, 0, 0, 0]) + query[12 : at + 5] + records
