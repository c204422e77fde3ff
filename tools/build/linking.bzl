"""How the products are linked, so that they work where they are installed."""

load("@rules_cc//cc:defs.bzl", "CcInfo", "cc_common")
load(":defs.bzl", "vplan_binary")

# An installation has its own abseil. Only the older kind of search path also serves the libraries
# that those libraries need.
INSTALLED_LINKOPTS = ["-Wl,--disable-new-dtags,-rpath,$$ORIGIN/../lib/vplan"]

def vplan_shared_library(name, exports, **kwargs):
    """A shared library that exports only the symbols that match the glob `exports`."""
    script = name + ".exports"
    native.genrule(
        name = name + "_exports",
        outs = [script],
        cmd = "echo '{ global: %s; local: *; };' >$@" % exports,
        visibility = ["//visibility:private"],
    )
    vplan_binary(
        name = name,
        additional_linker_inputs = [script],
        linkopts = INSTALLED_LINKOPTS + ["-Wl,--version-script=$(execpath %s)" % script],
        linkshared = True,
        **kwargs
    )

def _without_llvm_impl(ctx):
    inputs = ctx.attr.library[CcInfo].linking_context.linker_inputs.to_list()
    kept = [each for each in inputs if each.owner != ctx.attr._llvm.label]
    return CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset(kept)))

without_llvm = rule(
    implementation = _without_llvm_impl,
    doc = "A library that leaves LLVM's symbols to the process that loads it.",
    attrs = {
        "library": attr.label(providers = [CcInfo], mandatory = True),
        "_llvm": attr.label(default = Label("@vplan_llvm//:llvm")),
    },
)

def _exec_file_impl(ctx):
    return DefaultInfo(files = depset([ctx.file.src]))

exec_file = rule(
    implementation = _exec_file_impl,
    doc = "A file built for the machine that compiles, whatever the target's processor and flags.",
    attrs = {"src": attr.label(allow_single_file = True, cfg = "exec", mandatory = True)},
)
