# shellcheck shell=bash
# What the tests of the package and of the image share. They test the last commit, not the working tree.
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"

((EUID == 0)) || die "needs root"
require_lab_rights
work=$(mktemp -d /var/tmp/tallydbd-shipping.XXXXXX)
lab=${COMPARE_LAB_PREFIX:-}shipping$$
clean_up() {
  "$slurm_lab" down "$lab"
  rm -rf --one-file-system "$work"
}
trap clean_up EXIT

# make_root SUITE FOLDER PACKAGES: a minimal Debian, from the machine's own mirror.
make_root() {
  local mirror options
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  options=$(apt-config dump | grep -E '^Acquire::Check-(Valid-Until|Date) ' || echo 'Acquire::Retries "3";')
  mmdebstrap --quiet --variant=minbase --aptopt="$options" --include="$3" "$1" "$2" ${mirror:+"$mirror"}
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
