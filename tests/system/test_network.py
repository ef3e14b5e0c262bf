"""Which hosts a run reaches, and what the result and the journal say of it."""

import hashlib
import json
import os
import signal
import socket

import pytest
from support.internet import (
    LINK_LOCAL,
    OTHER_PUBLIC,
    PRIVATE,
    PUBLIC,
    PUBLIC_IPV6,
    Echo,
    Site,
    pattern,
)
from support.processes import playing, role_of

ALLOW = "--allow-host=example.test"
STATUS = "curl -s -o /dev/null -w '%{http_code} '"


def connections(box):
    entries = [entry for entry in box.json("maintain", "audit") if entry["event"] == "connection"]
    return [{**entry, **entry["connection"]} for entry in entries]


def test_a_run_reaches_only_the_allowed_host(box, either_internet):
    either_internet.serve()
    other = either_internet.serve(OTHER_PUBLIC)
    script = f"""curl -s http://example.test/; {STATUS} http://other.test/
        curl -s --noproxy '*' http://{PUBLIC}/ || echo cut off"""
    report = box.report(script, ALLOW, "--keep-output")
    assert report["stdout"]["text"] == "site403 cut off\n"
    assert report["isolation"]["network"] == "allowlist"
    assert other.connections == 0
    assert "other.test" not in either_internet.questions


def test_a_refusal_names_the_policy_that_allows_it(box, internet):
    internet.serve(OTHER_PUBLIC, 8080)
    script = "curl -s http://other.test:8080/; curl -s http://other.test:8080/"
    [denial] = box.report(script, ALLOW)["denials"]
    assert denial["code"] == "network"
    assert "other.test:8080" in denial["message"]
    result = box.run(script, ALLOW)
    assert denial["policy"] in result.stderr and denial["policy"] in result.stdout
    box.set_policy(json.loads(denial["policy"]))
    assert box.output(script) == "sitesite"


def test_wildcards_ports_and_denied_domains(box, internet):
    internet.serve()
    internet.serve(port=81)
    expected = {
        "a.example.test": 200,
        "A.Example.Test.:81": 200,
        "b.a.example.test": 200,
        "example.test": 403,
        "badexample.test": 403,
        "a.example.test.evil.test": 403,
        "secret.example.test": 403,
        "SECRET.example.test.": 403,
        "port.test:81": 200,
        "port.test": 403,
        PUBLIC: 403,
    }
    internet.names |= {name.lower().split(":")[0].rstrip("."): [PUBLIC] for name in expected}
    hosts = {"allowedDomains": ["*.example.test", "port.test:81"], "deniedDomains": ["secret.example.test"]}
    box.set_policy({"network": hosts})
    script = STATUS + "".join(f" -o /dev/null http://{host}/" for host in expected)
    statuses = box.output(script, "--allow-host=secret.example.test").split()
    assert dict(zip(expected, map(int, statuses), strict=True)) == expected


@pytest.mark.parametrize("address", ["127.0.0.1", "0.0.0.0", PRIVATE, LINK_LOCAL, f"::ffff:{PRIVATE}"])
def test_a_name_leads_to_a_private_address_only_if_that_is_listed(box, internet, address):
    server = internet.serve("0.0.0.0", 8080)
    internet.names["example.test"] = [address]
    script = "curl -s http://example.test:8080/"
    [denial] = box.report(script, "--allow-host=*")["denials"]
    assert server.connections == 0
    box.set_policy(json.loads(denial["policy"]))
    assert box.output(script, ALLOW) == "site"


def test_of_mixed_addresses_only_the_public_one_is_used(box, internet):
    private = internet.serve(PRIVATE)
    internet.serve()
    internet.names["example.test"] = [PRIVATE, OTHER_PUBLIC, PUBLIC]
    assert box.output("curl -s http://example.test/", ALLOW) == "site"
    assert private.connections == 0


def test_the_checked_address_is_the_one_connected_to(box, internet):
    private = internet.serve(PRIVATE)
    internet.serve()
    answers = iter([PUBLIC])
    internet.names["example.test"] = lambda family: (
        [next(answers, PRIVATE)] if family == socket.AF_INET else []
    )
    assert box.output("curl -s http://example.test/", ALLOW) == "site"
    assert private.connections == 0


def test_a_denied_address_is_refused_under_any_name(box, internet):
    server = internet.serve()
    box.set_policy({"network": {"deniedDomains": [PUBLIC]}})
    assert box.output(f"{STATUS} http://example.test/", ALLOW) == "403 "
    assert server.connections == 0


