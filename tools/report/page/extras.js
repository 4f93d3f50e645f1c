// Shows dead writes, repeats and traces, from the data that report/extras.c writes.

const WASTE_WORDS = {
  dead_writes: {earlier: "Dead write", later: "Killed by", fields: "Stores to", fate: "were overwritten before they were read"},
  silent_stores: {earlier: "Earlier store", later: "Silent store", fields: "Stores to", fate: "were there already"},
  redundant_loads: {earlier: "Earlier load", later: "Redundant load", fields: "Loads from", fate: "were the same as at their last load"},
};

function accessText(access) {
  return (access.field ?? `column ${access.column ?? 0}`) + (access.occurrence ? ` (#${access.occurrence})` : "");
}

function fileOf(frame) {
  return model.files.find(item => item.path === frame.file);
}

function frameLink(frame) {
  if (!frame) return "unknown";
  const file = fileOf(frame);
  return [file ? fileLink(file, frame.line) : `${frame.file.split("/").pop()}:${frame.line}`,
          " ", html("span", {class: "dim"}, frame.function), frame.field ? ` ${accessText(frame)}` : ""];
}

function callPath(frames, first = frameLink(frames[0])) {
  return html("details", {}, html("summary", {}, first),
              frames.slice(1).map(frame => html("div", {}, "from ", frameLink(frame))));
}

function wasteColumns(found) {
  return [countColumn("Bytes", item => item.bytes),
          shareColumn(`Of all ${found.verb}`, item => ratio(item.bytes, found.total))];
}

function wastePairTable(found, pairs) {
  const pathColumn = (title, cell) => ({title, cell, class: "wide narrow"});
  return table([
    pathColumn(WASTE_WORDS[found.kind].earlier, pair => callPath(pair.dead)),
    pathColumn(WASTE_WORDS[found.kind].later, pair => callPath(pair.killing)),
    pathColumn("Object", pair => pair.allocation
      ? callPath(pair.allocation, ["heap, ", frameLink(pair.allocated_by)]) : pair.object),
    ...wasteColumns(found),
  ], pairs, 5);
}

function wasteLineTable(found) {
  const fieldsOf = line => line.accesses.map(accessText).join("; ");
  return table([
    wideColumn("Line", line => [frameLink(line), !!fileOf(line) && excerpt({file: fileOf(line), line: line.line})]),
    {title: WASTE_WORDS[found.kind].fields, class: "wide narrow",
     cell: line => html("span", {title: fieldsOf(line)}, fieldsOf(line))},
    countColumn("Pairs", line => line.pair_count),
    ...wasteColumns(found),
  ], found.lines);
}

function wasteSection(found) {
  const whole = section(found.title,
    note(`${exact(found.wasted)} of ${exact(found.total)} bytes ${found.verb}, or `,
         `${percent(ratio(found.wasted, found.total))}, ${WASTE_WORDS[found.kind].fate}.`,
         found.pairs.length < found.pair_count && ` The second table has the largest of ${exact(found.pair_count)} pairs.`),
    found.lines.length > 0 && wasteLineTable(found),
    found.pairs.length > 0 && wastePairTable(found, found.pairs));
  whole.style.gridColumn = "1 / -1";
  return whole;
}

function functionWasteSection(found, item) {
  const isHere = frame => frame && item.lines.some(({file, line}) => line === frame.line && file.path === frame.file);
  const pairs = found.pairs.filter(pair => isHere(pair.dead[0]) || isHere(pair.killing[0]));
  return listSection(found.title, pairs, () => wastePairTable(found, pairs));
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
