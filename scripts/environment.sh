# Sourced by the other scripts, from the project's root. Needs only python3.

# Usage: use_environment FOLDER EXTRAS. Makes or updates that environment, and activates it.
use_environment() {
    stamp="$1/installed-$2"
    [ -x "$1/bin/pip" ] || python3 -m venv "$1"
    if ! cmp -s setup.cfg "$stamp"; then
        echo "Installing hpcswarm[$2] into $1" >&2
        "$1/bin/python" -m pip install --quiet --disable-pip-version-check --editable ".[$2]"
        cp setup.cfg "$stamp"
    fi
    PATH="$PWD/$1/bin:$PATH"
}
