# Bash completion for instr. Commands and options are read from its help, so they cannot drift.

# Prints the commands, or with one of them, its options.
_instr_words() {
  if (($# == 1)); then
    "$1" --help | awk '/^$/ { listed = 0 } listed { print $1 } /^Commands:/ { listed = 1 }'
    echo --help --version
  else
    "$1" "$2" --help | awk -F '  +' '/^  -/ { print $2 }' | grep -oE -- '(^| )--?[a-z][a-z0-9-]*'
  fi 2>/dev/null
}

# Prints an option's values. For --to=FORMAT, the help has them under "Formats:".
_instr_values() {
  "$1" "$2" --help 2>/dev/null | awk -v option="$3" '
    /^$/ { listed = 0 }
    listed { print $1 }
    index($1, option "=") == 1 { heading = substr($1, length(option) + 2) "S:" }
    heading && toupper($0) == heading { listed = 1 }'
}

_instr() {
  local program=${1/#\~/${HOME-}} word=$2 option=$3 choices=
  # Bash splits --option=value into three words.
  [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word != = ]] || word=
  if ((COMP_CWORD == 1)); then
    choices=$(_instr_words "$program")
  elif [[ $word == -* ]]; then
    choices=$(_instr_words "$program" "${COMP_WORDS[1]}")
  elif [[ $option == --allocator ]]; then
    choices='auto mimalloc system'
  elif [[ $option =~ ^--[a-z-]+$ ]]; then
    choices=$(_instr_values "$program" "${COMP_WORDS[1]}" "$option")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _instr instr
