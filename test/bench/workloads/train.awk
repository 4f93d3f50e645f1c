# Traffic by month and by status from the log lines, and word counts from the prose.
$4 ~ /^"(GET|POST|PUT)/ {
  month = substr($3, 2, 7)
  bytes[month] += $7
  hits[month, $6]++
  if ($7 > 20000) printf "%-16s %8.1f KiB %s\n", $1, $7 / 1024, $5
  next
}
{
  line = tolower($0)
  gsub(/[.,?!"]/, "", line)
  count = split(line, words, " ")
  for (i = 1; i <= count; i++) seen[words[i]]++
  if (count > longest) { longest = count; print NR, $1, $NF }
}
END {
  for (month in bytes) print month, bytes[month], hits[month, 200] / (hits[month, 404] + 1)
  for (word in seen) if (seen[word] > 50 && length(word) > 3) print word, seen[word]
}
