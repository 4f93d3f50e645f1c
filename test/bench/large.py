"""Programs whose hot code exceeds the instruction cache. Their own makefiles build them.

Each is configured once, with Clang, and every build starts from a copy of that tree.
"""

from .inputs.source import script
from .program import Makefile, Program

# The workloads' extension modules are linked in. The machine's Python 3.11 freezes the start-up
# modules, so that no build has to link a bootstrap interpreter first.
PYTHON_FREEZER = ("PYTHON_FOR_FREEZE=python3.11 FREEZE_MODULE_DEPS= FREEZE_MODULE_BOOTSTRAP_DEPS= "
                  "FREEZE_MODULE_BOOTSTRAP='python3.11 Programs/_freeze_module.py'")
PYTHON_PREPARE = f"""set -e
printf '%s\\n' '*static*' 'math mathmodule.c' '_struct _struct.c' '_json _json.c' \
  '_heapq _heapqmodule.c' '_bisect _bisectmodule.c' '_datetime _datetimemodule.c' \
  '_pickle _pickle.c' '_csv _csv.c' '_opcode _opcode.c' 'array arraymodule.c' \
  'binascii binascii.c' > Modules/Setup.local
./configure CC="$CLANG" OPT=-fwrapv --without-ensurepip
make {PYTHON_FREEZER} Python/frozen_modules/getpath.h Python/deepfreeze/deepfreeze.c
"""

CPYTHON = Program(
    "cpython", "python3.11", "", script("py3"), group="large", includes=(),
    prepare=PYTHON_PREPARE,
    makefile=Makefile(f'{PYTHON_FREEZER} CFLAGS="$FLAGS" libpython3.11.a Programs/python.o',
                      f'{PYTHON_FREEZER} LDFLAGS="$LINK_FLAGS" python', "python"),
    command=("env", "PYTHONHASHSEED=0", "PYTHONHOME={tree}", "PYTHONPATH={tree}/Lib",
             "{binary}", "-BSPXutf8", "{input}"))

# miniperl is the whole interpreter, less the means to load compiled extensions. The script `cflags`
# prints the command for each file, and would name the compiler that Configure was given.
PERL_PREPARE = """set -e
./Configure -des -Dcc="$CLANG" -Doptimize=-O0 -Uusedl -Dlibs=-lm
sed -i 's/echo "$cc -c/echo "${CC:-$cc} -c/' cflags
echo 'objects: $(miniperl_objs)' >> makefile
make uudmap.h bitcount.h mg_data.h
"""

PERL = Program(
    "perl", "perl", "", script("pl"), group="large", includes=(), prepare=PERL_PREPARE,
    makefile=Makefile('OPTIMIZE="$FLAGS" objects', 'CLDFLAGS="$LINK_FLAGS" miniperl', "miniperl"),
    command=("env", "PERL_HASH_SEED=0", "{binary}", "-I{tree}/lib", "{input}", "{tree}"))

# The warnings that configure chose for Clang are taken out, since GCC rejects some.
POSTGRESQL_PREPARE = """set -e
./configure CC="$CLANG" CFLAGS=-O0 --prefix="$PWD/installed" --without-readline --without-zlib \
  --with-system-tzdata=/usr/share/zoneinfo
sed -i '/^CFLAGS =/s/ -W[^ ]*//g' src/Makefile.global
make -C src/backend generated-headers
cat >> src/backend/Makefile <<'END'
objects: $(SUBDIROBJS)
\t$(MAKE) -C ../port libpgport_srv.a
\t$(MAKE) -C ../common libpgcommon_srv.a
END
"""

# PostgreSQL does not run as root, so root has the user `nobody` run it.
UNPRIVILEGED = """unprivileged() {{
  if [ "$(id -u)" = 0 ]; then setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
  else "$@"; fi
}}
"""

# initdb and the libraries that it loads are built without optimisation, in a scratch copy.
POSTGRESQL_SET_UP = UNPRIVILEGED.format() + """
tree=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
rm -rf installed
cp -a . "$scratch/tree"
cd "$scratch/tree"
make -s -C src/backend installdirs -o all -o install-bin install
for part in timezone backend/snowball pl/plpgsql interfaces/libpq bin/initdb; do
  make -s -C src/$part install
done
bin=$(dirname "$(find "$tree/installed" -name initdb)")
cp "$1" "$bin/postgres"
chmod 1777 "$scratch"
unprivileged "$bin/initdb" --no-sync --no-locale -E UTF8 -U bench --wal-segsize=1 "$scratch/data"
rm -r "$scratch/data/base/4" "$scratch/data/base/5"
cp -r "$scratch/data" "$tree/installed/data"
chmod -R a+rX "$tree/installed"
"""

# Single-user mode opens no socket. Each run gets its own copy of the empty cluster. An error would
# otherwise be logged and skipped.
POSTGRESQL_RUN = UNPRIVILEGED + """
data=$(unprivileged mktemp -d)
trap 'rm -rf "$data"' EXIT
unprivileged cp -r "$2/installed/data/." "$data"
unprivileged "$1" --single -j -F -D "$data" -c exit_on_error=on -c log_checkpoints=off \
  -c max_wal_size=1GB -c wal_level=minimal -c max_wal_senders=0 template1 < "$3"
"""

POSTGRESQL = Program(
    "postgresql", "postgresql-15", "", script("pgsql"), group="large-held-out", includes=(),
    prepare=POSTGRESQL_PREPARE, set_up=POSTGRESQL_SET_UP,
    makefile=Makefile('-C src/backend COPT="$FLAGS" objects',
                      '-C src/backend -o submake-libpgport LDFLAGS_EX="$LINK_FLAGS" postgres',
                      "src/backend/postgres"),
    command=("sh", "-ec", POSTGRESQL_RUN, "sh", "{binary}", "{tree}", "{input}"))

LARGE = [CPYTHON, PERL, POSTGRESQL]
