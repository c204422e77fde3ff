"""Lays out an installation of VPlan, and writes it as a tarball with one top directory."""

import argparse
import gzip
import io
import json
import os
import re
import subprocess
import tarfile
import tempfile
from pathlib import Path

# Where each product goes, by its file name. Those of `templates/` have @NAME@ filled in.
PLACES = {
    "LICENSE": ["share/doc/vplan/copyright"],
    "VPlanConfig.cmake": ["lib/cmake/VPlan/VPlanConfig.cmake"],
    "VPlanConfigVersion.cmake": ["lib/cmake/VPlan/VPlanConfigVersion.cmake"],
    "VPlanVectorize.cmake": ["lib/cmake/VPlan/VPlanVectorize.cmake"],
    "libvplan_c.so": ["lib/libvplan_c.so"],
    "libvplan_plugin.so": ["lib/libvplan_plugin.so"],
    "vplan-clang": [
        f"bin/vplan-{tool}"
        for tool in "clang clang++ clang-scan-deps flang llvm-ar llvm-nm llvm-ranlib".split()
    ],
    "vplan-clang.1": [
        f"share/man/man1/vplan-{tool}.1" for tool in ["clang", "clang++", "flang", "rustc"]
    ],
    "vplan-inspector": ["bin/vplan-inspector"],
    "vplan-inspector.1": ["share/man/man1/vplan-inspector.1"],
    "vplan-inspector.desktop": ["share/applications/vplan-inspector.desktop"],
    "vplan-opt": ["bin/vplan-opt"],
    "vplan-opt.1": ["share/man/man1/vplan-opt.1"],
    "vplan-rustc": ["bin/vplan-rustc"],
    "vplan.ini": ["share/meson/native/vplan.ini"],
    "vplan.pc": ["lib/pkgconfig/vplan.pc"],
}
ABSEIL_LICENSE = Path("/usr/share/doc/libabsl-dev/copyright")
PUBLIC_HEADERS = {"driver/vplan.h": "vplan/vplan.h", "driver/vplan_c.h": "vplan/vplan_c.h"}


def installed_name(header: str) -> str:
    """Every header goes below include/vplan, where it collides with nobody's."""
    return PUBLIC_HEADERS.get(header, "vplan/" + header.removeprefix("vplan/"))


def reachable_headers(headers: dict[str, str]) -> dict[str, bytes]:
    """The public headers and all that they include, by their installed paths."""
    files = {}
    seen = set(PUBLIC_HEADERS)
    pending = list(seen)
    while pending:
        header = pending.pop()
        text = Path(headers[header]).read_text(encoding="utf-8")
        for included in set(re.findall(r'#include "(.*)"', text)) & headers.keys():
            text = text.replace(f'"{included}"', f'"{installed_name(included)}"')
            if included not in seen:
                seen.add(included)
                pending.append(included)
        files["include/" + installed_name(header)] = text.encode()
    return files


def merge_archives(archives: list[str], llvm_bin: Path) -> bytes:
    with tempfile.TemporaryDirectory() as directory:
        merged = Path(directory, "merged.a")
        subprocess.run([str(llvm_bin / "llvm-ar"), "qcsLD", str(merged), *archives], check=True)
        return merged.read_bytes()


def abseil_for(binaries: list[Path]) -> dict[str, bytes]:
    """The shared libraries of abseil that they need, directly or not, by their installed paths."""
    listing = subprocess.check_output(["ldd", *map(str, binaries)], text=True)
    libraries = dict(re.findall(r"(libabsl_\S+) => (.+) \(0x", listing))
    files = {f"lib/vplan/{name}": Path(path).read_bytes() for name, path in libraries.items()}
    return files | {"share/doc/vplan/copyright.abseil": ABSEIL_LICENSE.read_bytes()}


def output_of(program: Path, flag: str) -> str:
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    text = subprocess.check_output([str(program), flag], text=True, env=environment)
    return text.replace(str(program), program.name)


def as_roff(text: str) -> str:
    lines = text.rstrip().replace("\\", r"\e").replace("-", r"\-").splitlines()
    return "\n".join(r"\&" + line for line in lines)


def fill(template: str, values: dict[str, str]) -> str:
    return re.sub(r"@([A-Z_]+)@", lambda match: values[match[1]], template)


def write_tarball(output: Path, top: str, files: dict[str, bytes]) -> None:
    """The bytes depend on the files alone."""
    directories = {str(parent) for name in files for parent in Path(name).parents}
    with (
        output.open("wb") as raw,
        gzip.GzipFile("", "wb", compresslevel=3, fileobj=raw, mtime=0) as compressed,
        tarfile.TarFile(mode="w", fileobj=compressed) as archive,
    ):
        for name in sorted(directories | files.keys()):
            entry = tarfile.TarInfo(str(Path(top, name)))
            entry.type = tarfile.DIRTYPE if name in directories else tarfile.REGTYPE
            entry.mode = 0o755 if name in directories or name.startswith("bin/") else 0o644
            entry.size = len(files.get(name, b""))
            archive.addfile(entry, io.BytesIO(files.get(name, b"")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--llvm-bin", type=Path, required=True)
    parser.add_argument("--no-rtti", action="store_true", help="LLVM was built without it")
    parser.add_argument("--library", type=Path, nargs="+", help="the result of library_files")
    parser.add_argument("--products", type=Path, nargs="+")
    args = parser.parse_args()

    library = json.loads(next(p for p in args.library if p.suffix == ".json").read_text())
    products = {path.name: path for path in args.products}
    version = output_of(products["vplan-opt"], "--version").split()[1]
    llvm_prefix = str(args.llvm_bin.parent)
    values = {
        "VERSION": version,
        "LLVM_PREFIX": llvm_prefix,
        "LINK_FLAGS": " ".join(flag for flag in library["link_flags"] if llvm_prefix not in flag),
        "CXX_FLAGS": "-fno-rtti" if args.no_rtti else "",
        "OPT_HELP": as_roff(output_of(products["vplan-opt"], "--help")),
    }

    files = reachable_headers(library["headers"])
    files["lib/libvplan.a"] = merge_archives(library["archives"], args.llvm_bin)
    files |= abseil_for([p for p in args.products if p.read_bytes().startswith(b"\x7fELF")])
    for name, path in products.items():
        contents = path.read_bytes()
        if path.parent.name == "templates":
            contents = fill(contents.decode(), values).encode()
        files |= dict.fromkeys(PLACES[name], contents)
    write_tarball(args.output, f"vplan-{version}", files)


if __name__ == "__main__":
    main()
