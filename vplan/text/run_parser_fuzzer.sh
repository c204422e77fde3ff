#!/bin/bash
# Usage: run_parser_fuzzer.sh FUZZER [SEED FILE | LIBFUZZER FLAG]...
set -euo pipefail

fuzzer=$1
shift
corpus=$(mktemp -d)
trap 'rm -r "$corpus"' EXIT
flags=()
for argument; do
  if [[ $argument == -* ]]; then flags+=("$argument"); else cp "$argument" "$corpus"; fi
done
"$fuzzer" -artifact_prefix="${TEST_UNDECLARED_OUTPUTS_DIR:-${TMPDIR:-/tmp}}/" \
  -timeout=20 "${flags[@]}" "$corpus"
