# Turns the log lines into CSV, with totals for each user, and fills the prose into paragraphs.
function larger(a, b) { return a > b ? a : b }
BEGIN { OFS = "," }
/^[0-9]+\.[0-9.]+ / {
  user = substr($2, 1, index($2, "@") - 1)
  depth = split($5, parts, "/")
  sub(/\.html"$/, "", parts[depth])
  total[user] += $NF
  peak[user] = larger(peak[user], $NF + 0)
  if ($6 != 200) print $1, toupper(user), parts[depth], $6, $NF / depth
  next
}
{
  for (i = 1; i <= NF; i++) {
    if (length(text) + length($i) > 70) { print text; text = "" }
    text = text " " $i
  }
  if (match($0, /[0-9]+/)) years = years + substr($0, RSTART, RLENGTH)
}
END {
  for (user in total) print user, sprintf("%d of %.3e", peak[user], total[user])
  print years
}
