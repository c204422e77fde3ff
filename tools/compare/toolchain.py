"""Runs clang, with or without the plugin, for each target that the tests cover."""

import argparse
import contextlib
import math
import os
import platform
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NoReturn

# The source tree or, under Bazel, the runfiles tree.
ROOT = Path(__file__).absolute().parents[2]

# Flags for a library that takes libc and libm from the program that loads it.
SHARED = (
    "-fPIC",
    "-shared",
    "-nostdlib",
    "-fuse-ld=lld",
    "-Wl,-Bsymbolic",
    "-fno-sanitize-link-runtime",
)

Command = Sequence[str | Path]

# LLVM 22 forgets a note on an index register when it makes a blend of a masked load. It then works
# that out anew, so only its verifier minds.
_HARMLESS_COMPLAINT = re.compile(r"Kill missing from LiveVariables.*BLENDM\w+rm", re.S)


class ToolError(Exception):
    """A problem with the set-up or the input, as opposed to a finding."""


@dataclass(frozen=True)
class Result:
    code: int
    stdout: str
    stderr: str
    timed_out: bool = False

    @property
    def ok(self) -> bool:
        return self.code == 0

    def summary(self) -> str:
        """The line that best says why the command failed."""
        passes = re.findall(r"Running pass ['\"]([^'\"]*)", self.stderr)
        if self.timed_out:
            return f"timed out in {passes[-1]}" if passes else "timed out"
        lines = [line.strip() for line in self.stderr.splitlines() if "remark: " not in line]
        for pattern in (
            "Assertion|UNREACHABLE|ERROR|Bad machine code",
            r"error: (?!clang frontend)",
        ):
            if found := [line for line in lines if re.search(pattern, line)]:
                return found[0][:300]
        if passes:
            return f"crashed in {passes[-1]}"[:300]
        ending = signal.strsignal(-self.code) if self.code < 0 else f"exit code {self.code}"
        return ": ".join([str(ending), *filter(None, lines[:1])])[:300]

    def require(self, problem: str) -> "Result":
        if not self.ok:
            raise ToolError(f"{problem}\n{self.stderr.strip() or self.summary()}")
        return self


def run(
    command: Command, timeout: float = 600, cwd: Path | None = None, cpu_seconds: float = 0
) -> Result:
    """Runs a command. After `timeout` seconds it ends, along with its children.

    `cpu_seconds` limits the processor time of each process too, which a busy machine does not
    use up sooner.
    """
    # A crash report would otherwise spend seconds on symbolizing libLLVM.
    environment = {
        "LLVM_DISABLE_SYMBOLIZATION": "1",
        "ASAN_OPTIONS": "detect_leaks=0",
        **os.environ,
    }
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            cwd=cwd,
            env=environment,
            start_new_session=True,
        )
    except OSError as error:
        raise ToolError(f"cannot run {command[0]}: {error.strerror}") from error
    try:
        if limit := math.ceil(cpu_seconds):
            with contextlib.suppress(ProcessLookupError):
                resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
                resource.prlimit(process.pid, resource.RLIMIT_CPU, (limit, limit + 2))
        stdout, stderr = process.communicate(timeout=timeout)
        # Clang's driver outlives the compiler proper, and names the signal.
        spent = process.returncode == -signal.SIGXCPU or "CPU time limit exceeded" in stderr
        return Result(process.returncode, stdout, stderr, timed_out=spent)
    except subprocess.TimeoutExpired:
        return Result(-signal.SIGKILL, "", "", timed_out=True)
    finally:
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


@cache
def llvm_tool(name: str) -> Path:
    """Bazel names the LLVM that the plugin was built for; else it is the one of clang-22."""
    if directory := os.environ.get("VPLAN_LLVM_BIN_DIR"):
        return Path(directory) / name
    if clang := shutil.which("clang-22"):
        return Path(clang).resolve().parent / name
    raise ToolError("clang-22 is not on PATH")


@dataclass(frozen=True)
class Runner:
    """A machine to run on: the host, or an emulator."""

    name: str = ""
    command: tuple[str, ...] = ()


