// Finds functions, files, places such as `main.c:12`, and source text.

const MOST_SOURCE_HITS = 2000;

function searchSource(query) {
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const hits = [];
  for (const file of model.sources.filter(item => pattern.test(item.text ?? ""))) {
    const lines = textLines(file);
    for (let i = 0; i < lines.length && hits.length < MOST_SOURCE_HITS; i++) {
      if (pattern.test(lines[i])) hits.push({file, line: i + 1, count: file.lines.get(i + 1)?.count ?? null});
    }
  }
  return ranked(hits, hit => hit.count ?? -1);
}

function placeTable(places) {
  return table([wideColumn("Line", place => [fileLink(place.file, place.line), excerpt(place)]),
                {title: "Executions", class: "number",
                 cell: place => place.count !== null && brief(place.count)}], places, 25);
}

function searchPage(query) {
  const holds = (text, part) => text.toLowerCase().includes(part.toLowerCase());
  const [, path, number] = query.match(/^(.+?):(\d+)(:\d+)?$/) ?? [];
  const places = model.sources.filter(file => path && holds(file.path, path)).map(file =>
    ({file, line: Number(number), count: file.lines.get(Number(number))?.count ?? null}));
  const functions = model.instrumented.filter(item =>
    [item.name, item.short, item.symbol ?? ""].some(name => holds(name, query)));
  const files = model.sources.filter(file => holds(file.path, query));
  const hits = searchSource(query);
  const sections = [
    listSection("Places", places, () => placeTable(places)),
    listSection("Functions", functions, () => functionTable(functions, 15)),
    listSection("Files", files, () => fileTable(files, 10)),
    listSection(hits.length < MOST_SOURCE_HITS ? "Source" : `Source: the first ${exact(hits.length)} lines`,
                hits, () => placeTable(hits)),
  ];
  return html("div", {class: "stack"}, sections.some(Boolean) ? sections : note(`Nothing matches “${query}”.`));
}
