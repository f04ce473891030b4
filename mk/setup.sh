#!/bin/bash
# setup.sh [GOAL...]: installs what the build and those goals lack: with apt where we may be root,
# else from conda-forge into CONDA_FOLDER. SETUP_WITH=apt or conda makes that choice instead.

# shellcheck source=dependencies.sh
. "${0%/*}/dependencies.sh"
set -e

POLICY=/usr/sbin/policy-rc.d

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

may_be_root() {
    ((EUID != 0)) || return 0
    has sudo && { [[ " $(id -Gn) " == *\ @(sudo|admin)\ * ]] || sudo -n true 2>/dev/null; }
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

# An MPI that is there but cannot compile is completed if it is Debian's, and else left alone.
keep_present_mpi() {
    local present
    present=$(type -P "${MPICC%% *}" mpiexec | head -n 1) || true
    case $1:$(realpath -q "$present") in
    *:) cat ;;
    apt:/usr/bin/*mpich* | apt:/usr/bin/*hydra*) sed '/^mpi|/s/[^|]*$/libmpich-dev mpich/' ;;
    apt:/usr/bin/*) cat ;;
    *) sed '/^mpi|/d' ;;
    esac
}

# The tests start a SLURM of their own. The system's daemons must run neither now nor after a boot.
install_with_apt() {
    local package daemons=() known=()
    apt_get update || echo 'setup: going on with the lists of packages that apt has' >&2
    for package; do
        [[ $(LC_ALL=C apt-cache policy "$package") != *'Candidate: '[0-9]* ]] || known+=("$package")
    done
    if [[ " $* " == *' slurm-wlm '* ]]; then
        for package in munged slurmd slurmctld; do
            has $package || daemons+=("${package/munged/munge}")
        done
        if [[ ! -e $POLICY ]]; then
            trap 'as_root rm -f $POLICY' EXIT
            printf '#!/bin/sh\nexit 101\n' | as_root install /dev/stdin $POLICY
        fi
    fi
    apt_get install --yes --no-install-recommends --no-remove "${known[@]}" </dev/null >"$LOG"
    if ((${#daemons[@]})) && has systemctl; then
        as_root systemctl --quiet disable "${daemons[@]}"
    fi
}

install_with_conda() {
    local verb=create
    [[ ! -d $CONDA_FOLDER/conda-meta ]] || verb=install
    "$CONDA" $verb --yes --quiet --prefix "$CONDA_FOLDER" --override-channels --channel conda-forge \
        "$@" </dev/null >"$LOG"
    echo "setup: make finds these by itself. For your own shell and jobs, add this to ~/.profile:"
    echo "    export PATH=\"\$PATH:$CONDA_FOLDER/bin\""
}

# Installed, Debian's MPICH would become the default mpicc, and Grid Engine would start daemons.
fetch_test_tools() {
    local folder package
    mkdir -p "$TEST_TOOLS"
    if [[ $CONDA && ! -e $TEST_TOOLS/mpich/bin/python ]]; then
        echo "setup: installing MPICH and mpi4py into $TEST_TOOLS"
        "$CONDA" create --yes --quiet --prefix "$TEST_TOOLS/mpich" --override-channels \
            --channel conda-forge mpich mpi4py </dev/null >/dev/null
    fi
    if [[ $route == apt && ! -e $TEST_TOOLS/gridengine ]]; then
        echo "setup: unpacking Grid Engine into $TEST_TOOLS"
        folder=$(mktemp -d -p "$TEST_TOOLS")
        (cd "$folder" && apt-get -qq download gridengine-{common,client,exec,master})
        for package in "$folder"/*.deb; do dpkg-deb --extract "$package" "$folder/all"; done
        mv "$folder/all" "$TEST_TOOLS/gridengine" && rm -r "$folder"
    fi
}

CONDA=$(type -P micromamba mamba conda "${MAMBA_EXE-}" "${CONDA_EXE-}" | head -n 1) || true
if [[ -n ${SETUP_WITH-} ]]; then
    route=$SETUP_WITH
elif has apt-get && may_be_root; then
    route=apt
else
    route=conda
fi

case $route in
apt) column=5 ;;
conda) column=4 ;;
*) echo "setup: SETUP_WITH is apt or conda, not \"$route\"" >&2 && exit 2 ;;
esac

wanted=$(rows build "$@" | missing | keep_present_mpi "$route" | cut -d'|' -f"$column" | xargs)
read -ra packages <<<"$wanted"
ADVICE='docs/install.md has more.'
if [[ $route == conda && -z $CONDA ]]; then
    ADVICE='Setup can do neither: it needs apt and root, or else conda, mamba or micromamba.'
elif ((${#packages[@]})); then
    LOG=$(mktemp)
    echo "setup: installing with $route (log: $LOG): ${packages[*]}"
    "install_with_$route" "${packages[@]}"
    rm "$LOG"
fi
[[ " $* " != *' test '* ]] || fetch_test_tools
check build "$@" 2>&1 | sed '/^note:/d' >&2
