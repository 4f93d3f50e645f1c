# A summary of each record: its keys, the sum of its numbers, and its longest strings.
{keys: keys,
 sum: ([.. | numbers] | add),
 longest: ([.. | strings] | sort_by(-length) | .[:2]),
 flat: with_entries(select(.value | type != "object" and type != "array"))}
