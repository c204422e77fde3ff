# shellcheck shell=bash
# Installs what the project needs. Sourced by tools/bazel, tools/lint and .ci/run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/vplan
bazel_version=$(<"$root/.bazelversion")
conda_dir=$cache_dir/bazel-$bazel_version

say() { echo "vplan: $*" >&2; }

have() { command -v "$1" >/dev/null; }

# Prints the packages of the given groups of packages.txt that are not installed.
missing_packages() {
  local group line package installed
  local -a wanted=() packages
  while read -r group line; do
    read -ra packages <<<"$line"
    if [[ " $* " == *" $group "* ]]; then wanted+=("${packages[@]}"); fi
  done <"$root/tools/build/packages.txt"
  installed=$(dpkg-query -W -f '<${Package} ${db:Status-Status}>' "${wanted[@]}" 2>/dev/null) || true
  for package in "${wanted[@]}"; do
    if [[ $installed != *"<$package installed>"* ]]; then echo "$package"; fi
  done | sort -u
}

# Installs the given groups of packages.txt. Fails, with advice, if some stay missing.
install_packages() {
  if [[ -n ${VPLAN_NO_INSTALL:-} ]] || ! have dpkg-query; then return 0; fi
  local -a missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  mapfile -t missing < <(missing_packages "$@")
  if ((${#missing[@]} == 0)); then return 0; fi

  local uid
  uid=$(id -u)
  if ((uid == 0)) || have sudo; then
    if ((uid != 0)); then apt=(sudo "${apt[@]}"); fi
    say "installing with apt-get: ${missing[*]}"
    # One unreachable source fails the update, though the others may be enough.
    "${apt[@]}" update >&2 </dev/null || true
    apt+=(install -y --no-remove --no-install-recommends)
    if "${apt[@]}" "${missing[@]}" >&2 </dev/null; then return 0; fi
  fi
  say "cannot install missing packages. As root, run: apt-get install ${missing[*]}"
  say "(VPLAN_NO_INSTALL=1 skips this check.)"
  return 1
}

have_conda_tools() { [[ -e $conda_dir/.complete ]]; }

# Puts the pinned Bazel and buildifier in $conda_dir. Fails if that cannot be done.
install_conda_tools() {
  if have_conda_tools; then return 0; fi
  if [[ -n ${VPLAN_NO_INSTALL:-} ]] || ! have micromamba; then return 1; fi
  mkdir -p "$cache_dir" || return 1
  (
    flock 9
    if have_conda_tools; then exit 0; fi
    say "installing Bazel $bazel_version and buildifier from conda-forge into $conda_dir"
    rm -rf "$conda_dir"
    micromamba create -q -y -p "$conda_dir" --override-channels -c conda-forge \
      "bazel=$bazel_version" buildifier >&2 </dev/null && touch "$conda_dir/.complete"
  ) 9>"$conda_dir.lock"
}
