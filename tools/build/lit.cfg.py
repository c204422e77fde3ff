"""The lit configuration of every vplan_lit_tests target."""

import os
import platform
import shutil
import subprocess
from typing import Any

import lit.formats  # type: ignore[import]

# lit runs this file with these two defined.
config: Any = globals()["config"]
params: dict[str, str] = globals()["lit_config"].params

llvm_bin = params["llvm_bin"]

config.name = "vplan"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cc", ".ll", ".vplan", ".test", ".f90"]
config.test_source_root = params["root"]
config.test_exec_root = os.path.dirname(__file__)
config.environment["PATH"] = llvm_bin + os.pathsep + os.environ["PATH"]
# Fontconfig complains on standard error if its cache is stale and it can write none.
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")


def plugin_host_prefix() -> str:
    """What must precede an LLVM tool so that it can load a sanitized plugin."""
    sanitizer = os.environ.get("VPLAN_SANITIZER")
    if not sanitizer:
        return ""
    config.available_features.add(sanitizer)
    library = f"libclang_rt.{sanitizer}-{platform.machine()}.so"
    runtime = subprocess.check_output(
        ["clang-22", f"-print-file-name={library}"], text=True
    ).strip()
    # LLVM's tools do not free their memory at exit.
    return f"env LD_PRELOAD={runtime} LSAN_OPTIONS=detect_leaks=0 "


def substitute(name: str, command: str) -> None:
    config.substitutions.append((rf"%{name}(?![\w-])", command))


prefix = plugin_host_prefix()
substitute("clang", f"{prefix}{llvm_bin}/clang")
substitute("clangxx", f"{prefix}{llvm_bin}/clang++")
substitute("flang", f"{prefix}{llvm_bin}/flang")
substitute("opt", f"{prefix}{llvm_bin}/opt")
substitute("llc", f"{llvm_bin}/llc")
for key, path in params.items():
    if key.startswith("tool:"):
        substitute(key.removeprefix("tool:"), os.path.join(params["root"], path))

# Features for REQUIRES lines: the host, its vector extensions, optional programs.
config.available_features.add(platform.machine())
with open("/proc/cpuinfo", encoding="utf-8") as cpuinfo:
    config.available_features |= {"avx2", "avx512f"} & set(cpuinfo.read().split())
for program in ["ccache", "flang", "gcc", "qemu-aarch64", "qemu-riscv64", "qemu-x86_64"]:
    if shutil.which(program, path=config.environment["PATH"]):
        config.available_features.add(program)
