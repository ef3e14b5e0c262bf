"""Tiny projects, built and tested by real tools inside a run, then committed. `make test-tools`."""

import json
import os
import shutil
import subprocess

import pytest
from support.box import PYTHON

SLOW_TOOL = 240


@pytest.fixture
def box(box):
    """With the caller's PATH, and their home if this user can read it, but not their policy."""
    if os.access(os.environ.get("HOME", ""), os.R_OK | os.X_OK):
        box.variables = {"HOME": os.environ["HOME"], "XDG_CONFIG_HOME": str(box.root / "config")}
    box.variables["PATH"] = ":".join(filter(os.path.isdir, os.environ["PATH"].split(":")))
    return box


def require(box, *commands):
    """Each must succeed outside a sandbox. PYTEST_FLAGS=-rP shows what they print."""
    for command in commands:
        if not shutil.which(command.split()[0], path=box.variables["PATH"]):
            pytest.skip(f"{command.split()[0]} is not on this user's PATH")
        try:
            print(box.shell(f"{command} 2>&1"), end="")
        except subprocess.CalledProcessError:
            pytest.skip(f"`{command}` fails outside a sandbox too")


def work(box, script):
    process = box.start("run", "--commit", "--", "sh", "-ec", script, stderr=subprocess.STDOUT)
    output = process.communicate(timeout=SLOW_TOOL)[0].decode()
    assert process.returncode == 0, output[-4000:]
    return output


HELLO_C = '#include <stdio.h>\nint main(void) { printf("%d\\n", 6 * 7); }\n'


def test_gcc_and_make(box):
    require(box, "gcc --version", "make --version")
    box.write({"hello.c": HELLO_C, "Makefile": "hello: hello.o\n"})
    work(box, "make -j2 CC=gcc")
    assert box.shell("./hello") == "42\n"


def test_cmake_and_ctest(box):
    require(box, "cmake --version", "gcc --version")
    lists = "cmake_minimum_required(VERSION 3.16)\nproject(hello C)\nadd_executable(hello hello.c)\n"
    box.write({"hello.c": HELLO_C, "CMakeLists.txt": lists + "enable_testing()\nadd_test(runs hello)\n"})
    assert "100% tests passed" in work(box, "cmake -B build; cmake --build build; cd build; ctest")
    assert box.shell("cmake --build build > /dev/null; build/hello") == "42\n"


NODE_PROJECT = {
    "answer/package.json": '{"name": "answer", "version": "1.0.0"}',
    "answer/index.js": "module.exports = 42;",
    "package.json": json.dumps(
        {
            "name": "project",
            "dependencies": {"answer": "file:answer-1.0.0.tgz"},
            "scripts": {"test": "node --test a.test.js", "dev": "node --watch server.js"},
        }
    ),
    "a.test.js": "require('node:test')('answer', () => require('assert').equal(require('answer'), 42));",
    "text.js": "module.exports = 'first';",
    "server.js": "const text = require('./text');\n"
    "require('http').createServer((_, reply) => reply.end(text)).listen(3000, '127.0.0.1');",
    "await.js": "setInterval(() => fetch('http://127.0.0.1:3000').then(reply => reply.text())\n"
    "  .then(text => text == process.argv[2] && process.exit(), () => {}), 100);",
}


@pytest.mark.parametrize("manager", ["npm", "pnpm"])
def test_node_install_test_and_reloading_server(box, manager):
    require(box, f"{manager} --version", "node --version", "npm --version")
    box.write(NODE_PROJECT)
    script = f"""
        npm pack ./answer; {manager} install --offline; {manager} test
        {manager} run dev & node await.js first
        echo "module.exports = 'second';" > text.js; node await.js second
    """
    assert "pass 1" in work(box, script)
    assert box.shell("node -p 'require(\"answer\")'") == "42\n"


