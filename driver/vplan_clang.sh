#!/bin/bash
# clang or flang 22 with VPlan in place of LLVM's loop vectorizer. See docs/using.md.
set -euo pipefail

major=22
tool=clang variable=VPLAN_CLANG
if [[ ${0##*/} == *flang* ]]; then tool=flang variable=VPLAN_FLANG; fi

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

warn() { echo "${0##*/}: warning: $*" >&2; }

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
  clang=${!variable:-'@LLVM_BIN_DIR@'/$tool}
  if [[ -z ${!variable:-} ]]; then
    if [[ -x $clang ]]; then return; fi
    clang=$(command -v "$tool-$major" || command -v "$tool") ||
      die "there is no $tool. Install $tool-$major, or set $variable to it"
  fi
  version=$("$clang" --version 2>/dev/null) || die "cannot run '$clang'"
  version=${version%%$'\n'*}
  if [[ $version != *"$tool version $major."* ]]; then
    die "VPlan needs $tool $major, but $clang is '$version'." \
      "Install $tool-$major, or set $variable to it"
  fi
}

# Prints what the output depends on that a cache cannot see in the command.
cache_key() {
  local sum
  sum=$({
    cksum <"$plugin"
    cksum <"$0"
    stat -L -c '%s %Y' -- "$(command -v -- "$clang")"
    echo "${VPLAN_OPTIONS:-}"
    if [[ -f ${profile:-} ]]; then cksum <"$profile"; fi
    # A cache does not keep traces, so it must not have a hit.
    if [[ -n $traces ]]; then echo "$$ $EPOCHREALTIME"; fi
  } | md5sum)
  echo "vplan-key-${sum%% *}"
}

# Prints a flag of LLVM that holds the key, and does nothing by itself.
key_flag() { echo "-view-bfi-func-name=$(cache_key)"; }

is_cache() { [[ $1 == */ccache || $1 == */sccache ]]; }

# Sets `cache` to the ccache or sccache that runs us, if one does. Scripts may stand between us and
# ccache, which sets CCACHE_DISABLE for all below it.
find_cache() {
  local pid=$PPID status
  while cache=$(readlink "/proc/$pid/exe" 2>/dev/null); do
    if is_cache "$cache"; then
      # Where the user asks for the preprocessor's output, the cache only hands it on.
      if grep -qzx -e -E "/proc/$pid/cmdline"; then break; fi
      return
    fi
    if [[ -z ${CCACHE_DISABLE:-} ]] || ! read -r status <"/proc/$pid/stat"; then break; fi
    read -r _ pid _ <<<"${status##*) }"
  done
  cache=''
}

# Runs clang on the arguments so that the cache's key takes in ours. clang is our child here, which
# tells the plugin that it need not warn of the cache.
run_for_cache() {
  local settings=''
  "${command[@]}" "$@"
  if [[ $* == --version || $* == -v ]]; then
    cache_key
    return
  fi
  if [[ $cache == */ccache ]]; then settings=$("$cache" --show-config); fi
  if [[ $settings =~ compiler_check\ =[^$'\n']*%compiler%\ (--version|-v) ]]; then return; fi
  if [[ -n $preprocesses ]]; then
    # The cache hashes this line. It names no real file, which turns off the direct mode: there
    # ccache would answer without running us at all.
    if [[ $output != - ]]; then exec >>"$output"; fi
    echo "# 1 \"/$(cache_key)\""
  elif [[ -n $writes_dependencies && $settings == *'depend_mode = true'* ]]; then
    warn "in depend mode, ccache sees no change of VPLAN_OPTIONS or of VPlan itself." \
      "Set CCACHE_COMPILERCHECK='%compiler% --version'"
  fi
}

find_clang

# CMake takes "vplan-" for the prefix of a toolchain, and looks for LLVM's tools under it.
case ${0##*/} in
  vplan-llvm-* | vplan-clang-scan-deps) exec "$("$clang" -print-prog-name="${0##*/vplan-}")" "$@" ;;
esac

level='' vectorize='' lto='' linker='' has_input='' links=yes preprocesses='' output=-
writes_dependencies='' tags_memory='' flag_options='' previous='' insists='' quiet='' source=''
tells_version=''
read_flag() {
  case $previous in
    -o) output=$1 ;;
    -vplan-options | --vplan-options)
      if [[ $1 == -mllvm ]]; then return; fi
      flag_options+=,$1
      ;;
  esac
  previous=$1
  case $1 in
    -O*) level=${1#-O}. ;;
    -fvectorize) vectorize=yes insists=yes ;;
    -fno-vectorize) vectorize=no insists='' ;;
    -ftree-vectorize) vectorize=yes ;;
    # Configure scripts add this one with GCC in mind.
    -fno-tree-vectorize) if [[ -z $insists && $vectorize != no ]]; then vectorize=forbidden; fi ;;
    -w) quiet=yes ;;
    --version) tells_version=yes ;;
    -flto | -flto=*) lto=$1 ;;
    -fno-lto) lto='' ;;
    -fuse-ld=* | --ld-path=*) linker=${1#*=} ;;
    -fsanitize=*memtag*) tags_memory=yes ;;
    -E) links='' preprocesses=yes ;;
    -c | -S | -M | -MM | -fsyntax-only) links='' ;;
    -MD | -MMD | -Wp,-MD,* | -Wp,-MMD,*) writes_dependencies=yes ;;
    -vplan-options=* | --vplan-options=* | -mllvm=*-vplan-options=*)
      flag_options+=,${1#*-vplan-options=}
      ;;
    [!-]*.[cCfF] | [!-]*.c[cp] | [!-]*.c[px+][px+] | [!-]*.[fF][0-9][0-9])
      has_input=yes source=$1
      ;;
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
given_options=${VPLAN_OPTIONS:-}$flag_options

