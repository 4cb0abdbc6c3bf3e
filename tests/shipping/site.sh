# shellcheck shell=bash
# A Debian root, $site, that boots systemd inside the lab. The tests of the .deb share it.
# shellcheck source=tests/shipping/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

site=$work/site
install_missing "${lab_packages[@]}" git systemd-container
install_slurm 24.11

# in_root FOLDER COMMAND...: with no service started, since that would be on the machine's own network.
in_root() {
  printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$1/usr/sbin/policy-rc.d"
  unshare --mount --pid --fork --mount-proc="$1/proc" chroot "$1" \
    env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive "${@:2}"
  rm "$1/usr/sbin/policy-rc.d"
}

# build_in_clean_root SUITE COMMIT: prints the path of the native package.
build_in_clean_root() {
  local root=$work/build
  make_root "$1" "$root" git &&
    git clone --quiet --bare . "$root/srv/tallydbd.git" &&
    in_root "$root" git clone --quiet file:///srv/tallydbd.git /root/tallydbd &&
    in_root "$root" git -C /root/tallydbd checkout --quiet "$2" &&
    in_root "$root" /root/tallydbd/scripts/package >&2 &&
    realpath -e "$root"/root/tallydbd/build/tallydbd_*.deb
}

# install_before_boot DEB: with what it depends on.
install_before_boot() {
  cp "$1" "$site/root/tallydbd.deb"
  in_root "$site" sh -c 'apt-get update -qq && apt-get install -y -qq -o Dpkg::Use-Pty=0 /root/tallydbd.deb >/dev/null'
}

on_site() { nsenter --target "$init" --all env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 "$@"; }

find_init() { init=$(head -n 1 "$cgroup"/payload/init.scope/cgroup.procs) && [[ $init ]]; }

# Starts the lab's munged and database, and boots $site beside them.
boot_site() {
  local folder
  in_root "$site" systemctl --quiet mask munge # the lab has one
  "$slurm_lab" up "$lab" --slurm 24.11 --until db --set PidFile=/run/slurmdbd/slurmdbd.pid \
    --set LogFile=/var/log/slurm/slurmdbd.log --set ArchiveDir=/tmp
  folder=$("$slurm_lab" dir "$lab")
  echo '127.0.0.1 localhost gpu2011' >"$site/etc/hosts"
  grep '^user' "$folder/passwd" >>"$site/etc/passwd"
  grep '^user' "$folder/group" >>"$site/etc/group"
  cgroup=$(findmnt -nt cgroup2 -o target | head -n 1)/$lab
  mkdir "$cgroup"
  trap 'clean_up; find "$cgroup" -depth -type d -delete' EXIT
  # shellcheck disable=SC2016
  "$slurm_lab" host "$lab" unshare --mount sh -ec 'echo $$ >"$0/cgroup.procs"
    umount -R /sys/fs/cgroup && mount -t cgroup2 cgroup2 /sys/fs/cgroup && exec "$@"' "$cgroup" \
    systemd-nspawn --quiet --boot --register=no --keep-unit --console=passive --directory "$site" --hostname gpu2011 \
    --resolv-conf=off --bind /run/munge --bind /etc/slurm --capability=CAP_NET_ADMIN &
  eventually find_init
  eventually on_site systemctl is-active multi-user.target
}

# expect_unit UNIT PROPERTY VALUE
expect_unit() {
  local value
  value=$(on_site systemctl show "$1" -P "$2")
  [[ $value == "$3" ]] || die "$2 of $1 is $value, not $3"
}