@dataclass(frozen=True)
class Target:
    name: str
    flags: tuple[str, ...]
    # Empty for the host.
    triple: str = ""
    runners: tuple[Runner, ...] = (Runner(),)
    scalable: bool = False
    sanitized: bool = False
    # Whether the IR is optimized for `flags` but compiled for the host, which may lack them.
    retargeted: bool = False
    # Options of the plugin that every build for it gets.
    options: str = ""

    @property
    def triple_flags(self) -> list[str]:
        return [f"--target={self.triple}"] if self.triple else []

    @property
    def missing_features(self) -> frozenset[str]:
        """The instruction sets that code for this target may use, and that the host lacks."""
        if self.triple or self.retargeted:
            return frozenset()
        return _x86_features(self.flags) - _x86_features(("-march=native",))

    @property
    def runs_here(self) -> bool:
        # Few loops need AMD's SSE4A, so that one is left for each run to find out.
        return self.missing_features <= {"SSE4A"}


# The instruction sets that a compiler uses unasked. The others need an intrinsic in the source.
_X86_FEATURE = re.compile(
    r"^#define __(S?SSE\w+|AVX(?!512VP2INTERSECT)\w*|FMA4?|F16C|BMI2?|LZCNT|POPCNT|MOVBE|GFNI)__ ",
    re.MULTILINE,
)


@cache
def _x86_features(flags: tuple[str, ...]) -> frozenset[str]:
    macros = run([llvm_tool("clang"), *flags, "-dM", "-E", "-x", "c", os.devnull])
    return frozenset(_X86_FEATURE.findall(macros.require(f"clang rejects {flags[0]}").stdout))


def _qemu(architecture: str, cpu: str, name: str = "") -> Runner:
    return Runner(
        name, (f"qemu-{architecture}", "-L", f"/usr/{architecture}-linux-gnu", "-cpu", cpu)
    )


def _sve(bits: int) -> Runner:
    return _qemu(
        "aarch64", f"max,pauth=off,sve-default-vector-length={bits // 8}", f"{bits}-bit SVE"
    )


def _rvv(bits: int) -> Runner:
    cpu = f"rv64,v=true,vlen={bits},vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true"
    return _qemu("riscv64", cpu, f"{bits}-bit RVV")


_X86_CPUS = (
    "sandybridge",
    "haswell",
    "skylake",
    "alderlake",
    "skylake-avx512",
    "icelake-server",
    "sapphirerapids",
    "znver3",
    "znver4",
    "znver5",
)

# The levels and tunings of x86. LLVM's backend has faults that only one of them reaches.
_X86 = (
    Target("sse2", ("-march=x86-64",)),
    *(Target(level, (f"-march=x86-64-{level}",)) for level in ("v2", "v3", "v4")),
    *(Target(cpu, (f"-march={cpu}",)) for cpu in _X86_CPUS),
    Target("v4-512", ("-march=x86-64-v4", "-mprefer-vector-width=512")),
    *(
        Target(f"{cpu}-512", (f"-march={cpu}", "-mprefer-vector-width=512"))
        for cpu in ("icelake-server", "sapphirerapids")
    ),
)

# One binary, at each level. qemu 7.2 cannot stand for AVX2 here: its masked loads touch all lanes.
_X86_LEVELS = (
    Runner(),
    Runner("x86-64-v3", ("env", "VPLAN_MAX_LEVEL=x86-64-v3")),
    Runner("qemu64", ("qemu-x86_64", "-cpu", "qemu64")),
)
_ARM_LEVELS = (*(_qemu("aarch64", cpu, cpu) for cpu in ("cortex-a72", "neoverse-n1")), _sve(256))
_DISPATCHING = (
    Target("dispatch", ("-march=x86-64",), runners=_X86_LEVELS, options="dispatch"),
    # A function that asks for its return address cannot be copied whole, so its nests are outlined.
    Target("dispatch-nests", ("-march=x86-64", "-finstrument-functions"), options="dispatch"),
    Target("dispatch-arm", (), "aarch64-linux-gnu", _ARM_LEVELS, options="dispatch"),
)

TARGETS = {
    target.name: target
    for target in (
        *_X86,
        Target("native", ("-march=native",)),
        Target("avx512", ("-march=znver5",), retargeted=True),
        Target("asan", ("-march=native", "-fsanitize=address"), sanitized=True),
        Target("neon", (), "aarch64-linux-gnu", (_qemu("aarch64", "cortex-a72"),)),
        Target("sve2", ("-march=armv9-a+sve2",), "aarch64-linux-gnu", (_sve(128), _sve(512)), True),
        Target("rvv", ("-march=rv64gcv",), "riscv64-linux-gnu", (_rvv(128), _rvv(256)), True),
        *_DISPATCHING,
    )
}

