#!/bin/sh
# Builds matmul.c with the plugin and runs it: matmul.sh PLUGIN SOURCE [LEAST SHARE]
set -eu
here=$0.runfiles/vplan
[ -d "$here" ] || here=.
program=$(mktemp)
trap 'rm -f "$program"' EXIT
clang-22 -O3 -march=x86-64-v3 -fno-vectorize -fpass-plugin="$here/$1" "$here/$2" \
  -lopenblas -lm -o "$program"
shift 2
OPENBLAS_NUM_THREADS=1 OPENBLAS_CORETYPE=Haswell "$program" "$@"
