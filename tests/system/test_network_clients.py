"""Real clients reach an allowed host with no set-up. One that is not installed is skipped."""

import base64
import hashlib
import io
import json
import os
import shutil
import tarfile
import zipfile

import pytest
from support.internet import OTHER_PUBLIC, Site

ALLOW = "--allow-host=example.test"
# More directories to find clients in, which the tests' user has to be able to read.
PATH = ":".join(filter(None, [os.environ.get("YSB_CLIENTS"), "/usr/local/bin:/usr/bin:/bin"]))


@pytest.fixture
def files(internet):
    """What example.test serves, with and without TLS."""
    content = {}

    class Files(Site):
        def do_GET(self):
            path = self.path.split("?")[0]
            kind = "text/html" if path.endswith("/") else "application/octet-stream"
            self.answer(content.get(path, b""), 200 if path in content else 404, [("Content-Type", kind)])

        def do_HEAD(self):
            self.answer(b"")

    internet.serve(handler=Files)
    internet.serve(port=443, handler=Files, tls=True)
    return content


@pytest.fixture
def run(box, internet, files):
    def run(client, script):
        if not shutil.which(client, path=PATH):
            pytest.skip(f"needs {client}")
        box.variables["PATH"] = PATH
        shown = [f"--allow-read={os.path.dirname(each)}" for each in PATH.split(":")[:-3]]
        return box.output(script, ALLOW, *shown, *internet.trust())

    return run


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def test_urllib(run, files):
    files["/file"] = b"content"
    program = "import sys, urllib.request as u; print([u.urlopen(each).read() for each in sys.argv[1:]])"
    assert run("python3", f"python3 -c '{program}' http://example.test/file https://example.test/file") == (
        "[b'content', b'content']\n"
    )


def test_fetch(box, either_internet, run, files):
    files["/file"] = b"content"
    either_internet.serve(OTHER_PUBLIC, 443, tls=True)
    program = """const text = (...words) => fetch(...words).then(r => r.text(), error => error.cause.message)
    const own = require('http').createServer((_, reply) => reply.end('own')).listen(0, async () => {
      console.log(await text('http://example.test/file'), await text(new Request('https://example.test/file')))
      console.log(await text(new URL(`http://127.0.0.1:${own.address().port}/`), { method: 'POST' }))
      console.log(await text('https://other.test/'))
      process.exit()
    })"""
    box.write({"main.js": program})
    assert run("node", "node main.js").splitlines() == [
        "content content",
        "own",
        "the sandbox refused a connection to other.test:443: it is not in network.allowedDomains",
    ]


@pytest.mark.parametrize("hosts", [[], ["localhost"]])
def test_nodes_http_and_https(box, either_internet, run, files, hosts):
    files["/file"] = b"content"
    either_internet.serve(OTHER_PUBLIC, 443, tls=True)
    box.set_policy({"network": {"allowedDomains": hosts}})
    program = """import http from 'node:http'
    import https from 'node:https'
    const text = (client, ...words) => new Promise(done => client
      .get(...words, reply => reply.toArray().then(parts => done(parts.join(''))))
      .on('error', error => done(error.code ?? error.message)))
    const serve = place => new Promise(done => {
      const server = http.createServer((_, reply) => reply.end('own'))
      server.listen(place, () => done(server.address()))
    })
    const agent = new https.Agent({ keepAlive: true }), distrusting = new https.Agent({ ca: [] })
    console.log(await text(http, 'http://example.test/file'), await text(https, 'https://example.test/file'))
    for (const _ of [1, 2]) console.log(await text(https, 'https://example.test/file', { agent }))
    console.log(await text(https, 'https://example.test/file', { agent: distrusting }) === 'content')
    console.log(await text(http, { host: '0.0.0.0', port: (await serve(0)).port }))
    console.log(await text(https, 'https://other.test/'))"""
    box.write({"main.mjs": f"{program}\nprocess.exit()"})
    assert run("node", "node main.mjs").splitlines() == [
        "content content",
        "content",
        "content",
        "false",
        "own",
        "the sandbox refused a connection to other.test:443: it is not in network.allowedDomains",
    ]


def test_git(box, run, files):
    origin = box.root / "origin"
    box.shell(f"""git init -q {origin}; cd {origin}; echo cloned > file; git add file
        git -c user.name=a -c user.email=a@example.test commit -qm one; git update-server-info""")
    git = origin / ".git"
    files |= {
        f"/one.git/{path.relative_to(git)}": path.read_bytes() for path in git.rglob("*") if path.is_file()
    }
    assert run("git", "git clone -q https://example.test/one.git; cat one/file") == "cloned\n"


