#compdef instr
# Zsh completion for instr. Commands and options are read from its help, so they cannot drift.

local -a choices
if ((CURRENT == 2)); then
  choices=(${(f)"$($words[1] --help 2>/dev/null |
    sed -nE '/^Commands:/,/^$/s/^  ([^ ]+) +/\1:/p')"})
  _describe command choices
elif [[ $PREFIX == -* && $PREFIX != *=* ]]; then
  choices=(${(f)"$($words[1] $words[2] --help 2>/dev/null |
    sed -nE 's/^  (-[a-z], )?(--[a-z0-9-]+)([ =][^ ]+)?(  +|$)/\2:/p')"})
  _describe option choices
elif [[ $PREFIX == --allocator=* || $words[CURRENT-1] == --allocator ]]; then
  compset -P '--*='
  choices=(auto mimalloc system)
  _describe allocator choices
elif [[ $PREFIX == --to=* || $words[CURRENT-1] == --to ]]; then
  compset -P '--*='
  choices=(${(f)"$($words[1] $words[2] --help 2>/dev/null |
    sed -nE '/^Formats:/,/^$/s/^  ([^ ]+) +/\1:/p')"})
  _describe format choices
else
  compset -P '--*='
  _files
fi
