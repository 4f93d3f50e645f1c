// Shows dead writes and traces, from the data that report/extras.c writes.

function accessText(access) {
  return (access.field ?? `column ${access.column ?? 0}`) + (access.occurrence ? ` (#${access.occurrence})` : "");
}

function frameLink(frame) {
  if (!frame) return "unknown";
  const file = model.files.find(item => item.path === frame.file);
  return [file ? fileLink(file, frame.line) : `${frame.file.split("/").pop()}:${frame.line}`,
          " ", html("span", {class: "dim"}, frame.function), frame.field ? ` ${accessText(frame)}` : ""];
}

function callPath(frames, first = frameLink(frames[0])) {
  return html("details", {}, html("summary", {}, first),
              frames.slice(1).map(frame => html("div", {}, "from ", frameLink(frame))));
}

function deadPairTable(pairs) {
  const pathColumn = (title, cell) => ({title, cell, class: "wide narrow"});
  return table([
    pathColumn("Dead write", pair => callPath(pair.dead)),
    pathColumn("Killed by", pair => callPath(pair.killing)),
    pathColumn("Object", pair => pair.allocation
      ? callPath(pair.allocation, ["heap, ", frameLink(pair.allocated_by)]) : pair.object),
    countColumn("Bytes", pair => pair.bytes),
    shareColumn("Of all written", pair => ratio(pair.bytes, model.deadWrites.bytes_written)),
  ], pairs);
}

function deadLineTable(lines) {
  return table([
    wideColumn("Line", frameLink),
    wideColumn("Stores to", line => line.accesses.map(accessText).join("; ")),
    countColumn("Pairs", line => line.pair_count),
    countColumn("Bytes", line => line.bytes),
    shareColumn("Of all written", line => ratio(line.bytes, model.deadWrites.bytes_written)),
  ], lines);
}

function deadWritesSection() {
  const found = model.deadWrites;
  if (!found) return false;
  const whole = section("Dead writes",
    note(`${exact(found.dead_bytes)} of ${exact(found.bytes_written)} bytes written, or `,
         `${percent(ratio(found.dead_bytes, found.bytes_written))}, were overwritten before they were read.`,
         found.pairs.length < found.pair_count && ` The second table has the largest of ${exact(found.pair_count)} pairs.`),
    found.lines.length > 0 && deadLineTable(found.lines),
    found.pairs.length > 0 && deadPairTable(found.pairs));
  whole.style.gridColumn = "1 / -1";
  return whole;
}

function functionDeadWritesSection(item) {
  const isHere = frame => frame && item.lines.some(({file, line}) => line === frame.line && file.path === frame.file);
  const pairs = (model.deadWrites?.pairs ?? []).filter(pair => isHere(pair.dead[0]) || isHere(pair.killing[0]));
  return listSection("Dead writes", pairs, () => deadPairTable(pairs));
}

function tracePage() {
  const kinds = ["calls", "reads", "writes"].filter(kind => model.trace.some(line => line[kind]));
  const functions = new Map();
  for (const line of model.trace) {
    const key = JSON.stringify([line.function, line.file]);
    const total = functions.get(key);
    if (total) kinds.forEach(kind => total[kind] += line[kind]);
    else functions.set(key, {...line});
  }
  const costTable = (title, items) => table(
    [wideColumn(title, frameLink),
     ...kinds.map(kind => countColumn(kind[0].toUpperCase() + kind.slice(1), item => item[kind]))],
    ranked(items, item => sum(kinds, kind => item[kind])), 25);
  return [
    html("h1", {}, "Trace"),
    note("A traced build keeps no other counts, so this page only sums its events."),
    html("div", {class: "tiles"}, kinds.map(kind =>
      html("div", {class: "tile"}, html("b", {}, brief(sum(model.trace, line => line[kind]))), kind))),
    html("div", {class: "grid"}, section("Functions", costTable("Function", [...functions.values()])),
         section("Lines", costTable("Line", model.trace))),
  ];
}
