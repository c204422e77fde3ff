"""Rules for the users of VPlan."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def vectorized_cc_library(
        name,
        vplan_options = [],
        plugin = Label("//driver:exec_plugin"),
        additional_compiler_inputs = [],
        copts = [],
        local_defines = [],
        **kwargs):
    """A cc_library whose loops VPlan vectorizes. The compiler must be clang 22.

    Args:
      name: The library's name.
      vplan_options: Options of the vectorizer, such as ["no-read-ahead"].
      plugin: The plugin's file. By default it is built for the machine that compiles.
      additional_compiler_inputs: As for cc_library.
      copts: As for cc_library.
      local_defines: As for cc_library.
      **kwargs: Passed to cc_library.
    """
    flags = ["-fpass-plugin=$(execpath %s)" % plugin]
    if vplan_options:
        flags += ["-mllvm", "-vplan-options=" + ",".join(vplan_options)]
    cc_library(
        name = name,
        additional_compiler_inputs = additional_compiler_inputs + [plugin],
        copts = flags + copts,
        local_defines = local_defines + ([] if "off" in vplan_options else ["__VPLAN__"]),
        **kwargs
    )
