#!/bin/bash
# Prints the plan of tour.c at one step, as docs/tour.md shows it.
# Usage: tour.sh print-after=PASS
set -euo pipefail

vplan-opt "$(dirname "$0")/tour.c" --options="force-vf=8,force-uf=2,tail=scalar,$1" \
  -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 |
  sed -E 's/ at [0-9]+:[0-9]+( \{)?$/\1/; s/\b(ir|vp)<([^>]*)>/\2/g'
