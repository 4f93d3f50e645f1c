// Shows what instr and LLVM decided, from the data that report/decisions.c writes.

function readDecisions() {
  model.decisions = model.decisions?.map(([owner, file, line, count, by, isMissed, text]) =>
    ({owner: model.functions[owner], file: model.files[file], line, count, by, isMissed: !!isMissed, text}));
  for (const item of model.decisions ?? []) {
    if (item.file.lines.has(item.line)) (item.file.lines.get(item.line).decisions ??= []).push(item);
  }
}

function decisionText(item) {
  return html("span", {class: item.isMissed ? "warn" : "done"}, item.text);
}

// Gives a mark for the margin, and the words that follow a line's source text.
function lineDecisions(file, number) {
  const items = file.lines.get(number)?.decisions;
  if (!items) return [html("span", {class: "mark"}), false];
  const kind = items[0].isMissed ? "warn" : "done";
  const parts = [html("span", {class: `mark ${kind}`}, items[0].isMissed ? "○" : "●"),
                 html("span", {class: `decisions ${kind}`}, items[0].text,
                      items.length > 1 && `, and ${items.length - 1} more`)];
  for (const part of parts) part.title = items.map(item => visible(item.text)).join("\n");
  return parts;
}

function decisionTable(items, withOwner, first) {
  return table([
    {title: "Where", class: withOwner && "wide narrow", cell: item => siteLink(item, withOwner)[0]},
    {title: "Decision and evidence", class: "prose", cell: decisionText},
    countColumn("Times", item => item.count),
  ], items, first);
}

// The C++ library's small functions would crowd out the user's, so theirs are only on their own pages.
function decisionSections() {
  const part = (title, isIn) => {
    const items = model.decisions.filter(item => !item.file.isLibrary && isIn(item));
    return listSection(title, items, () => decisionTable(items, true, 6));
  };
  return !!model.decisions && [
    part("What instr did", item => item.by === "instr"),
    part("What LLVM did", item => item.by !== "instr" && !item.isMissed),
    part("Hot calls that were not inlined", item => item.isMissed && item.by !== "vectorising"),
    part("Hot loops that were not vectorised", item => item.isMissed && item.by === "vectorising"),
  ];
}

function functionDecisionSection(owner) {
  const items = model.decisions?.filter(item => item.owner === owner) ?? [];
  return listSection("Decisions", items, () => decisionTable(items, false, 6));
}