# Each says whether a target belongs to it.
GROUPS: dict[str, Callable[[Target], bool]] = {
    "x86": lambda target: target in _X86,
    "x86-run": lambda target: target in _X86 and target.runs_here,
    "emulated": lambda target: bool(target.triple),
    "all": lambda target: True,
}
TARGET_NAMES = ", ".join([*TARGETS, *GROUPS])


@dataclass(frozen=True)
class Vectorizer:
    """The flags that select a loop vectorizer and make it print its remarks."""

    name: str
    flags: tuple[str, ...]
    plugin: Path | None = None

    def with_options(self, options: str) -> "Vectorizer":
        """Applies the plugin's options. Clang's vectorizer gets those that it has a match for."""
        if not options:
            return self
        if self.plugin:
            return Vectorizer(
                self.name, (*self.flags, "-mllvm", f"-vplan-options={options}"), self.plugin
            )
        # Clang takes a forced width as leave to reorder floating-point sums.
        flags = [*self.flags, "-mllvm", "-hints-allow-reordering=false"]
        for option in options.split(","):
            key, _, value = option.partition("=")
            if match := _CLANG_OPTIONS.get(option) or _CLANG_OPTIONS.get(key):
                flags += ["-mllvm", match.format(value)]
        return Vectorizer(self.name, tuple(flags))


_CLANG_OPTIONS = {
    "force-vf": "-force-vector-width={}",
    "force-uf": "-force-vector-interleave={}",
    "tail=fold": "-prefer-predicate-over-epilogue=predicate-else-scalar-epilogue",
}

CLANG = Vectorizer("clang", ("-Rpass=loop-vectorize", "-Rpass-analysis=loop-vectorize"))
# Remarks are on, as with the plugin: LLVM's SLP vectorizer can crash while it words one of its own.
NO_VECTORIZER = Vectorizer("none", ("-fno-vectorize", "-Rpass=vplan"))


def with_verification(*options: str) -> str:
    """Joins plugin options. Without `verify-each`, an invalid plan would be a mere warning."""
    given = [option for each in options for option in each.split(",") if option]
    return ",".join(dict.fromkeys([*given, "verify-each"]))


def plugin_vectorizer(plugin: Path | None) -> Vectorizer:
    """Uses `plugin`, or else the one that Bazel built."""
    built = [ROOT / tree / "driver/libvplan_plugin.so" for tree in (".", "bazel-bin")]
    for path in [plugin] if plugin else built:
        if path.is_file():
            flags = ("-fno-vectorize", f"-fpass-plugin={path.absolute()}")
            return Vectorizer(
                "vplan", (*flags, "-Rpass=vplan", "-Rpass-missed=vplan"), path.absolute()
            )
    raise ToolError(f"no plugin at {plugin or built[-1]}; build //driver:libvplan_plugin.so")


@cache
def plugin_launcher() -> tuple[str, ...]:
    """What must precede an LLVM tool for it to load a plugin built with a sanitizer."""
    sanitizer = os.environ.get("VPLAN_SANITIZER")
    if not sanitizer:
        return ()
    query = f"-print-file-name=libclang_rt.{sanitizer}-{platform.machine()}.so"
    return (
        "env",
        f"LD_PRELOAD={run([llvm_tool('clang'), query]).stdout.strip()}",
        "LSAN_OPTIONS=detect_leaks=0",
    )


def add_vectorizer_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plugin", type=Path, help="the plugin (default: the one Bazel built)")
    parser.add_argument(
        "--use-clang", action="store_true", help="put clang's vectorizer in the plugin's place"
    )


def chosen_vectorizer(args: argparse.Namespace) -> Vectorizer:
    return CLANG if args.use_clang else plugin_vectorizer(args.plugin)


