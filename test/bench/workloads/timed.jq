# Counts each record's values by type, and prints its members as shortened text.
([.. | type] | group_by(.) | map({(.[0]): length}) | add),
(to_entries | map("\(.key)=\(.value | tojson | .[:40])") | join(";")),
(reduce (.[] | arrays | .[] | numbers) as $n ({low: 0, high: 0};
  if $n < .low then .low = $n elif $n > .high then .high = $n else . end))
