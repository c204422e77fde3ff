#!/bin/bash
# Builds examples/bazel in another directory, against a git repository of this checkout.
# Usage: outside_workspace_test.sh MODE [BAZEL_FLAG...]
#   analysis   Both WORKSPACE and Bzlmod, without compiling.
#   workspace  With ThreadSanitizer on, so that the library's test of threads shares the build.
#   module     Bzlmod, and the example that the plugin compiles.
set -euo pipefail

mode=$1
shift
checkout=$(dirname "$(dirname "$(realpath "$0")")")
work=$(mktemp -d)
export VPLAN_NO_INSTALL=1
bazel() { "$checkout/tools/bazel" --batch --output_base="$work/output" "$@"; }
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

git init --quiet --initial-branch=main "$work/vplan"
git -C "$work/vplan" --work-tree="$checkout" add --all
git -C "$work/vplan" -c user.name=test -c user.email=test@example.invalid commit --quiet -m Copy

cp -r "$checkout/examples/bazel" "$work/example"
cd "$work/example"
sed -i -e "s|/path/to/vplan|$work/vplan|" -e "s|COMMIT|$(git -C "$work/vplan" rev-parse HEAD)|" \
  WORKSPACE MODULE.bazel
if [[ $mode != workspace ]]; then
  "$checkout/tools/build/offline_modules.sh" "$work/modules" >>.bazelrc
fi

case $mode in
  analysis)
    bazel build --nobuild --config=workspace "$@" //...
    bazel build --nobuild --noenable_workspace "$@" //... @vplan//:install
    ;;
  workspace)
    bazel test --config=workspace --compilation_mode=fastbuild --copt=-fsanitize=thread \
      --linkopt=-fsanitize=thread --linkopt=-fsanitize-link-c++-runtime \
      --test_env=TSAN_OPTIONS=halt_on_error=1 --test_output=errors "$@" \
      //:run_plan @vplan//driver:vplan_test
    bazel-bin/run_plan | grep -x 'gives 49'
    ;;
  module)
    # As a tool, run_plan shares its objects with the plugin, so VPlan is compiled once.
    cat >>BUILD.bazel <<'BUILD'
genrule(name = "ran", outs = ["ran.txt"], cmd = "$(location run_plan) >$@", tools = ["run_plan"])
BUILD
    bazel build --noenable_workspace --host_compilation_mode=fastbuild "$@" //:ran //:trim_main
    grep -x 'gives 49' bazel-bin/ran.txt
    bazel-bin/trim_main 2>counts | grep -x trimmed
    grep 'iterations: main [1-9]' counts
    ;;
  *) exit 1 ;;
esac