def test_ipv6_and_the_hosts_file(box, internet):
    try:
        internet.serve(PUBLIC_IPV6, name="six")
    except OSError:
        pytest.skip("needs IPv6")
    internet.names["example.test"] = [PUBLIC_IPV6]
    with (internet.files / "hosts").open("a") as hosts:
        hosts.write(
            f"# {PRIVATE} filed.test\n{PRIVATE} unfiled.test\n{PUBLIC_IPV6}\tfirst Filed.test # ours\r\n"
        )
    script = f"curl -s http://example.test/ http://filed.test/ 'http://[{PUBLIC_IPV6}]/'"
    assert box.output(script, "--allow-host=*") == "sixsixsix"
    assert "filed.test" not in internet.questions


def test_the_tls_server_name_must_be_the_tunnels(box, internet):
    server = internet.serve(port=443, tls=True)
    flags = [ALLOW, "--allow-host", PUBLIC, *internet.trust()]
    assert box.output(f"curl -sS https://example.test/ https://{PUBLIC}/", *flags) == "sitesite"
    script = f"""curl -s --connect-to ::example.test: https://other.test/ && exit 1
        curl -s --connect-to ::{PUBLIC}: https://other.test/ && exit 1
        ! curl -s --connect-to ::example.test: https://{PUBLIC}/"""
    reasons = [denial["message"].split(": ")[1] for denial in box.report(script, *flags)["denials"]]
    assert reasons == [
        *["its TLS handshake names another server, other.test"] * 2,
        "its TLS handshake names no server",
    ]
    assert len(server.requests) == 2
    assert [each["sent"] for each in connections(box) if each["outcome"] == "tls-name"] == [0, 0, 0]


def test_each_request_on_one_connection_is_judged(box, internet):
    first, second = internet.serve(name="1"), internet.serve(port=81, name="2")
    urls = ["example.test", "example.test", "example.test:81", "example.test", "other.test"]
    script = "curl -s -w '(%{num_connects})' -H 'Host: other.test' -U me:secret " + " ".join(urls)
    assert box.output(script, ALLOW).startswith("1(1)1(0)2(0)1(0)the sandbox refused")
    assert (first.connections, second.connections) == (2, 1)
    line, headers = second.requests[0]
    assert (line, headers.get_all("Host")) == ("GET / HTTP/1.1", ["example.test:81"])
    assert not [name for name in headers if name.startswith("Proxy")]


@pytest.mark.parametrize("how", ["", "-p", "-H Transfer-Encoding:chunked"])
def test_large_bodies_arrive_whole_both_ways(box, internet, how):
    internet.serve(name="")
    size = 20_000_000
    script = f"curl -s example.test/bytes/{size} > /tmp/file"
    script += f"; curl -s {how} -T /tmp/file example.test/ | sha256sum"
    assert box.output(script, ALLOW).split()[0] == hashlib.sha256(pattern(size)).hexdigest()


def test_connections_and_refusals_are_journalled_without_content(box, either_internet):
    either_internet.serve()
    script = "curl -s -d needle example.test/needle; curl -s other.test/needle; curl -s a.example.test:9"
    run = box.report(script, ALLOW, "--allow-host=a.example.test")["runId"]
    made, failed, refused = sorted(connections(box), key=lambda each: each["outcome"])
    assert (made["outcome"], made["host"], made["port"], made["address"]) == (
        "connected",
        "example.test",
        80,
        PUBLIC,
    )
    assert made["sent"] > len("needle") and made["received"] > len("siteneedle")
    assert (refused["outcome"], refused["host"], refused["sent"]) == ("unlisted", "other.test", 0)
    assert (failed["outcome"], failed["port"]) == ("failed", 9)
    assert {each["runId"] for each in connections(box)} == {run}
    assert (box.state / "journal/audit").read_bytes().count(b"needle") == 2 * script.count("needle")
    box.ysb("maintain", "verify")


def test_a_connection_that_is_open_at_the_end_is_recorded(box, internet):
    class Deaf(Site):
        def handle(self):
            internet.held = self.request.dup()
            self.request.sendall(b"hello\n")

    internet.serve("127.0.0.1", 5432, Deaf)
    program = "import socket; print(socket.create_connection(('localhost', 5432)).recv(9))"
    assert box.python(program, "--allow-host=localhost:5432") == "b'hello\\n'\n"
    internet.held.close()
    assert [(each["via"], each["received"]) for each in connections(box)] == [("port", 6)]


