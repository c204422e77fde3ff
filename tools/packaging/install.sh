#!/bin/bash
# Unpacks the tarball into a prefix. `bazel run` gives the tarball's path in the runfiles.
# Usage: install.sh TARBALL PREFIX
set -euo pipefail

if [[ $# -ne 2 || -z $2 || $2 == -* ]]; then
  echo "Usage: tools/bazel run //:install -- PREFIX" >&2
  exit 1
fi

tarball=$1
# Bzlmod has another name for the main repository.
for top in "$0.runfiles/vplan" "$0.runfiles/_main"; do
  if [[ $tarball != /* && -d $top ]]; then tarball=$top/$tarball; fi
done
tarball=$(realpath -- "$tarball")
cd "${BUILD_WORKING_DIRECTORY:-.}"

mkdir -p -- "$2"
tar -xzf "$tarball" -C "$2" --no-unquote --strip-components=1 --no-same-owner --touch \
  --no-overwrite-dir --keep-directory-symlink
echo "Installed VPlan in $2. Its programs are in $2/bin."
