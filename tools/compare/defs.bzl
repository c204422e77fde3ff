"""Rules for the Python programs that drive clang and the plugin."""

load("@rules_python//python:defs.bzl", "py_binary", "py_test")
load("@vplan_llvm//:config.bzl", "LLVM_BIN_DIR")

PLUGIN = Label("//driver:libvplan_plugin.so")

_COMMON = {
    "env": {"VPLAN_LLVM_BIN_DIR": LLVM_BIN_DIR},
    "legacy_create_init": False,
}

def compiler_tool(name, **kwargs):
    """A py_binary that finds the project's LLVM."""
    py_binary(name = name, **(_COMMON | kwargs))

def compiler_test(name, **kwargs):
    """A py_test that finds the project's LLVM."""
    py_test(name = name, **(_COMMON | kwargs))
