#!/bin/bash
# Lets Bazel 7 use Bzlmod without a registry. Fills DIR with the modules that Bazel and VPlan depend
# on, and prints the lines of a bazelrc that name them. The rule sets are those of WORKSPACE.
# Usage: offline_modules.sh DIR
set -euo pipefail

if [[ $# -ne 1 || $1 == -* ]]; then
  echo "Usage: $0 DIR >>user.bazelrc" >&2
  exit 1
fi
mkdir -p -- "$1/registry"
modules=$(realpath -- "$1")
cd "$(dirname "$(realpath "$0")")/../.."

rule_sets=(platforms rules_cc rules_python rules_shell)
# Bazel depends on these, but loads nothing from them for C++, Python and shell.
unused=(apple_support buildozer protobuf rules_java rules_license rules_proto zlib)

base=$(mktemp -d)
trap 'chmod -R u+w "$base"; rm -rf "$base"' EXIT
# Loading these packages fetches the rule sets.
tools/bazel --batch --output_base="$base" query --noenable_bzlmod \
  '//tools/build:all + @platforms//os:all' >/dev/null

echo "common --registry='file://${modules// /%20}/registry' --lockfile_mode=off"
for name in "${rule_sets[@]}" "${unused[@]}"; do
  mkdir -p "$modules/$name"
  if [[ -d $base/external/$name ]]; then cp -rLT "$base/external/$name" "$modules/$name"; fi
  echo "module(name = \"$name\")" >"$modules/$name/MODULE.bazel"
  echo "common --override_module='$name=$modules/$name'"
done
echo 'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")' \
  >>"$modules/platforms/MODULE.bazel"
echo 'register_toolchains("@bazel_tools//tools/python:autodetecting_toolchain")' \
  >>"$modules/rules_python/MODULE.bazel"
