"""Bad input to the proxy gets a bounded error, and other connections go on."""

import json
import socket

import pytest
from support.internet import PUBLIC, PUBLIC_IPV6, Echo, Site

ALLOW = "--allow-host=example.test"
CLIENT = """
import json, os, socket, time
def dial():
    return socket.create_connection(("127.0.0.1", int(os.environ["http_proxy"].rsplit(":", 1)[1])))
def rest(client):
    return client.makefile("rb").read().decode("latin1")
def ask(request):
    client = dial()
    client.sendall(request)
    return rest(client)
def status(request):
    return int(ask(request).split()[1])
GOOD = b"GET http://example.test/ HTTP/1.1\\r\\nConnection: close\\r\\n\\r\\n"
"""


def answer(box, program, *flags):
    """The value of the program's last line."""
    steps, _, last = program.rpartition("\n")
    return json.loads(box.python(f"{CLIENT}\n{steps}\nprint(json.dumps({last}))", *flags))


def test_malformed_requests(box, internet):
    server = internet.serve()
    start = b"POST http://example.test/ HTTP/1.1\r\n"
    expected = {
        b"\x16\x03\x01\x02\x00\x01": 400,
        b"GET / HTTP/1.1\r\nHost: example.test\r\n\r\n": 400,
        b"GET https://example.test/ HTTP/1.1\r\n\r\n": 400,
        b"GET http://example.test@other.test/ HTTP/1.1\r\n\r\n": 400,
        b"GET http://example.test/ HTTP/2.0\r\n\r\n": 505,
        b"CONNECT example.test HTTP/1.1\r\n\r\n": 400,
        b"CONNECT example.test:65616 HTTP/1.1\r\n\r\n": 400,
        start + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\n": 400,
        start + b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n": 400,
        start + b"Transfer-Encoding : chunked\r\n\r\n": 400,
        start + b"Transfer-Encodings: chunked\r\n\r\n": 501,
        start + b"Transfer-Encoding: gzip, chunked\r\n\r\n": 501,
    }
    assert answer(box, f"[status(each) for each in {list(expected)}]", ALLOW) == list(expected.values())
    assert server.connections == 0


def test_an_oversized_head(box, internet):
    internet.serve()
    program = (
        "[status(GOOD[:-2] + b'A: ' + b'a' * size + b'\\r\\n\\r\\n') for size in (60_000, 70_000, 5_000_000)]"
    )
    assert answer(box, program, ALLOW) == [200, 431, 431]


def test_odd_spellings_of_an_address(box, internet):
    server = internet.serve("0.0.0.0")
    odd = ["2130706433", "0x7f000001", "127.1", "0177.0.0.1", "127.0.0.01", "0", "[::1%25lo]", "[127.0.0.1]"]
    private = [
        "127.0.0.1.",
        "[::ffff:127.0.0.1]",
        "[::ffff:7f00:1]",
        "0.0.0.0",
        "[::]",
        "LOCALHOST.",
        "a.localhost",
    ]
    program = f"[status(b'CONNECT %s:80 HTTP/1.1\\r\\n\\r\\n' % each.encode()) for each in {odd + private}]"
    assert answer(box, program, "--allow-host=*") == [400] * len(odd) + [403] * len(private)
    assert (server.connections, internet.questions) == (0, [])


def test_a_stalled_client_is_dropped_and_holds_nobody_up(box, internet):
    internet.serve()
    internet.serve(port=443, tls=True)
    box.set_policy({"limits": {"networkTimeoutMs": 2000}})
    program = """silent, half, hello = dial(), dial(), dial()
half.sendall(GOOD[:20])
hello.sendall(b"CONNECT example.test:443 HTTP/1.1\\r\\n\\r\\n\\x16\\x03\\x01")
good = status(GOOD)
try:
    rest(hello)
except ConnectionResetError:
    pass
[good, rest(silent), rest(half).split()[1]]"""
    assert answer(box, program, ALLOW) == [200, "", "408"]


def test_a_name_server_that_is_silent_holds_nobody_else_up(box, internet):
    internet.serve()
    internet.names["slow.test"] = None
    box.set_policy({"limits": {"networkTimeoutMs": 2000}})
    program = """slow = dial()
slow.sendall(GOOD.replace(b"example", b"slow"))
[status(GOOD), ask(GOOD.replace(b"example", b"missing")).splitlines()[0], rest(slow).splitlines()[0]]"""
    assert answer(box, program, "--allow-host=*.test") == [
        200,
        "HTTP/1.1 502 missing.test:80 cannot be reached: there is no such host",
        "HTTP/1.1 502 slow.test:80 cannot be reached: the name server does not answer",
    ]


