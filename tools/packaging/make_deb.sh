#!/bin/bash
# Turns the tarball into a Debian package.
# Usage: make_deb.sh TARBALL OUTPUT
set -euo pipefail

tarball=$(realpath "$1")
output=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

umask 022
root=debian/vplan
mkdir -p $root/usr $root/DEBIAN
tar -xzf "$tarball" -C $root/usr --strip-components=1 --no-same-owner
gzip -9n $root/usr/share/man/man1/*

mapfile -t binaries < <(grep -lr '^.ELF' $root/usr/bin $root/usr/lib/*.so)
echo 'Source: vplan' >debian/control
# Our programs find libLLVM through a link, whose package says nothing of the library.
echo 'libLLVM 22.1 libllvm22' >debian/shlibs.local
libraries=$(dpkg-shlibdeps --warnings=0 -l$root/usr/lib/vplan -O "${binaries[@]}")

cat >$root/DEBIAN/control <<CONTROL
Package: vplan
Version: $(sed -n 's/^Version: //p' $root/usr/lib/pkgconfig/vplan.pc)
Architecture: $(dpkg --print-architecture)
Maintainer: VPlan
Installed-Size: $(du -sk --apparent-size $root/usr | cut -f1)
Depends: ${libraries#shlibs:Depends=}, clang-22, lld-22, llvm-22
Recommends: llvm-22-dev, libabsl-dev
Suggests: flang-22, rustc-web
Section: devel
Priority: optional
Description: loop vectorizer for LLVM 22
 A compiler plugin and wrappers of clang, flang and rustc, a tool that reports
 on loops, an inspector, and a library for compilers and JITs. Programs that
 link the library need the recommended packages.
CONTROL

SOURCE_DATE_EPOCH=0 dpkg-deb --root-owner-group -Zgzip -z3 --build $root "$output" >/dev/null
