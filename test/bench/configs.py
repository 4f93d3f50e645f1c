"""The ways to build a program."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional, Sequence

from support.process import fresh_folder
from support.toolchain import Toolchain

LINKER_PREFIXES = ("-Wl,", "-l", "-L", "-fuse-ld=")


@dataclass(frozen=True)
class Config:
    name: str
    family: str  # Whose feedback it makes or uses: "plain" (none), "clang", "gcc" or "instr".
    training: bool = False
    extra_flags: tuple[str, ...] = ()  # For both compiling and linking.
    feedback_name: str = ""  # The name of its feedback folder, if that is not the family's name.
    trained_by: Optional["Config"] = None  # Its training build, if that is not the family's own.
    basis: str = ""  # A digest of any other file that `extra_flags` name.
    linker_flags: tuple[str, ...] = ()
    whole_program: bool = False  # Much of its optimising may happen in the link.
    objects_of: Optional["Config"] = None  # It compiles nothing, and links that build's objects.
    bolt_input: Optional["Config"] = None  # It is that build's executable, rewritten by BOLT.
    through_command: bool = False  # The compiler is `instr cc`, not Clang with the plugin.
    at_once: bool = False  # One command compiles all files and links, unless there is a makefile.
    product: Optional[Toolchain] = None  # The instr to use, if not the one being measured.

    @property
    def uses_feedback(self) -> bool:
        return self.family != "plain" and not self.training

    @property
    def trainer(self) -> "Config":
        return self.trained_by or Config(f"{self.family}-gen", self.family, training=True)

    @property
    def parent(self) -> Optional["Config"]:
        """The build from which this one is derived without compiling, if any."""
        return self.bolt_input or self.objects_of

    @property
    def root(self) -> "Config":
        """The build that compiles this one's code."""
        return self.parent.root if self.parent else self

    def compiler(self, tools: Toolchain, cxx: bool, feedback: Path) -> list[str]:
        if self.family == "gcc":
            return ["g++" if cxx else "gcc"]
        if self.through_command:
            return [str((self.product or tools).instr), "c++" if cxx else "cc",
                    f"--use={feedback}", f"--clang={tools.clang(cxx)}"]
        return [tools.clang(cxx)]

    def compile_flags(self, tools: Toolchain, feedback: Path) -> list[str]:
        if self.family == "plain" or self.through_command:
            flags = []
        elif self.family == "instr":
            mode = "create" if self.training else "use"
            flags = (self.product or tools).plugin_flags(f"{mode}={feedback}")
        elif self.training:
            flags = ["-fprofile-generate"]
        elif self.family == "clang":
            flags = [f"-fprofile-use={feedback}"]
        else:
            flags = ["-fprofile-use"]  # GCC looks beside each object file.
        return ["-O2", *flags, *self.extra_flags]

    def link_flags(self, tools: Toolchain, feedback: Path) -> list[str]:
        if self.family == "instr":
            runtime = (self.product or tools).runtime_flags() if self.training else []
            flags = ["-O2", *self.extra_flags, *runtime]
        elif self.training and self.objects_of:  # The link itself adds the counters.
            flags = ["-O2", *self.extra_flags]
        else:
            flags = self.compile_flags(tools, feedback)
        return [*flags, *self.linker_flags, "-lm", "-pthread"]


def feedback_environment(folder: Path, build_folder: Optional[Path] = None) -> dict[str, str]:
    """Sends the feedback of any family's training build to `folder`.

    GCC's files keep their paths relative to `build_folder`, which is where it will look for them.
    """
    return {"INSTR_FEEDBACK": str(folder), "LLVM_PROFILE_FILE": str(folder / "%m.profraw"),
            "GCOV_PREFIX": str(folder),
            "GCOV_PREFIX_STRIP": str(len(build_folder.parts) - 1 if build_folder else 0)}


def profile_folder(path: Path) -> Path:
    """Makes an empty folder that any user can write to, since PostgreSQL does not run as root."""
    fresh_folder(path).chmod(0o1777)
    return path


def relinked(base: Config, name: str, *flags: str) -> Config:
    return replace(base, name=name, objects_of=base.root, linker_flags=(*base.linker_flags, *flags))


def with_bolt(base: Config, name: str) -> Config:
    """`base` must be linked with KEEP_RELOCATIONS."""
    return replace(base, name=name, objects_of=None, bolt_input=base)


def variant(base: Config, name: str, flags: Sequence[str]) -> Config:
    """`base` with more flags. If they are all for the linker, it shares the objects of `base`."""
    if base.bolt_input:
        return with_bolt(variant(base.bolt_input, f"{name}-input", flags), name)
    linking = [flag for flag in flags if flag.startswith(LINKER_PREFIXES)]
    compiling = [flag for flag in flags if flag not in linking]
    if not compiling:
        return relinked(base, name, *linking)
    return replace(base, name=name, objects_of=None, extra_flags=(*base.extra_flags, *compiling),
                   linker_flags=(*base.linker_flags, *linking))


def from_baseline(config: Config, product: Toolchain) -> Config:
    """The same build as one of ours, made by another instr. Its name starts with "base-"."""
    def convert(other: Optional[Config]) -> Optional[Config]:
        return other and from_baseline(other, product)

    return replace(config, name=config.name.replace("instr-", "base-"), product=product,
                   feedback_name="base", trained_by=convert(None if config.training
                                                            else config.trainer),
                   objects_of=convert(config.objects_of), bolt_input=convert(config.bolt_input))


KEEP_RELOCATIONS = "-Wl,--emit-relocs"  # BOLT needs them to move functions. The code is the same.

THIN = Config("clang-thin", "clang", extra_flags=("-flto=thin",), whole_program=True,
              linker_flags=("-fuse-ld=lld", KEEP_RELOCATIONS))
# Under ThinLTO, context-sensitive counters are added and used in the link, so both builds of that
# round can share the objects. All that -fcs-profile-generate does to an object is to define the
# variable that marks the profile's kind, and compiling one empty file supplies that.
CS_GEN = replace(relinked(THIN, "clang-cs-gen", "-fcs-profile-generate", "-xc", "/dev/null",
                          "-xnone"), training=True, feedback_name="clang-cs")
CS = replace(relinked(THIN, "clang-cs"), trained_by=CS_GEN)
BEST = Config("instr-best", "instr", whole_program=True, through_command=True)

CONFIGS = {config.name: config for config in [
    Config("plain", "plain"),
    Config("clang-gen", "clang", training=True), Config("clang-use", "clang"),
    THIN, CS, with_bolt(THIN, "clang-bolt"), with_bolt(CS, "clang-cs-bolt"),
    with_bolt(relinked(THIN, "clang-mimalloc-input", "-lmimalloc"), "clang-mimalloc"),
    Config("gcc-gen", "gcc", training=True),
    Config("gcc-lto", "gcc", extra_flags=("-flto",), whole_program=True),
    Config("instr-gen", "instr", training=True), Config("instr-use", "instr"), BEST,
    replace(BEST, name="instr-at-once", at_once=True),
    relinked(BEST, "instr-system", "--allocator=system"),
    with_bolt(relinked(BEST, "instr-bolt-input", KEEP_RELOCATIONS), "instr-bolt"),
]}
OFF_BY_DEFAULT = ("instr-bolt", "instr-at-once")
# The headline compares instr with whichever of these is fastest on each program.
CLANG_PIPELINES = ("clang-use", "clang-thin", "clang-cs", "clang-bolt", "clang-cs-bolt")