@pytest.mark.parametrize("client", ["npm", "pnpm"])
def test_a_node_package(box, run, files, client):
    about = {"name": "one", "version": "1.0.0"}
    files["/one.tgz"] = tarred(
        {"package/package.json": json.dumps(about), "package/index.js": "console.log(1)"}
    )
    digest = base64.b64encode(hashlib.sha512(files["/one.tgz"]).digest()).decode()
    about["dist"] = {"tarball": "https://example.test/one.tgz", "integrity": f"sha512-{digest}"}
    listing = {"name": "one", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": about}}
    files["/one"] = json.dumps(listing).encode()
    box.write({"package.json": "{}"})
    script = f"npm_config_cafile=$SSL_CERT_FILE {client} add --registry https://example.test one >&2"
    script += "; node -r one -e ''"
    assert run(client, script) == "1\n"


@pytest.mark.parametrize("client", ["pip3", "uv pip"])
def test_a_python_package(run, files, client):
    wheel = "one-1.0-py3-none-any.whl"
    about = {"METADATA": "Metadata-Version: 2.1\nName: one\nVersion: 1.0\n", "RECORD": ""}
    about["WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"/{wheel}"] = zipped(
        {"one.py": "print(1)"} | {f"one-1.0.dist-info/{name}": about[name] for name in about}
    )
    files["/simple/one/"] = f'<!DOCTYPE html><a href="/{wheel}">{wheel}</a>'.encode()
    script = f"{client} install -q --target site --index-url http://example.test/simple"
    assert run(client.split()[0], f"{script} --trusted-host example.test one; python3 site/one.py") == "1\n"


def test_cargo(box, run, files):
    package = '[package]\nname = "{}"\nversion = "1.0.0"\n'
    crate = tarred({"ones-1.0.0/Cargo.toml": package.format("ones"), "ones-1.0.0/src/lib.rs": ""})
    entry = {
        "name": "ones",
        "vers": "1.0.0",
        "deps": [],
        "features": {},
        "cksum": hashlib.sha256(crate).hexdigest(),
    }
    files["/config.json"] = b'{"dl": "https://example.test/crates"}'
    files |= {"/on/es/ones": json.dumps(entry).encode(), "/crates/ones/1.0.0/download": crate}
    wish = '[dependencies]\nones = { version = "1", registry = "test" }\n'
    box.write({"Cargo.toml": package.format("app") + wish, "src/lib.rs": ""})
    script = """export CARGO_REGISTRIES_TEST_INDEX=sparse+https://example.test/
        export CARGO_HTTP_CAINFO=$SSL_CERT_FILE
        cargo fetch; ls ~/.cargo/registry/cache/*"""
    assert run("cargo", script) == "ones-1.0.0.crate\n"


def test_go(box, run, files):
    module, at = "module example.test/one\n", "/example.test/one/@v/v1.0.0"
    files |= {f"{at}.info": b'{"Version": "v1.0.0"}', f"{at}.mod": module.encode()}
    files[f"{at}.zip"] = zipped({"example.test/one@v1.0.0/go.mod": module})
    script = "GOPROXY=https://example.test GOSUMDB=off go mod download example.test/one@v1.0.0"
    assert run("go", f"{script}; ls ~/go/pkg/mod/example.test") == "one@v1.0.0\n"


def test_maven(box, run, files):
    name = "<groupId>test</groupId><artifactId>one</artifactId><version>1</version>"
    project = "<project><modelVersion>4.0.0</modelVersion>{}<packaging>pom</packaging></project>"
    files["/test/one/1/one-1.pom"] = project.format(name).encode()
    mirror = "<mirror><id>test</id><mirrorOf>*</mirrorOf><url>http://example.test</url></mirror>"
    box.write({"pom.xml": project.format(f"<parent>{name}</parent><artifactId>app</artifactId>")})
    box.write({"settings.xml": f"<settings><mirrors>{mirror}</mirrors></settings>"})
    script = "mvn -q -s settings.xml -Dmaven.repo.local=kept validate >&2; ls kept/test/one/1/*.pom"
    assert run("mvn", script) == "kept/test/one/1/one-1.pom\n"
