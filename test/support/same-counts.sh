# Usage: same-counts.sh OUT COMPILE...
# Builds and runs a program in every mode, and requires the same output and the same counts of each.
# Leaves the counts in OUT.counts. The caller sets $PLUGIN, $RUNTIME and $COUNTS.
set -euo pipefail
out=$1
shift
"$@" -O0 -o "$out.plain"
"$out.plain" >"$out.expected"
n=0
for mode in "-O0 -fplugin-arg-instr-probes=calls" "-O2 -fplugin-arg-instr-probes=calls" \
  -O0 "-O1 -g" -O2 "-O3 -flto=thin -fuse-ld=lld" "-Os -flto -fuse-ld=lld"; do
  n=$((n + 1))
  echo "$mode" >&2
  eval '"$@"' "$mode $PLUGIN" '-fplugin-arg-instr-create="$out.fb$n" -o "$out.$n"' "$RUNTIME" \
    -Xclang -llvm-verify-each
  "$out.$n" | diff "$out.expected" -
  eval "$COUNTS" '"$out.fb$n"' >"$out.counts$n"
  diff "$out.counts1" "$out.counts$n"
done
cp "$out.counts1" "$out.counts"
eval '"$@"' "-O2 -Werror $PLUGIN" '-fplugin-arg-instr-use="$out.fb5" -o "$out.fast"' \
  -Xclang -llvm-verify-each
"$out.fast" | diff "$out.expected" -