@pytest.mark.parametrize("port", [5432, 81])
def test_a_listed_loopback_port_answers_by_plain_tcp(box, either_internet, port):
    either_internet.serve("127.0.0.1", port, Echo)
    other = either_internet.serve("127.0.0.1", 5433, Echo)
    program = f"""import socket
database = socket.create_connection(("127.0.0.1", {port})).makefile("rwb", 0)
print(database.readline(), database.write(b"query\\n"), database.readline())
print(socket.socket().connect_ex(("127.0.0.1", 5433)) != 0)"""
    assert box.python(program, f"--allow-host=127.0.0.1:{port}") == "b'hello\\n' 6 b'query\\n'\nTrue\n"
    assert other.connections == 0


def test_loopback_without_a_port_goes_through_the_proxy(box, internet):
    internet.serve("127.0.0.1", 8080)
    assert box.output("curl -s http://localhost:8080/", "--allow-host=localhost") == "site"
    assert box.output(f"{STATUS} --noproxy '' http://localhost:8080/", "--allow-host=*") == "403 "


def test_its_own_servers_stay_its_own(box, either_internet):
    script = "python3 -m http.server -b 127.0.0.1 8000 >/dev/null 2>&1 &\n"
    script += "until curl -sf http://localhost:8000/file; do sleep 0.05; done"
    box.write({"file": "inside"})
    assert box.output(script, ALLOW) == "inside"
    assert connections(box) == []


@pytest.mark.parametrize(("published", "outside"), [("3000", 3000), ("8080:3000", 8080)])
def test_a_published_port_is_on_the_hosts_loopback_only(box, either_internet, published, outside):
    box.write({"file": "inside"})
    serve = "python3 -m http.server {0} >/dev/null 2>&1 &\n"
    serve += "until curl -s localhost:{0} >/dev/null; do sleep 0.05; done\n"
    with box.paused(serve.format(3000) + serve.format(3001), "test -z $http_proxy", "--publish", published):
        with either_internet.connect("127.0.0.1", outside) as client:
            client.sendall(b"GET /file HTTP/1.0\r\n\r\n")
            assert client.makefile("rb").read().endswith(b"inside")
        with either_internet.socket() as client:
            client.settimeout(0.2)
            assert client.connect_ex(("127.0.0.1", 3001))
        listeners = box.finish(
            box.spawn([*either_internet.enter, "ss", "-Hltn", f"sport = {outside}"])
        ).stdout
        addresses = {line.split()[3].rsplit(":", 1)[0] for line in listeners.splitlines()}
        assert addresses and all(each in ("127.0.0.1", "[::1]") or "%lo" in each for each in addresses)
    with either_internet.socket() as client:
        assert client.connect_ex(("127.0.0.1", outside))


def test_a_port_in_use_is_not_published(box, internet):
    internet.serve("127.0.0.1", 3000)
    error = box.report("touch ran", "--publish=3000", code=125)["error"]
    assert "localhost:3000" in error["message"] and ":3000" in error["remedy"]
    assert box.drafts() == []


@pytest.mark.parametrize(
    "flags",
    [
        ["--allow-host=https://example.test/"],
        ["--allow-host=example.test:0"],
        ["--allow-host=127.1"],
        ["--allow-host=a.*.test"],
        ["--publish=65536"],
        ["--publish=0.0.0.0:80:80"],
        ["--publish=3000", "--allow-host=localhost:3000"],
    ],
)
def test_a_bad_flag_is_wrong_usage(box, internet, flags):
    assert box.report("touch ran", *flags, code=2)["error"]["code"] == "usage"


def test_a_run_with_no_network_has_no_egress(box, internet):
    box.set_policy({"network": {"allowedDomains": [], "deniedDomains": ["other.test"]}})
    with box.paused('test -z "$http_proxy$NODE_OPTIONS"') as process:
        assert playing(process, "egress") == []


def test_egress_holds_no_files(box, internet):
    with box.paused(":", ":", ALLOW) as process:
        egress = role_of(process, "egress")
        held = {os.readlink(entry.path).split(":")[0] for entry in os.scandir(f"/proc/{egress}/fd")}
        assert held <= {"pipe", "socket", "/dev/null"}


def test_without_egress_the_network_is_gone_and_the_result_says_so(box, internet):
    server = internet.serve()
    process = box.start_paused("curl -s example.test >/dev/null", "! curl -s example.test", ALLOW)
    os.kill(role_of(process, "egress"), signal.SIGKILL)
    assert "the run lost its network" in box.finish(process, feed=b"\n").stderr
    assert server.connections == 1