def positive(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive integer")
    return int(text)


def parse_targets(names: str) -> list[Target]:
    """An argparse type: a comma-separated list of targets and groups."""
    chosen: list[Target] = []
    for name in names.split(","):
        if name in GROUPS:
            chosen += filter(GROUPS[name], TARGETS.values())
        elif name in TARGETS:
            chosen.append(TARGETS[name])
        else:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {TARGET_NAMES}")
    return chosen


@dataclass(frozen=True)
class Build:
    """One way to compile with optimization."""

    target: Target
    vectorizer: Vectorizer
    options: str = ""
    # In seconds of processor time.
    timeout: float = 120
    level: int = 3
    # Treats the target as one that the host cannot run.
    compile_only: bool = False
    flags: tuple[str, ...] = ()

    def __str__(self) -> str:
        level = f" -O{self.level}" * (self.level != 3)
        return f"{self.target.name}{level} {self.options}".strip()

    @property
    def runs(self) -> bool:
        return self.target.runs_here and not self.compile_only

    def command(self) -> list[str | Path]:
        # The host can lower generic IR only, not the intrinsics of a CPU that it is not.
        portable = "portable" * self.target.retargeted
        options = ",".join(filter(None, [self.options, self.target.options, portable]))
        return [
            *(plugin_launcher() if self.vectorizer.plugin else ()),
            llvm_tool("clang"),
            *(
                f"-O{self.level}",
                "-w",
                "-fno-crash-diagnostics",
                "-fno-caret-diagnostics",
                "-fverify-intermediate-code",
            ),
            *self.target.triple_flags,
            *self.target.flags,
            *self.flags,
            *self.vectorizer.with_options(options).flags,
        ]

    def require_working(self) -> None:
        """Tells a mistyped option or a plugin that does not load from a compiler crash."""
        command = [*self.command(), "-x", "c", "-c", os.devnull, "-o", os.devnull]
        run(command).require(f"cannot compile even an empty file for {self}")

    def shared_library(self, source: Path, library: Path, flags: Sequence[str]) -> Result:
        """Code that will not run goes through LLVM's machine verifier instead."""
        verify = [] if self.runs else ["-mllvm", "-verify-machineinstrs"]
        result = self.link(source, library, [*flags, *verify, "-fPIC"], SHARED)
        complaints = re.findall(r"\*\*\* Bad machine code: .*?- instruction: [^\n]*", result.stderr, re.S)
        if complaints and all(_HARMLESS_COMPLAINT.search(each) for each in complaints):
            return self.link(source, library, [*flags, "-fPIC"], SHARED)
        return result

    def link(
        self, source: Path, output: Path, flags: Sequence[str], link_flags: Sequence[str]
    ) -> Result:
        """Compiles and links one file. The result's stderr holds the remarks."""
        compiler: Command = [*self.command(), *flags, source]
        if not self.target.retargeted:
            return self._run([*compiler, *link_flags, "-o", output])
        optimized = self._run([*compiler, "-S", "-emit-llvm", "-o-"])
        if not optimized.ok:
            return optimized
        generic = output.with_suffix(".ll")
        features = r'"(target-cpu|target-features|tune-cpu)"="[^"]*"'
        generic.write_text(re.sub(features, '"retargeted"', optimized.stdout))
        backend = ["-O2", "-march=native", "-Xclang", "-disable-llvm-passes", "-w"]
        lowered = self._run([llvm_tool("clang"), *backend, generic, *link_flags, "-o", output])
        return optimized if lowered.ok else lowered

    def _run(self, command: Command) -> Result:
        return run(command, 20 * self.timeout, cpu_seconds=self.timeout)


def build_program(
    target: Target, sources: Sequence[Path], program: Path, flags: Sequence[str]
) -> None:
    """Builds a program that lends its own symbols and libm's to the libraries it loads."""
    command: list[str | Path] = [llvm_tool("clang"), "-O2", "-fno-vectorize", "-Wall", "-Wextra"]
    command += [*target.triple_flags, *flags, *sources, "-o", program]
    command += ["-fuse-ld=lld", "-rdynamic", "-Wl,--no-as-needed", "-lm"]
    if target.sanitized:
        command.append("-fsanitize=address")
    run(command).require(f"cannot build the harness for {target.name}")


def output_directory(tool: str) -> Path:
    """Where a tool leaves its files unless told otherwise. Bazel keeps those of a test."""
    return Path(
        os.environ.get("TEST_UNDECLARED_OUTPUTS_DIR")
        or Path(tempfile.gettempdir()) / f"vplan-{tool}"
    )


def own_command(package: str, name: str) -> str:
    """How to start a tool again the way it was started."""
    if "VPLAN_LLVM_BIN_DIR" in os.environ:
        return f"tools/bazel run //{package}:{name} --"
    return f"python3 -m {package.replace('/', '.')}.{name}"


def run_main(main: Callable[[], int]) -> NoReturn:
    """Exits with main's result, or with 2 and a message if it could not do its job."""
    try:
        sys.exit(main())
    except (ToolError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
