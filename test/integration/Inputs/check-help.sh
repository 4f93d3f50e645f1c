# check-help.sh PACKAGING MANUAL: compares the completions and the formatted manual with the help.
set -euo pipefail
packaging=$1 manual=$2
source "$packaging/completion.bash"

in_bash() {
  COMP_WORDS=(instr "$@") COMP_CWORD=$#
  _instr instr "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  printf '%s\n' "${COMPREPLY[@]}"
}

# The completion system needs a terminal, so a stand-in prints what it is offered.
in_zsh() {
  zsh -fc 'compset() {}; _describe() { print -l -- ${${(P)2}%%:*} }
    words=(instr "$@") CURRENT=$(($# + 1)) PREFIX=$@[-1]; source $0' "$packaging/completion.zsh" "$@"
}

# expect WHERE TEXT WORD...
expect() {
  local word
  for word in "${@:3}"; do
    grep -qwF -e "$word" <<<"$2" || { echo "$1 lacks $word" && exit 1; }
  done
}

commands=$(instr --help | sed -nE 's/^  ([a-z][^ ]*) .*/\1/p')
expect help "$commands" applied cc c++ diff dump export merge pgo report
expect "the first command" "${commands%%$'\n'*}" pgo
expect bash "$(in_bash '')" $commands
expect zsh "$(in_zsh '')" $commands
expect bash "$(in_bash export --to = l)" lcov llvm-profdata llvm-sample
formats=$(instr export --help | sed -nE '/^Formats:/,$s/^  ([^ ]+) .*/\1/p')
expect zsh "$(in_zsh export --to=)" lcov $formats
expect "the manual" "$(<"$manual")" $formats
allocators=$({ instr cc --allocator=x 2>&1 || true; } | sed -nE 's/.* takes (.*), not .*/\1/p' | sed 's/,\| or\b//g')
expect bash "$(in_bash pgo --allocator '')" mimalloc $allocators
expect zsh "$(in_zsh pgo --allocator=)" mimalloc $allocators
for command in $commands; do
  options=$(instr "$command" --help | grep -oP '^  (-\w, )?\K--[\w-]+')
  expect "the manual of $command" "$(sed -n "/^   instr $command\$/,/^ \{0,3\}[^ ]/p" "$manual")" $options
  expect "bash for $command" "$(in_bash "$command" --)" $options
  expect "zsh for $command" "$(in_zsh "$command" --)" $options
done
