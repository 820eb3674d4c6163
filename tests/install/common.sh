#!/bin/bash
# What the tests of installations share. They need root, for chroot.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
PATH=$PATH:/usr/sbin:/sbin
cache=${XDG_CACHE_HOME:-$HOME/.cache}/bytepath
scratch=$(mktemp -d)
chmod 755 "$scratch"
trap 'rm -rf --one-file-system "$scratch"' EXIT

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}
((EUID == 0)) || fail "it runs programs in other root folders, which needs root"

# in_root ROOT COMMAND... leaves no mount and no process behind.
in_root() {
  mkdir -p "$1"/{dev,proc,sys,mnt}
  # shellcheck disable=SC2016  # for the inner shell
  unshare --mount --pid --fork --kill-child bash -ec '
    mount --rbind "$1" "$1" && cd "$1" && shift
    mount --rbind /dev dev && mount --rbind /sys sys && mount -t proc proc proc
    env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive chroot . "$@"
  ' in_root "$@"
}

# Makes the smallest Debian 12 there, with a user who may use sudo.
fresh_debian() {
  mkdir -p "$cache/debootstrap"
  unshare --mount debootstrap --variant=minbase --include=sudo --cache-dir="$cache/debootstrap" \
    bookworm "$1" >"$scratch/debootstrap.log" || fail "$(tail "$scratch/debootstrap.log")"
  cp /etc/hosts "$1/etc/"
  echo force-unsafe-io >"$1/etc/dpkg/dpkg.cfg.d/no-sync"
  echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >"$1/etc/sudoers.d/newcomer"
  in_root "$1" useradd --create-home --shell /bin/bash newcomer
}

# as_newcomer ROOT SHELL-COMMAND
as_newcomer() { in_root "$1" runuser --login newcomer --command "set -e; $2"; }

# shellcheck disable=SC2034  # for those that read this file
quick_survey="survey --size 1MiB --min-time 0.001"

# check_starts ROOT FOLDER PROGRAM...: a survey would only skip a program that cannot start.
check_starts() {
  local program
  for program in "${@:3}"; do in_root "$1" "$2/bytepath-$program" --version; done
}

# Fails unless that folder holds a finished survey with its report.
check_survey() {
  grep -q '"complete": true' "$1/survey.json" || fail "the survey in $1 did not finish"
  grep -q 'stream/triad' "$1/report.html" || fail "the survey in $1 has no report"
}
