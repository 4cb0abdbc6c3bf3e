# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the top of the project.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../.."
# shellcheck source=scripts/lib/packages.sh
source scripts/lib/packages.sh

slurm_lab=$PWD/tests/lab/slurm-lab

say() { echo "==> $*" >&2; }
die() { echo "${0##*/}: $*" >&2 && exit 2; }

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \?//p' "scripts/${0##*/}"; }

# Stops early, with the reason, on a machine where no lab can run.
require_lab_rights() {
  local become=()
  command -v apt-get >/dev/null || die "needs Debian 12 or 13, to fetch Slurm's packages"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "needs root or sudo, to run Slurm in private namespaces"
    become=(sudo)
  fi
  "${become[@]}" unshare --net --uts --mount --pid --fork --mount-proc true ||
    die "needs the right to create namespaces; in a container, that takes --privileged"
}

# continue_as_root ARGUMENT...: runs this script again under sudo, unless it is root already.
continue_as_root() {
  ((EUID == 0)) || exec sudo --preserve-env=SLURM_LAB_HOME,SLURM_LAB_RELEASE,COMPARE_LAB_PREFIX "scripts/${0##*/}" "$@"
}

install_slurm() {
  say "Checking for Slurm $* (the first time, fetching it from Debian takes about a minute)"
  "$slurm_lab" install "$@"
}

# Installs the newest Slurm that Debian has for us, and makes it the release of every lab. Sets $SLURM_LAB_RELEASE.
install_newest_slurm() {
  export SLURM_LAB_RELEASE=${SLURM_LAB_RELEASE:-26.05}
  install_slurm "$SLURM_LAB_RELEASE" && return
  [[ $SLURM_LAB_RELEASE == 26.05 ]] || exit
  say "Slurm 26.05 cannot be had from Debian testing, so this uses Slurm 24.11 from Debian 13"
  SLURM_LAB_RELEASE=24.11
  install_slurm 24.11
}

# Copies the programs from the build folder $1 to $scratch, since user slurm may be unable to read the clone.
# Sets $TALLYDBD and $TALLYCTL. On exit, takes down the lab named $lab and removes the copies.
prepare_lab() {
  scratch=$(mktemp -d /var/tmp/tallydbd.XXXXXX)
  lab=${COMPARE_LAB_PREFIX:-tally}$$
  trap '"$slurm_lab" down "$lab"; rm -rf "$scratch"' EXIT
  chmod 755 "$scratch"
  install -m 755 "$1"/bin/{tallydbd,tallyctl} "$scratch"
  export TALLYDBD=$scratch/tallydbd TALLYCTL=$scratch/tallyctl
}
