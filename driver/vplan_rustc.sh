#!/bin/bash
# A rustc that uses LLVM 22, with VPlan in place of LLVM's loop vectorizer. See docs/languages.md.
set -euo pipefail

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# An installed tree has the plugin in lib/, and a build has it beside this script.
directory=$(dirname -- "$0")
if [[ ! -f $directory/libvplan_plugin.so ]]; then
  directory=$(dirname -- "$(readlink -f -- "$0")")/../lib
fi
plugin=$directory/libvplan_plugin.so
if [[ ! -f $plugin ]]; then die "$plugin is missing"; fi

# The system's comes first: the one of rustup has an LLVM of its own, which cannot load the plugin.
candidates=(/usr/bin/rustc rustc)
if [[ -n ${VPLAN_RUSTC:-} ]]; then candidates=("$VPLAN_RUSTC"); fi
rustc=''
for candidate in "${candidates[@]}"; do
  if [[ $("$candidate" -vV 2>/dev/null) == *"LLVM version: 22."* ]]; then
    rustc=$candidate
    break
  fi
done
if [[ -z $rustc ]]; then
  die "VPlan needs a rustc that uses LLVM 22, and found none in: ${candidates[*]}." \
    "Install rustc-web, or set VPLAN_RUSTC to one"
fi

# Cargo builds again when this text changes. Build scripts parse that of a plain --version.
if [[ $* == -vV || $* == '--version --verbose' ]]; then
  "$rustc" "$@"
  echo "VPlan version: @VERSION@ ($(cksum <"$plugin"))"
  exit
fi

# rustc splits its list of plugins at spaces and commas.
if [[ $plugin == *[[:space:],]* ]]; then
  exec {descriptor}<"$directory"
  plugin=/dev/fd/$descriptor/libvplan_plugin.so
fi

# Loading a plugin is an unstable feature.
RUSTC_BOOTSTRAP=1 exec "$rustc" "-Zllvm-plugins=$plugin" "$@"