def test_python_venv_pip_and_pytest(box):
    require(box, f"{PYTHON} --version", f"{PYTHON} -c 'import ensurepip, pytest, setuptools, wheel'")
    box.write(
        {
            "answer/setup.py": "import setuptools\nsetuptools.setup(name='answer', py_modules=['answer'])",
            "answer/answer.py": "VALUE = 42",
            "tests/test_a.py": "from answer import VALUE\ndef test_a(tmp_path): assert VALUE == 42",
        }
    )
    script = f"""
        {PYTHON} -m venv --system-site-packages .venv; . .venv/bin/activate
        pip install --no-index --no-build-isolation ./answer; cd tests; python -m pytest
    """
    assert "1 passed" in work(box, script)
    assert box.shell(".venv/bin/python -I -c 'import answer; print(answer.VALUE)'") == "42\n"


def test_cargo(box):
    require(box, "cargo --version", "rustc --version")
    box.write(
        {
            "Cargo.toml": '[package]\nname = "hello"\nversion = "1.0.0"\nedition = "2021"\n',
            "src/main.rs": 'fn main() { println!("{}", 6 * 7) }\n#[test]\nfn runs() { main() }\n',
        }
    )
    assert "1 passed" in work(box, "cargo build --offline; cargo test --offline")
    # The second run finds the first one's incremental state in the workspace, and renames it.
    assert "warning" not in work(box, "sed -i 's/6 \\* 7/6 * 8/' src/main.rs; cargo build --offline")
    assert box.shell("target/debug/hello") == "48\n"


def test_go(box):
    require(box, "go version")
    box.write(
        {
            "go.mod": "module hello\ngo 1.18\n",
            "main.go": 'package main\nimport "fmt"\nfunc main() { fmt.Println(6 * 7) }\n',
            "main_test.go": 'package main\nimport "testing"\nfunc TestRuns(*testing.T) { main() }\n',
        }
    )
    assert "--- PASS" in work(box, "go build; go test -v")
    assert box.shell("./hello") == "42\n"


def test_java(box):
    require(box, "javac -version", "java -version", "jar --version")
    source = """
        public class Hello {
            public static void main(String[] arguments) throws Exception {
                var loopback = java.net.InetAddress.getLoopbackAddress();
                new java.net.Socket(loopback, new java.net.ServerSocket(0, 1, loopback).getLocalPort());
                System.out.println("answer " + 6 * 7);
            }
        }
    """
    box.write({"Hello.java": source})
    script = "javac -d out Hello.java; jar -cfe hello.jar Hello -C out .; java -jar hello.jar"
    assert "answer 42" in work(box, script)


def test_git(box):
    require(box, "git --version")
    box.variables["HOME"] = str(box.home)
    (box.home / ".gitconfig").write_text("[user]\nname = A\nemail = a@example.invalid\n")
    box.write({"d/a": "1\n"})
    box.shell("git init -qb main; git add -A; git commit -qm first")
    script = """
        git switch -c side; git mv d e; git commit -m move; git switch main
        echo 2 >> d/a; git stash; git stash pop; git commit -am edit
        git rebase main side; git switch main; git merge --ff-only side; git gc; git fsck
    """
    work(box, script)
    assert (
        box.shell("git fsck --no-dangling; git status --short; git log --format=%s") == "move\nedit\nfirst\n"
    )
    assert box.read("e/a") == "1\n2\n"


def test_headless_chromium(box):
    """Its own sandbox needs a user namespace, which a run cannot make."""
    require(box, "chromium --version")
    box.write({"index.html": "<body><script>document.write('answer ' + 6 * 7)</script>"})
    script = f"""
        {PYTHON} -m http.server -b 127.0.0.1 3000 &
        until {PYTHON} -c 'import socket; socket.create_connection(("127.0.0.1", 3000))'; do sleep 0.1; done
        chromium --headless --no-sandbox --dump-dom http://127.0.0.1:3000/
        chromium --headless --no-sandbox --screenshot=page.png http://127.0.0.1:3000/
    """
    assert "answer 42" in work(box, script)
    assert (box / "page.png").read_bytes().startswith(b"\x89PNG")
