"""A host that has a proxy of its own."""

import base64
import contextlib
import threading

import pytest
from support.internet import OTHER_PUBLIC, PRIVATE, PUBLIC, Site

ALLOW = "--allow-host=*.test"


@pytest.fixture
def proxy(box, internet):
    class Proxy(Site):
        def do_CONNECT(self):
            self.server.requests.append((self.requestline, self.headers))
            if "forbidden" in self.path:
                return self.answer(b"", 407)
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            self.close_connection = True
            with internet.connect(PUBLIC, int(self.path.split(":")[1])) as server:
                threading.Thread(target=carry, args=[server, self.connection], daemon=True).start()
                return carry(self.connection, server)

    def carry(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    url = f"http://me:p%40ssword@{PRIVATE}:3128/"
    box.variables = {"http_proxy": url, "HTTPS_PROXY": url}
    return internet.serve(PRIVATE, 3128, Proxy, "proxy")


def test_requests_and_tunnels_go_through_it_with_its_password(box, internet, proxy):
    internet.serve(port=443, tls=True)
    del internet.names["example.test"]
    script = "curl -sS http://example.test/path https://example.test/; env; cat /proc/*/environ 2>&1 || true"
    output = box.output(script, ALLOW, *internet.trust())
    assert output.startswith("proxysite") and "ssword" not in output
    lines = ["GET http://example.test/path HTTP/1.1", "CONNECT example.test:443 HTTP/1.1"]
    password = "Basic " + base64.b64encode(b"me:p@ssword").decode()
    assert [(line, head["Proxy-Authorization"]) for line, head in proxy.requests] == [
        (each, password) for each in lines
    ]
    assert b"ssword" not in (box.state / "journal/audit").read_bytes()


def test_the_policy_still_holds(box, internet, proxy):
    internet.names["example.test"] = [PUBLIC, PRIVATE]
    report = box.report(f"curl -s unlisted.example example.test {PRIVATE}:3128", ALLOW)
    assert len(report["denials"]) == 3
    assert proxy.connections == 0


def test_no_proxy_and_loopback_go_directly(box, internet, proxy):
    internet.serve(name="direct ")
    internet.serve(OTHER_PUBLIC)
    internet.serve("127.0.0.1", 8080, name="loopback ")
    box.variables["no_proxy"] = f"nothing.test, .example.test,{PUBLIC}/32"
    script = f"curl -s a.example.test {PUBLIC} localhost:8080 other.test"
    assert (
        box.output(script, "--allow-host=*", "--allow-host=localhost:8080") == "direct direct loopback proxy"
    )


def test_its_refusal_and_an_unusable_one_are_reported(box, internet, proxy):
    server = internet.serve(port=443, tls=True)
    [denial] = box.report("! curl -s https://forbidden.test/", ALLOW)["denials"]
    assert "HTTPS_PROXY" in denial["message"] and "407" in denial["message"]
    box.variables = {"all_proxy": f"socks5://me:secret@{PRIVATE}:3128"}
    [denial] = box.report("! curl -sk https://example.test/", ALLOW)["denials"]
    assert "all_proxy" in denial["message"] and "secret" not in str(denial)
    assert server.connections == 0
