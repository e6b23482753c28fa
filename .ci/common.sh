# Shared by the scripts in this folder, which run from the top of the checkout.

install_debian_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# create_python FOLDER PLATFORM: conda-forge's Python for another system, which this one need not be able to run.
create_python() {
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba on PATH, to fetch a Python for $2. Install it, and run the command again." >&2
        exit 2
    fi
    rm -rf "$1"
    micromamba create --quiet --yes --prefix "$1" --platform "$2" --channel conda-forge "python=$python_version"
}

# requirements [EXTRA...]: what pyproject.toml asks for, one to a line.
requirements() {
    python3 - "$@" <<'END'
import sys, tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
extras = (project["optional-dependencies"][name] for name in sys.argv[1:])
print(*sum(extras, project["dependencies"]), sep="\n")
END
}

# copy_checkout FOLDER: with uncommitted changes. What was built there is kept, and files that have gone are removed.
copy_checkout() {
    mkdir -p "$1"
    rsync --archive --delete --exclude /.git --exclude-from .gitignore ./ "$1/"
}

# cross_compile FOLDER SUFFIX LIBRARY COMPILER...: the C that `make build` has generated, into that copy of the checkout.
cross_compile() {
    local folder=$1 suffix=$2 library=$3 source unit
    for source in $(find build/c/zeitnot -name '*_unit.c'); do
        unit=${source#build/c/zeitnot/}
        unit=$folder/${unit%.c}$suffix
        if [[ ! -e $unit || $(find "$source" $(find bot games -name '*.h') -newer "$unit") ]]; then
            echo "Compiling $source"
            "${@:4}" "${c_flags[@]}" "$source" "$library" -o "$unit"
        fi
    done
}

python_version=3.11 # the oldest that we support
host_python=$PWD/.venv/bin/python
# As in setup.py.
c_flags=(-shared -O3 -g0 -ffp-contract=off -w -Ibuild/view)
c_flags+=("-DCYTHON_SMALL_CODE=__attribute__((optimize(0)))" -DCYTHON_INLINE=)
