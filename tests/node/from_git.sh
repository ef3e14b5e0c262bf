#!/bin/sh
# Installs the last commit with `npm install git+file://...`, which builds it, and does the main job with it.
set -eu

checkout=$(git rev-parse --show-toplevel)
top=$(mktemp -d)
trap 'chmod -R u+rwX "$top"; rm -rf "$top"' EXIT
mkdir "$top/app" "$top/project"
cd "$top/app"
echo '{}' >package.json
unset MAKEFLAGS MAKELEVEL BUILD

# With no compiler, it has to name what is missing.
if CC=no-such-compiler npm install --no-audit --no-fund --prefer-offline "git+file://$checkout" >log 2>&1 ||
    ! grep -q 'Missing packages.* gcc' log; then
    cat log
    exit 1
fi

npm install --loglevel=error --no-audit --no-fund --prefer-offline "git+file://$checkout" >log
node -e '
require("ycode-sandbox").Sandbox.open({ workspace: "../project", stateRoot: "../state" }).then(async sandbox => {
  await (await sandbox.run({ command: "echo hello >f" })).draft.commit()
  await sandbox.close()
})'
grep -qx hello ../project/f
node_modules/.bin/ysb undo --workspace ../project --state-root ../state >log
test ! -e ../project/f
echo 'installed from git: ok'
