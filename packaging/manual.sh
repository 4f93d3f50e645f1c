#!/bin/sh
# manual.sh INSTR TEMPLATE OUTPUT: fills in the template with the help of every subcommand.
set -eu
instr=$1 template=$2 output=$3

# An indented line with two spaces inside is a term and its meaning. Lines that are indented
# further go on with the meaning, and other indented lines are examples.
help_to_roff() {
  sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" | awk '
    /^Usage: / { print ".SS instr " $3; sub(/^Usage: /, ""); print "\\fB" $0 "\\fR"; next }
    /^$/ { apart = 1; in_term = 0; next }
    /^  [^ ]/ && match(substr($0, 3), /  +/) {
      print ".TP\n\\fB" substr($0, 3, RSTART - 1) "\\fR\n\\&" substr($0, RSTART + RLENGTH + 2)
      apart = 0; in_term = 1; next
    }
    /^  \\-/ { print ".TP\n\\fB" substr($0, 3) "\\fR"; apart = 0; in_term = 1; next }
    in_term && /^   / { sub(/^ +/, ""); print "\\&" $0; next }
    apart || in_term { print ".PP"; apart = in_term = 0 }
    /^ / { print ".EX\n" $0 "\n.EE"; next }
    { print "\\&" $0 }'
}

version=$("$instr" --version)
commands=$("$instr" --help | awk '/^$/ { listed = 0 } listed { print $1 } /^Commands:/ { listed = 1 }')
{
  sed -e "s/@VERSION@/$version/" -e '/^@COMMANDS@$/,$d' "$template"
  for command in $commands; do
    help=$("$instr" "$command" --help)
    printf '%s\n' "$help" | help_to_roff
  done
  sed '1,/^@COMMANDS@$/d' "$template"
} >"$output.tmp"
mv "$output.tmp" "$output"
