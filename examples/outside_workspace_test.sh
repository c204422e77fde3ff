#!/bin/bash
# Builds examples/bazel in another directory, against a git repository of this checkout. The build
# has ThreadSanitizer on, so that the library's test of threads needs no build of its own.
# Arguments are more flags for Bazel.
set -euo pipefail

checkout=$(dirname "$(dirname "$(realpath "$0")")")
work=$(mktemp -d)
bazel() { VPLAN_NO_INSTALL=1 "$checkout/tools/bazel" --batch --output_base="$work/output" "$@"; }
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

git init --quiet --initial-branch=main "$work/vplan"
git -C "$work/vplan" --work-tree="$checkout" add --all
git -C "$work/vplan" -c user.name=test -c user.email=test@example.invalid commit --quiet -m Copy

cp -r "$checkout/examples/bazel" "$work/example"
cd "$work/example"
sed -i "s|/path/to/vplan|$work/vplan|" WORKSPACE

bazel test --copt=-fsanitize=thread --linkopt=-fsanitize=thread \
  --linkopt=-fsanitize-link-c++-runtime --test_env=TSAN_OPTIONS=halt_on_error=1 \
  --test_output=errors "$@" //:run_plan @vplan//driver:vplan_test
bazel-bin/run_plan | grep -x 'gives 49'
