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
else
  compset -P '--*='
  _files
fi
