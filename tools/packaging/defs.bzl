"""Takes a cc_library apart for packaging."""

load("@rules_cc//cc:defs.bzl", "CcInfo")

def _library_files_impl(ctx):
    info = ctx.attr.library[CcInfo]
    inputs = info.linking_context.linker_inputs.to_list()
    archives = [
        library.pic_static_library or library.static_library
        for each in inputs
        for library in each.libraries
    ]
    headers = [
        header
        for header in info.compilation_context.headers.to_list()
        if header.is_source and header.owner.workspace_name == ctx.label.workspace_name
    ]
    manifest = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(manifest, json.encode({
        "archives": [archive.path for archive in archives],
        "headers": {header.short_path: header.path for header in headers},
        "link_flags": depset([flag for each in inputs for flag in each.user_link_flags]).to_list(),
    }))
    return DefaultInfo(files = depset([manifest] + archives + headers))

library_files = rule(
    doc = "A manifest, then the archives and the headers of a library and of all that it needs.",
    implementation = _library_files_impl,
    attrs = {"library": attr.label(providers = [CcInfo], mandatory = True)},
)
