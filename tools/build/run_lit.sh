#!/bin/bash
# Runs lit under `bazel test`.
# Usage: run_lit.sh LLVM_BIN_DIR LIT_CONFIG [LIT_FLAG | TEST_FILE]...
set -euo pipefail

llvm_bin=$1
config=$2
shift 2

for tool in lit FileCheck; do
  if [[ ! -x $llvm_bin/$tool ]]; then
    echo "$llvm_bin/$tool is missing. Install the package llvm-22-tools." >&2
    exit 1
  fi
done

# lit looks for its configuration above each test, so tests are named by their
# place in the output directory; the configuration maps that to the runfiles.
suite=$TEST_TMPDIR/lit
mkdir -p "$suite"
cp -f "$config" "$suite/lit.cfg.py"

args=()
for arg; do
  if [[ $arg == -* ]]; then args+=("$arg"); else args+=("$suite/$arg"); fi
done

exec "$llvm_bin/lit" --verbose --succinct --no-progress-bar \
  --param="llvm_bin=$llvm_bin" --param="root=$PWD" \
  --filter="${TESTBRIDGE_TEST_ONLY:-.}" --xunit-xml-output="$XML_OUTPUT_FILE" "${args[@]}"
