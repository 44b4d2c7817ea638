# shellcheck shell=bash
# Sourced by the other scripts: finds Rust, and gets programs from Debian's packages.
# Root installs them. Anyone else gets them unpacked in difftest's cache, and is never asked for sudo.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${DIFFTEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/difftest}
[[ $cache == /* ]] || cache=$PWD/$cache
unpacked=$cache/debian/root

have() { command -v "$1" >/dev/null; }

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]; }

die() {
  echo "error: $*" >&2
  exit 2
}

# Builds difftest with the given cargo flags, and runs it with what follows `--`.
cargo_run() { cargo run --locked --manifest-path "$repository/Cargo.toml" "$@"; }

need_rust() {
  have cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  have cargo || die "difftest is built with Rust; install it with rustup, then run this again"
  ((EUID != 0)) || provide cc=build-essential || true
  have cc || die "Rust needs a C compiler (Debian: build-essential); install one, then run this again"
}

# provide PROGRAM=PACKAGE...: gets the package of each missing program. Fails if any stays missing.
provide() {
  local pair packages=()
  use_unpacked
  for pair; do
    have "${pair%%=*}" || packages+=("${pair#*=}")
  done
  ((${#packages[@]} == 0)) || get_packages "${packages[@]}"
  for pair; do
    have "${pair%%=*}" || return 1
  done
}

# provide_libraries PACKAGE...: the same, for packages that hold no program.
provide_libraries() {
  local package packages=()
  for package; do
    is_installed "$package" || [[ -e $cache/debian/done/$package ]] || packages+=("$package")
  done
  ((${#packages[@]} == 0)) || get_packages "${packages[@]}"
}

# Gets those of the packages that this system's apt offers. Fails unless that is all of them.
get_packages() {
  have apt-get || return 1
  local package offered=() apt=(-qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    mkdir -p "$cache"/debian/{lists/partial,archives/partial,done} || return
    apt+=(-o "Dir::State::Lists=$cache/debian/lists" -o "Dir::Cache=$cache/debian")
    apt+=(-o Debug::NoLocking=true)
  fi
  echo "getting $*" >&2
  # One unreachable source fails the update, and the others may still have what we need.
  [[ -n ${lists_are_fresh-} ]] || apt-get "${apt[@]}" update >&2 || true
  lists_are_fresh=yes
  for package; do
    apt-get "${apt[@]}" --simulate install "$package" &>/dev/null && offered+=("$package")
  done
  ((${#offered[@]} > 0)) || return
  apt+=(--yes --no-install-recommends)
  if ((EUID == 0)); then
    DEBIAN_FRONTEND=noninteractive apt-get "${apt[@]}" install "${offered[@]}" >&2 || return
  else
    apt-get "${apt[@]}" --download-only install "${offered[@]}" >&2 || return
    unpack_downloads || return
    (cd "$cache/debian/done" && touch "${offered[@]}")
  fi
  ((${#offered[@]} == $#))
}

unpack_downloads() {
  local archive link target
  mkdir -p "$unpacked"/usr/{bin,lib} && ln -sfn usr/bin usr/lib "$unpacked/" || return
  for archive in "$cache"/debian/archives/*.deb; do
    [[ -e $archive ]] || continue
    # A newer copy of one of the system's libraries must not stand in for it.
    is_installed "$(dpkg-deb --field "$archive" Package)" ||
      dpkg-deb --fsys-tarfile "$archive" | tar -x --keep-directory-symlink -C "$unpacked" || return
    rm "$archive"
  done
  # A package's link may lead to a file of another package, which the system already has.
  while IFS= read -rd '' link; do
    target=$(realpath -m "$link")
    [[ ! -e ${target#"$unpacked"} ]] || ln -sfn "${target#"$unpacked"}" "$link"
  done < <(find "$unpacked" -xtype l -print0)
  # Debian's launcher for Chromium looks for it under /usr alone.
  [[ ! -e $unpacked/usr/lib/chromium/chromium ]] || ln -sf ../lib/chromium/chromium "$unpacked/usr/bin/"
  use_unpacked
}

use_unpacked() {
  [[ -d $unpacked && :$PATH: != *":$unpacked/usr/bin:"* ]] || return 0
  local libraries
  libraries=$unpacked/usr/lib/$(uname -m)-linux-gnu
  export PATH=$PATH:$unpacked/usr/bin
  export LD_LIBRARY_PATH=$libraries:$libraries/pulseaudio${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export LIBRARY_PATH=$libraries${LIBRARY_PATH:+:$LIBRARY_PATH}
}
