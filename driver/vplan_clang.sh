#!/bin/bash
# clang 22 with VPlan in place of LLVM's loop vectorizer. See docs/using.md.
set -euo pipefail

major=22

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# An installed tree has the plugin in lib/, and a build has it beside this script.
find_plugin() {
  local directory
  for directory in "$(dirname -- "$0")" "$(dirname -- "$(readlink -f -- "$0")")/../lib"; do
    plugin=$directory/libvplan_plugin.so
    if [[ -f $plugin ]]; then return; fi
  done
  die "$plugin is missing"
}

# The plugin crashes any other version, so only the one that it was built with goes unasked.
find_clang() {
  local version
  clang=${VPLAN_CLANG:-'@LLVM_BIN_DIR@/clang'}
  if [[ -z ${VPLAN_CLANG:-} ]]; then
    if [[ -x $clang ]]; then return; fi
    clang=$(command -v "clang-$major" || command -v clang) ||
      die "there is no clang. Install clang-$major, or set VPLAN_CLANG to it"
  fi
  version=$("$clang" --version 2>/dev/null) || die "cannot run '$clang'"
  version=${version%%$'\n'*}
  if [[ $version != *"clang version $major."* ]]; then
    die "VPlan needs clang $major, but $clang is '$version'. Install clang-$major, or set VPLAN_CLANG to it"
  fi
}

find_clang

# CMake takes "vplan-" for the prefix of a toolchain, and looks for LLVM's tools under it.
case ${0##*/} in
  vplan-llvm-* | vplan-clang-scan-deps) exec "$("$clang" -print-prog-name="${0##*/vplan-}")" "$@" ;;
esac

level='' vectorize='' lto='' linker='' has_input='' links=yes
read_flag() {
  case $1 in
    -O*) level=${1#-O}. ;;
    -fvectorize | -ftree-vectorize) vectorize=yes ;;
    -fno-vectorize | -fno-tree-vectorize) vectorize=no ;;
    -flto | -flto=*) lto=yes ;;
    -fno-lto) lto='' ;;
    -fuse-ld=* | --ld-path=*) linker=${1#*=} ;;
    -c | -S | -E | -M | -MM | -fsyntax-only) links='' ;;
    - | [!-]*) has_input=yes ;;
  esac
}

for argument; do
  if [[ $argument == @* && -f ${argument#@} ]]; then
    read -r -d '' -a words <"${argument#@}" || true
    for word in "${words[@]}"; do read_flag "${word//[\"\']/}"; done
  else
    read_flag "$argument"
  fi
done

find_plugin
ours=("-fpass-plugin=$plugin")

# Where clang would vectorize only the loops that have a pragma. The linker reads the variable too.
if [[ $vectorize == no || (-z $vectorize && $level =~ ^[1gz]?\.$) ]]; then
  export VPLAN_OPTIONS=pragmas-only,${VPLAN_OPTIONS:-}
fi

# A trace needs source positions. Asking for remarks, even of no pass, makes clang track them without
# emitting debug information.
if [[ "${VPLAN_OPTIONS:-} $*" =~ (^|[ ,\;=])trace= ]]; then ours+=('-Rpass=^$'); fi

# ThinLTO vectorizes in the linker, and only lld can load the plugin.
if [[ -n $links && -n $has_input ]]; then
  if [[ -n $lto && -z $linker ]]; then
    linker=lld
    ours+=(-fuse-ld=lld)
  fi
  if [[ ${linker##*/} == *lld* ]]; then ours+=(-Xlinker "--load-pass-plugin=$plugin"); fi
fi

mode=()
if [[ ${0##*/} == *++* ]]; then mode=(--driver-mode=g++); fi
exec "$clang" "${mode[@]}" --start-no-unused-arguments "${ours[@]}" --end-no-unused-arguments "$@"
