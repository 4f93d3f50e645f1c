"""Everyday tools, which spend more of their time in libraries. Each runs from its own main()."""

from .inputs import code, documents, media
from .inputs.source import script
from .program import Program


def writing_a_file(*arguments: str) -> tuple[str, ...]:
    """A command whose last argument is a scratch file. Only that file's checksum is printed."""
    shell = """out=$(mktemp); trap 'rm -f "$out"' EXIT; "$@" "$out" >/dev/null; cksum <"$out" """
    return ("sh", "-ec", shell, "sh", "{binary}", *arguments)


# These stand in for the results of configure scripts, which take longer than compiling does.
LAME_SETTINGS = ("STDC_HEADERS", "HAVE_STDINT_H", "HAVE_ERRNO_H", "HAVE_FCNTL_H", "HAVE_LIMITS_H",
                 "HAVE_UNISTD_H", "TAKEHIRO_IEEE754_HACK", "USE_FAST_LOG",
                 "ieee754_float32_t=float")
JQ_SETTINGS = ("_GNU_SOURCE", "IEEE_8087", "HAVE_ALLOCA_H", "HAVE_ISATTY", "HAVE_MEMMEM",
               "HAVE_FLOOR", "HAVE_SQRT", "HAVE___THREAD")
GLPK_FOLDERS = ("amd api bflib colamd draft env intopt minisat misc mpl npp proxy simplex "
                "zlib").split()

EVERYDAY = [
    Program("awk", "original-awk", "", documents.log_and_prose, group="everyday",
            prepare="bison -d awkgram.y && $CLANG maketab.c -o maketab"
                    " && ./maketab awkgram.tab.h > proctab.c",
            sources=("*.c",), omit=("maketab.c",),
            command=("{binary}", "-f", "{workload}.awk", "{input}")),
    Program("tcc", "tcc", "", code.c_source(6_000_000), group="everyday",
            prepare="echo '#define TCC_VERSION \"0.9.27\"' > config.h", sources=("tcc.c",),
            command=writing_a_file("-c", "-w", "-nostdinc", "-I{tree}/include", "-xc", "{input}",
                                   "-o")),
    Program("astyle", "astyle", "", code.c_source(1_500_000), group="everyday",
            sources=("src/*.cpp",), flags=("-std=c++17",),
            command=("{binary}", "--options=none", "--style=allman", "--pad-oper", "--pad-header",
                     "--align-pointer=name", "--max-code-length=80", "--stdin={input}")),
    Program("glpk", "glpk", "", script("mod"), group="everyday",
            sources=("examples/glpsol.c", "src/*/*.c"), omit=("main.c",),
            includes=("src", *(f"src/{folder}" for folder in GLPK_FOLDERS)),
            command=writing_a_file("--seed", "1", "--math", "{input}", "--output")),
    Program("lame", "lame", "", media.music, group="everyday",
            sources=("libmp3lame/*.c", "frontend/*.c"),
            omit=("amiga_mpega.c", "gpkplotting.c", "gtkanal.c", "mp3rtp.c", "mp3x.c", "rtp.c"),
            includes=("include", "libmp3lame"), flags=tuple(f"-D{s}" for s in LAME_SETTINGS),
            command=("{binary}", "--quiet", "-r", "-V2", "{input}", "-")),
    Program("jq", "jq", "", documents.json_lines, group="held-out",
            prepare=r"""echo '#define JQ_VERSION "1.6"' > src/version.h &&
                sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' src/builtin.jq > src/builtin.inc""",
            sources=("src/*.c",), omit=("inject_errors.c",),
            flags=tuple(f"-D{setting}" for setting in JQ_SETTINGS),
            command=("{binary}", "-c", "-f", "{workload}.jq", "{input}")),
    Program("ninja", "ninja-build", "", code.ninja_manifest, group="held-out",
            prepare="cd src && rm *test.cc *_bench.cc *-win32.cc *.in.cc browse.cc",
            sources=("src/*.cc",), flags=("-std=c++17",),
            command=("{binary}", "-f", "{input}", "-t", "commands")),
    # An empty config.h leaves out the hand-written vector code, so that the compiler's is measured.
    Program("webp", "libwebp", "", media.image, group="held-out",
            prepare="touch src/webp/config.h && rm */*_sse*.c */*_neon.c src/dsp/*_sse*.c"
                    " src/dsp/*_neon.c src/dsp/*_mips*.c src/dsp/*_msa.c",
            sources=("examples/cwebp.c", "examples/example_util.c", "imageio/*.c", "sharpyuv/*.c",
                     "src/de*/*.c", "src/dsp/*.c", "src/enc/*.c", "src/utils/*.c"),
            omit=("image_enc.c",), includes=(".", "src"), flags=("-DHAVE_CONFIG_H",),
            command=("{binary}", "-quiet", "-m", "6", "-psnr", "42", "-pass", "5", "{input}",
                     "-o", "-")),
]
