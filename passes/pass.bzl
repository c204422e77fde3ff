"""The rule for a pass."""

load("//tools/build:defs.bzl", "vplan_library")

def vplan_pass(name, srcs = [], deps = []):
    """A library of name.h and name.cc, which only the pipeline table and tests may use.

    Args:
      name: The pass, in snake case.
      srcs: More sources and private headers.
      deps: What it needs beside the IR and the target.
    """
    vplan_library(
        name = name,
        srcs = [name + ".cc"] + srcs,
        hdrs = [name + ".h"],
        deps = [":pass"] + deps,
        visibility = ["//passes:__pkg__"],
    )