def test_a_late_ipv4_address_is_waited_for(box, internet):
    """The first question for it is lost, and the IPv6 address leads nowhere."""
    internet.serve()
    (internet.files / "resolv.conf").write_text("nameserver 127.0.0.53\noptions retrans:200 timeout:1\n")
    late = iter([None])
    internet.names["example.test"] = lambda family: (
        next(late, [PUBLIC]) if family == socket.AF_INET else [PUBLIC_IPV6]
    )
    assert answer(box, "status(GOOD)", ALLOW) == 200


def test_a_name_server_that_drops_questions_for_ipv6_holds_nothing_up(box, internet):
    internet.serve()
    (internet.files / "resolv.conf").write_text("nameserver 127.0.0.53\noptions retrans:999999 timeout:999\n")
    box.set_policy({"limits": {"networkTimeoutMs": 1_000_000}})
    internet.names["example.test"] = lambda family: [PUBLIC] if family == socket.AF_INET else None
    assert answer(box, "status(GOOD)", ALLOW) == 200


@pytest.mark.parametrize(
    ("key", "script"),
    [
        ("networkConnections", "[status(GOOD) for _ in range(3)][2]"),
        ("networkConcurrent", "held = dial(), dial()\nint(rest(dial()).split()[1])"),
    ],
)
def test_past_a_limit_the_answer_names_it(box, internet, key, script):
    internet.serve()
    box.set_policy({"limits": {key: 2}})
    report = box.root / "report.json"
    assert answer(box, script, ALLOW, "--report", report) == 503
    [denial] = json.loads(report.read_text())["denials"]
    assert (denial["code"], json.loads(denial["policy"])) == ("limit", {"limits": {key: 4}})


def test_many_refusals_are_cut_short_in_the_result(box, internet):
    report = box.report("curl -s 'http://host[1-200].test/' >/dev/null", ALLOW)
    assert len(report["denials"]) == 65
    assert sum(entry["outcome"] == "unlisted" for entry in box.json("maintain", "audit")) == 200


def test_hundreds_of_connections_at_once(box, internet):
    internet.serve()
    program = """clients = [dial() for _ in range(300)]
for client in clients:
    client.sendall(GOOD)
sum(rest(client).endswith("site") for client in clients)"""
    assert answer(box, program, ALLOW) == 300


def test_a_reply_is_never_taken_for_another_hosts(box, internet):
    class Slow(Site):
        def do_GET(self):
            self.rfile.read()
            super().do_GET()

    internet.serve(handler=Slow, name="first")
    second = internet.serve(port=81, name="second")
    program = "ask(b'GET http://example.test/ HTTP/1.1\\r\\n\\r\\n' + GOOD.replace(b'.test', b'.test:81'))"
    assert answer(box, program, ALLOW).endswith("first")
    assert second.connections == 0


def test_a_reset_is_not_passed_off_as_the_end(box, internet):
    class Broken(Site):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\nhalf")
            self.connection.setsockopt(1, 13, bytes([1, 0, 0, 0, 0, 0, 0, 0]))  # SO_LINGER
            self.rfile.close()
            self.connection.close()
            self.close_connection = True

    internet.serve(handler=Broken)
    assert box.output("curl -s example.test >/dev/null || echo $?", ALLOW) == "56\n"


def test_a_websocket_and_a_tunnel_carry_any_bytes(box, internet):
    internet.serve(PUBLIC, 80, Echo)
    program = """def talk(request):
    client = dial()
    client.sendall(request + b"\\0raw")
    client.shutdown(socket.SHUT_WR)
    return rest(client)
tunnelled = talk(b"CONNECT example.test:80 HTTP/1.0\\n\\n")
[talk(GOOD.replace(b"close", b"upgrade\\r\\nUpgrade: websocket")), tunnelled]"""
    upgraded, tunnelled = answer(box, program, ALLOW)
    assert upgraded.endswith("Upgrade: websocket\r\n\r\n\0raw")
    assert tunnelled == "HTTP/1.1 200 Connection established\r\n\r\nhello\n\0raw"
