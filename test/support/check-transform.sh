# Usage: check-transform.sh NAME OUT SOURCE [FLAG...]
#
# Tests the transformation NAME on a program that trains without arguments, and takes another input
# when it is given one. It fails unless all of these hold:
# - the remarks match SOURCE's REMARK lines, and the assembly matches its CHECK lines;
# - with disable=NAME there is no such remark, and the assembly does not match;
# - the plain and the optimised program print the same on both inputs;
# - the same feedback gives the same code again.
# It leaves the feedback in OUT.fb, and the programs in OUT.plain and OUT.fast.
set -euxo pipefail
name=$1 out=$2 source=$3
shift 3
eval "plugin=($PLUGIN) runtime=($RUNTIME)"
compiler=(clang -O2 "$@")
[[ $source == *.cpp ]] && compiler[0]=clang++
optimise=("${compiler[@]}" "${plugin[@]}" "-fplugin-arg-instr-use=$out.fb" -Rpass=instr
  -fno-caret-diagnostics -S "$source")

"${compiler[@]}" "${plugin[@]}" "-fplugin-arg-instr-create=$out.fb" "$source" -o "$out.train" \
  "${runtime[@]}" -lm
"$out.train" >/dev/null

"${optimise[@]}" -Xclang -llvm-verify-each -o "$out.s" 2>"$out.remarks"
FileCheck "$source" --check-prefix=REMARK <"$out.remarks"
FileCheck "$source" <"$out.s"
"${optimise[@]}" -o - 2>/dev/null | cmp - "$out.s"

"${optimise[@]}" "-fplugin-arg-instr-disable=$name" -o "$out.off.s" 2>"$out.off.remarks"
not grep "remark: $name:" "$out.off.remarks"
test -s "$out.off.s"
not FileCheck "$source" <"$out.off.s" 2>/dev/null

"${compiler[@]}" "$source" -o "$out.plain" -lm
"${compiler[0]}" "$out.s" -o "$out.fast" -lm
for build in plain fast; do
  "$out.$build" >"$out.$build.txt"
  "$out.$build" other >>"$out.$build.txt"
done
test -s "$out.plain.txt"
diff "$out.plain.txt" "$out.fast.txt"
