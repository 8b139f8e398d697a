#!/usr/bin/env bash
# Installs the wheel in a clean environment outside the checkout, and uses it as a newcomer would.
# With an argument, such as git+file:///path/to/polywire, that is installed instead.
set -euo pipefail
checkout="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"${PYTHON:-python3}" -m venv venv
if [ $# -eq 0 ]; then
    venv/bin/pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
    set -- dist/polywire-*.whl
fi
venv/bin/pip install --quiet --no-compile "$1"
if venv/bin/pip show --quiet torch 2> /dev/null; then
    echo "the base install must not need torch" >&2
    exit 1
fi

export XDG_DATA_HOME="$scratch/data"
venv/bin/polywire demo
venv/bin/polywire stories "$checkout/src/polywire/sample/news.jsonl" -o stories.html
grep -q '<article' stories.html
echo "the installed package works"
