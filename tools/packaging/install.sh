#!/bin/bash
# Unpacks the tarball into a prefix. `bazel run` gives the tarball's path in the runfiles.
# Usage: install.sh TARBALL PREFIX
set -euo pipefail

if [[ $# -ne 2 || -z $2 || $2 == -* ]]; then
  echo "Usage: tools/bazel run //:install -- PREFIX" >&2
  exit 1
fi

tarball=$1
if [[ $tarball != /* && -d $0.runfiles ]]; then tarball=$0.runfiles/vplan/$tarball; fi
tarball=$(realpath -- "$tarball")
cd "${BUILD_WORKING_DIRECTORY:-.}"

mkdir -p -- "$2"
tar -xzf "$tarball" -C "$2" --no-unquote --strip-components=1 --no-same-owner --touch \
  --no-overwrite-dir --keep-directory-symlink
echo "Installed VPlan in $2. Its programs are in $2/bin."
