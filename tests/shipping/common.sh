# shellcheck shell=bash
# What the tests of the packages and of the image share. They test the last commit, not the working tree.
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"

((EUID == 0)) || die "needs root"
require_lab_rights
work=$(mktemp -d /var/tmp/tallydbd-shipping.XXXXXX)
lab=${COMPARE_LAB_PREFIX:-}shipping$$
# What takes long to make is kept here between runs, and may be deleted at any time.
cache=${SLURM_LAB_HOME:-/var/cache/slurm-lab}/shipping
mkdir -p "$cache"
clean_up() {
  "$slurm_lab" down "$lab"
  rm -rf --one-file-system "$work"
}
trap clean_up EXIT

# root_archive SUITE PACKAGES: prints the path of a minimal Debian, from the machine's own mirror.
root_archive() {
  local mirror options archive
  archive=$cache/$1-$(cksum <<<"$2" | cut -d ' ' -f 1).tar
  if [[ ! -e $archive ]]; then
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    options=$(apt-config dump | grep -E '^Acquire::Check-(Valid-Until|Date) ' || echo 'Acquire::Retries "3";')
    mmdebstrap --quiet --variant=minbase --aptopt="$options" --include="$2" "$1" "$work/root.tar" ${mirror:+"$mirror"} >&2 &&
      mv "$work/root.tar" "$archive" || return
  fi
  echo "$archive"
}

# make_root SUITE FOLDER PACKAGES
make_root() {
  mkdir "$2"
  tar -xf "$(root_archive "$1" "$3")" --numeric-owner -C "$2"
}

# make_site SUITE FOLDER: a host with Debian's slurmdbd.
make_site() {
  local packages=systemd-sysv,slurmdbd,mariadb-client,logrotate,man-db,nftables,tzdata
  [[ $1 != trixie ]] || packages+=,slurm-wlm-jwt-plugin,slurm-client
  make_root "$1" "$2" $packages
}

eventually() {
  local deadline=$((SECONDS + 90))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || die "gave up waiting for: $*"
    sleep 0.5
  done
}

has_completed() { [[ $("$slurm_lab" run "$lab" sacct -aXPn --name "$1" -o state) == COMPLETED ]]; }

# record_job NAME: a GPU job of two seconds, which must reach accounting.
record_job() {
  (cd /tmp && "$slurm_lab" run "$lab" --user user1 srun -J "$1" --gres=gpu:v100:1 sleep 2 </dev/null)
  eventually has_completed "$1"
  "$slurm_lab" run "$lab" sacct -aXPn --name "$1" -o jobid,user,jobname,state,alloctres
}

start_cluster() {
  "$slurm_lab" start "$lab" ctld
  "$slurm_lab" start "$lab" slurmd
}

# Makes the lab's database login one for which Connector/C must load a plugin.
require_login_plugin() {
  "$slurm_lab" sql "$lab" -e "install soname 'auth_ed25519';
    alter user slurm@localhost identified via ed25519 using password('slurm')"
}

is_listening() { [[ $("$slurm_lab" host "$lab" ss -Hltn 'sport = :6819') ]]; }