# These preprocess here, and compile on a machine with another environment.
if [[ -n $preprocesses && -n ${VPLAN_OPTIONS:-} ]]; then
  launcher=$(readlink "/proc/$PPID/exe" 2>/dev/null) || true
  if [[ $launcher == */distcc || $launcher == */icecc ]]; then
    warn "${launcher##*/} does not send VPLAN_OPTIONS to other machines." \
      "Compile with -mllvm -vplan-options=... in its place"
  fi
fi

if [[ $vectorize == forbidden ]]; then
  vectorize=no
  # Autoconf takes any warning in its own tests for a failure.
  if [[ -z $quiet$preprocesses && $level =~ ^([2-9s]|fast)\.$ &&
    -n $source && $source != conftest.* ]]; then
    warn "-fno-tree-vectorize turns VPlan off for $source. To overrule it, compile with" \
      "'${0##*/} -fvectorize'; to agree, with -fno-vectorize"
  fi
fi

if [[ $vectorize != no && ! ,${given_options// /}, =~ [,\;](off|pragmas-only)[,\;] ]]; then
  ours+=(-D__VPLAN__)
fi

# Where clang would vectorize only the loops that have a pragma. The linker reads the variable too.
if [[ $vectorize == no || (-z $vectorize && $level =~ ^[1gz]?\.$) ]]; then
  export VPLAN_OPTIONS=pragmas-only,${VPLAN_OPTIONS:-}
fi

# Tags guard each 16 bytes, and the IR does not show that the heap or the globals have them.
if [[ -n $tags_memory ]]; then export VPLAN_OPTIONS=no-read-ahead,${VPLAN_OPTIONS:-}; fi

# A trace needs source positions. Asking for remarks, even of no pass, makes clang track them without
# emitting debug information.
traces=''
if [[ $given_options =~ (^|[ ,\;])trace= ]]; then
  traces=yes
  ours+=('-Rpass=^$')
fi

# A profile knows loops by their positions. `vplan-opt --run` needs a line table and the commands.
if [[ $given_options =~ (^|[ ,\;])profile=([^,\;]+) ]]; then
  profile=${BASH_REMATCH[2]}
  ours+=('-Rpass=^$')
fi
if [[ $given_options =~ (^|[ ,\;])record=([^,\;]+) ]]; then
  traces=yes
  mkdir -p -- "${BASH_REMATCH[2]}/commands"
  ours+=(-gline-tables-only -gen-cdb-fragment-path "${BASH_REMATCH[2]}/commands")
fi

# Link-time optimization vectorizes in the linker, and only lld can load the plugin.
if [[ -n $links && -n $has_input ]]; then
  if [[ -n $lto && -z $linker ]]; then
    linker=lld
    ours+=(-fuse-ld=lld)
  fi
  if [[ ${linker##*/} == *lld* ]]; then
    # clang does not hand -mllvm on to the linker.
    export VPLAN_OPTIONS=${VPLAN_OPTIONS:-}$flag_options
    ours+=(-Xlinker "--load-pass-plugin=$plugin")
    # ThinLTO's cache hashes the linker's -mllvm flags.
    ours+=("-Wl,-mllvm,$(key_flag)")
  elif [[ -n $lto && -n $given_options ]]; then
    warn "VPlan's options have no effect: -flto vectorizes in the linker, and '$linker' cannot" \
      "load VPlan. Link with -fuse-ld=lld"
  fi
fi

# A cache may also stand below us, under clang's name.
if is_cache "$(readlink -f -- "$(command -v -- "$clang")")"; then ours+=(-mllvm "$(key_flag)"); fi

command=("$clang")
if [[ ${0##*/} == *++* ]]; then command+=(--driver-mode=g++); fi
if [[ $tool == flang ]]; then
  command+=(-Qunused-arguments "${ours[@]}")
else
  command+=(--start-no-unused-arguments "${ours[@]}" --end-no-unused-arguments)
fi

find_cache
# Build systems know the compiler by its first line, so ours comes last.
if [[ -n $tells_version && -z $cache ]]; then
  "${command[@]}" "$@"
  echo "VPlan version @VERSION@: $(readlink -f -- "$plugin")"
  exit
fi
if [[ -z $cache ]]; then exec "${command[@]}" "$@"; fi
run_for_cache "$@"
