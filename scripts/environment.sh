# shellcheck shell=sh
# Makes .venv in the checkout that $root names, with the pinned packages. It does nothing if that is current.

prepare_environment() {
    extras=$1
    venv="${root:?}/.venv"
    wanted="$root $(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)"
    stamp="$venv/installed$extras"
    if [ -x "$venv/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
        return
    fi
    echo "Installing into $venv ..." >&2
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(new_enough_python) || exit
        "$python" -m venv --clear "$venv"
    fi
    (cd "$root" && "$venv/bin/python" -m pip install --quiet --constraint constraints.txt --editable ".$extras") >&2
    echo "$wanted" >"$stamp"
}

new_enough_python() {
    for name in python3 python3.14 python3.13 python3.12 python3.11; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    echo "rcc needs Python 3.11 or later, and none is on PATH." >&2
    return 1
}
