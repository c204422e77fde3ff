"""The rules that build and test VPlan's own source."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("@vplan_llvm//:config.bzl", "LLVM_BIN_DIR", "LLVM_HAS_RTTI")

_CXXOPTS = [
    "-std=c++20",
    "-fno-exceptions",
    # libLLVM exports a VPlan of its own, and the plugin shares a process with it.
    "-fvisibility=hidden",
    "-fvisibility-inlines-hidden",
    "-Wall",
    "-Wextra",
    "-Wno-unused-parameter",
    "-Wno-missing-field-initializers",
] + ([] if LLVM_HAS_RTTI else ["-fno-rtti"])

# Another workspace may use another compiler, whose warnings must not stop it.
_WERROR = [] if Label(":defs.bzl").workspace_name else ["-Werror"]

# Optimizing a test takes longer than running it.
_TEST_COPTS = ["-O0", "-U_FORTIFY_SOURCE"]

_LIT_TOOLS = {
    "plugin": Label("//driver:libvplan_plugin.so"),
    "vplan-opt": Label("//driver:vplan-opt"),
}

def vplan_library(name, copts = [], **kwargs):
    """A cc_library with the project's flags."""
    cc_library(name = name, copts = _CXXOPTS + _WERROR + copts, linkstatic = True, **kwargs)

def vplan_binary(name, copts = [], **kwargs):
    """A cc_binary with the project's flags."""
    cc_binary(name = name, copts = _CXXOPTS + _WERROR + copts, **kwargs)

def vplan_test(name, copts = [], deps = [], **kwargs):
    """A cc_test with the project's flags, GoogleTest, GoogleMock and, unless it has one, a main()."""
    cc_test(
        name = name,
        copts = _CXXOPTS + _WERROR + _TEST_COPTS + copts,
        deps = deps + [Label("//third_party:gtest_main")],
        linkstatic = True,
        **kwargs
    )

def vplan_lit_tests(name, srcs, data = [], tags = [], tools = {}, default_tools = True, **kwargs):
    """Runs lit on a set of files, as one test. lit.cfg.py lists the substitutions.

    Args:
      name: The test's name.
      srcs: The files with RUN lines.
      data: Other files that they read, relative to %S.
      tags: As for any test.
      tools: More substitutions: {"name": label} makes %name the path of that file.
      default_tools: Whether to build %vplan-opt and %plugin.
      **kwargs: Passed to sh_test.
    """
    if not srcs:
        fail("%s has no test files" % name)
    tools = (_LIT_TOOLS if default_tools else {}) | tools
    config = Label(":lit.cfg.py")
    native.filegroup(name = name + "_files", srcs = srcs, testonly = True)
    sh_test(
        name = name,
        srcs = [Label(":run_lit.sh")],
        args = [LLVM_BIN_DIR, "$(rootpath %s)" % config] +
               ["--param=tool:%s=$(rootpath %s)" % tool for tool in tools.items()] +
               ["$(rootpaths :%s_files)" % name],
        data = data + tools.values() + [config, name + "_files"],
        tags = tags,
        **kwargs
    )
