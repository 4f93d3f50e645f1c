"""The programs: where each comes from, how it is compiled, and what it is given to do."""

from .everyday import EVERYDAY
from .inputs import documents, media, problems
from .inputs.source import script
from .large import LARGE
from .program import Program

PCRE2_PARTS = ("auto_possess chartables compile context error extuni find_bracket match match_data "
               "newline ord2utf pattern_info script_run string_utils study tables ucd valid_utf "
               "xclass").split()

WITH_DRIVERS = [
    Program("lua", "lua5.4", "lua_driver.c", script("lua"), group="core",
            prepare="echo '#define DEB_HOST_MULTIARCH \"\"' > src/lua5.4-deb-multiarch.h",
            sources=("src/*.c",), omit=("lua.c", "luac.c"), includes=("src",),
            flags=("-DLUA_USE_POSIX", "-Dluai_makeseed(L)=1", "-Dl_randomizePivot()=1"),
            repeatable_flags=("-DSTRCACHE_N=1", "-DSTRCACHE_M=2")),
    Program("sqlite", "sqlite3", "sqlite_driver.c", script("sql"), group="core",
            prepare="mkdir out && cd out && ../configure --disable-tcl && make sqlite3.c",
            sources=("out/sqlite3.c",), includes=("out",),
            flags=("-DSQLITE_OMIT_LOAD_EXTENSION", "-DSQLITE_TEMP_STORE=3")),
    Program("zstd", "libzstd", "zstd_driver.c", documents.archive, group="core",
            sources=("lib/common/*.c", "lib/compress/*.c", "lib/decompress/*.c"),
            includes=("lib",), flags=("-DZSTD_DISABLE_ASM",)),
    Program("duktape", "duktape-dev", "duktape_driver.c", script("js"), rounds=2,
            group="core",
            # The literal cache is indexed by address, and only the header can turn it off.
            prepare=r"printf '#ifdef NO_LITCACHE\n#undef DUK_USE_LITCACHE_SIZE\n#endif\n'"
                    " >> usr/share/duktape/duk_config.h",
            sources=("usr/share/duktape/duktape.c",), includes=("usr/share/duktape",),
            repeatable_flags=("-DNO_LITCACHE",)),
    Program("json", "nlohmann-json3-dev", "json_driver.cpp", documents.json_lines, rounds=2,
            group="core", includes=("usr/include",), flags=("-std=c++17",)),
    Program("bzip2", "bzip2", "bzip2_driver.c", documents.archive,
            sources=("blocksort.c", "bzlib.c", "*compress.c", "*table.c", "huffman.c")),
    Program("pcre2", "pcre2", "pcre2_driver.c", documents.patterns_and_text, rounds=3,
            prepare="cd src && cp config.h.generic config.h && cp pcre2.h.generic pcre2.h"
                    " && cp pcre2_chartables.c.dist pcre2_chartables.c",
            sources=tuple(f"src/pcre2_{part}.c" for part in PCRE2_PARTS), includes=("src",),
            flags=("-DHAVE_CONFIG_H", "-DHAVE_MEMMOVE", "-DPCRE2_CODE_UNIT_WIDTH=8",
                   "-DSUPPORT_UNICODE")),
    Program("pugixml", "pugixml", "pugixml_driver.cpp", documents.xml, rounds=10,
            sources=("src/pugixml.cpp",), includes=("src",), flags=("-std=c++17",)),
    Program("stb", "libstb-dev", "stb_driver.c", media.image, rounds=3,
            includes=("usr/include",)),
    Program("mujs", "mujs", "mujs_driver.c", script("js"),
            sources=("js*.c", "regexp.c", "utf.c")),
    Program("picosat", "picosat", "picosat_driver.c", problems.formulas,
            prepare="mkdir picosat && cp picosat.h picosat", sources=("picosat.c",)),
    Program("libyaml", "libyaml", "libyaml_driver.c", documents.yaml, rounds=4,
            sources=("src/*.c",), includes=("include",),
            flags=("-DYAML_VERSION_MAJOR=0", "-DYAML_VERSION_MINOR=2", "-DYAML_VERSION_PATCH=5",
                   '-DYAML_VERSION_STRING="0.2.5"')),
    Program("lz4", "lz4", "lz4_driver.c", documents.archive,
            sources=("lib/*.c",), omit=("lz4file.c",), includes=("lib",)),
    Program("cmark", "cmark", "cmark_driver.c", documents.markdown, rounds=6,
            prepare="cmake -S . -B out -DCMARK_TESTS=OFF",
            sources=("src/*.c",), omit=("main.c",), includes=("src", "out/src")),
    Program("libgsm", "libgsm", "libgsm_driver.c", media.speech, rounds=10,
            sources=("src/[!t]*.c", "src/table.c"), includes=("inc",),  # Not the toast command.
            flags=("-DSASR", "-DUSE_FLOAT_MUL", "-DWAV49", "-DNeedFunctionPrototypes=1")),
    Program("zlib", "zlib", "zlib_driver.c", documents.archive, group="held-out",
            sources=("*.c",), omit=("gzclose.c", "gzlib.c", "gzread.c", "gzwrite.c")),
    Program("expat", "expat", "expat_driver.c", documents.xml, rounds=6, group="held-out",
            prepare="touch expat/lib/expat_config.h",
            sources=("expat/lib/xmlparse.c", "expat/lib/xmlrole.c", "expat/lib/xmltok.c"),
            includes=("expat/lib",),
            flags=("-DBYTEORDER=1234", "-DXML_NS", "-DXML_DTD", "-DXML_CONTEXT_BYTES=1024",
                   "-DXML_DEV_URANDOM")),
    Program("chipmunk", "chipmunk", "chipmunk_driver.c", problems.scene, rounds=2, group="held-out",
            sources=("src/*.c",), omit=("cpHastySpace.c",), includes=("include",)),
    Program("jimtcl", "jimtcl", "jimtcl_driver.c", script("tcl"), group="held-out",
            prepare="./configure --utf8 --math --disable-lineedit --without-ext=default"
                    " --with-ext=array,regexp,stdlib"
                    " && make _load-static-exts.c _unicode_mapping.c stdlib.o",
            sources=("jim.c", "jim-array.c", "jim-format.c", "jim-nosignal.c", "jim*regexp.c",
                     "jim-subcmd.c", "utf8.c", "_load-static-exts.c", "_stdlib.c"),
            flags=("-DUSE_UTF8",)),
    Program("jsoncpp", "libjsoncpp", "jsoncpp_driver.cpp", documents.json_lines, rounds=2,
            group="held-out", prepare="ln -s include jsoncpp", sources=("src/lib_json/*.cpp",),
            includes=(".", "include"), flags=("-std=c++17",)),
]
PROGRAMS = [*WITH_DRIVERS, *EVERYDAY, *LARGE]
GROUPS = ("core", "wider", "everyday", "held-out", "large", "large-held-out")
BY_NAME = {program.name: program for program in PROGRAMS}
