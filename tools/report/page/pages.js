// The pages, and the addresses that lead to them.

// Each gives a section of the overview, or false if it has nothing to show.
const overviewSections = [
  () => timeSections(),
  () => model.waste.map(wasteSection),
  () => section("Hottest functions", functionTable(model.instrumented.filter(item => item.self), undefined, "Time")),
  () => loopTable(model.sites),
  () => decisionSections(),
  () => predictionSection(model.sites, true),
  () => leaderSection("Indirect calls", "Top target", model.sites, ["icall"]),
  () => leaderSection("Hot values", "Top value", model.sites, ["value"]),
  () => heapSection(),
  () => unreachedSection(),
];

// The same for the sections in the side bar of a function's page.
const functionSections = [
  item => functionTimeSections(item),
  item => functionDecisionSection(item),
  // Open64's feedback, which has no blocks, does not name the callee of a direct call.
  item => item.graphs > 0 && section("Callers", callTable(item.callers, "caller"),
                  item.outside > 0 && note(`${counted(item.outside, "call")} from uninstrumented code.`),
                  !item.outside && !item.callers.length && note("None in training.")),
  item => !item.graphs && listSection("Indirect callers", item.callers, () => callTable(item.callers, "caller")),
  item => listSection("Callees", item.calls, () => callTable(item.calls, "callee")),
  item => model.waste.map(found => functionWasteSection(found, item)),
  item => functionHeapSection(item),
  item => loopSection(item.sites),
  item => predictionSection(item.sites, false),
  item => outcomeSection("Call targets", item.sites, ["icall"]),
  item => outcomeSection("Switches and computed gotos", item.sites, ["switch", "goto"]),
  item => outcomeSection("Hot values", item.sites, ["value", "sample", "stride", "product"]),
  item => branchSection(item.sites),
];

function unreachedSection() {
  const cold = ranked(model.instrumented.filter(item => item.count === 0 && !item.self), item => item.lines.length);
  return listSection("Largest functions that never ran", cold, () => table([
    wideColumn("Function", functionLink), countColumn("Lines", item => item.lines.length)], cold));
}

function coverageTiles(coverage) {
  const nouns = {functions: "functions", lines: "lines", branches: "branch outcomes"};
  return Object.entries(coverage).filter(([, [, all]]) => all).map(([key, [reached, all]]) =>
    html("div", {class: "tile"}, html("b", {}, percent(reached / all)),
         `${exact(reached)} of ${exact(all)} ${nouns[key]} reached`, bar(reached / all)));
}

function sourceWarnings() {
  const states = {missing: "missing", changed: "changed since compilation", newer: "modified after training"};
  const parts = Object.entries(states).flatMap(([state, text]) => {
    const count = model.sources.filter(file => file.state === state).length;
    return count ? `${count} ${text}` : [];
  });
  return parts.length > 0 && html("p", {class: "notice"}, `Source files: ${parts.join(", ")}. `,
                                  html("a", {href: address({view: "files"})}, "See which."));
}

function overviewPage() {
  const others = model.inputs.length - 1;
  model.coverage ??= coverageOf(model.instrumented, model.sources);
  return [
    html("h1", {}, model.inputs[0], others > 0 && ` and ${counted(others, "other file")}`),
    note("Costs are shares of the estimated instructions, counted before optimisation. They are not times."),
    sourceWarnings(),
    html("div", {class: "tiles"},
         html("div", {class: "tile"}, html("b", {}, brief(model.total)), "estimated instructions"),
         timeTile(), coverageTiles(model.coverage)),
    html("div", {class: "grid"}, overviewSections.map(build => build())),
  ];
}

function fileTable(files, first) {
  const reached = kind => file => ratio(...(file.coverage ??= coverageOf(file.functions, [file]))[kind]);
  const pathOf = file => [
    fileLink(file), !["current", "omitted"].includes(file.state) && html("b", {class: "warn"}, " ", file.state),
    html("span", {class: "dim"}, " ", file.path.slice(0, -file.name.length))];
  return table([wideColumn("File", pathOf), shareColumn("Self", file => ratio(file.self, model.total)),
                shareColumn("Lines reached", reached("lines")),
                countColumn("Functions", file => file.functions.length)], files, first);
}

function filePage(file, line) {
  const owners = file.functions.filter(item => item.line <= line && line <= item.last);
  return [
    html("h1", {}, file.name), note(file.path),
    html("div", {class: "split"}, sourceView(file, null, line), html("div", {class: "stack"},
      listSection(`At line ${line}`, owners, () => functionTable(owners)),
      section("Functions", functionTable(file.functions, 25)))),
  ];
}

function functionPage(item, wanted) {
  const isGraph = wanted.get("view") === "graph";
  const tab = (text, isCurrent, place) =>
    html("a", {href: address({function: item.id, ...place}), "aria-current": isCurrent && "page"}, text);
  const hottest = ranked(item.lines.filter(line => line.line), line => line.cost)[0];
  return [
    html("h1", {}, item.short),
    item.short !== item.name && html("p", {class: "dim signature", title: item.name}, item.name),
    note(item.line > 0 && [fileLink(item.file, item.line), " · "], counted(item.count, "call"),
         !!model.time && ` · ${percent(item.time)} of the time`,
         ` · ${percent(ratio(item.self, model.total))} self`,
         ` · ${inclusiveText(item)} inclusive`),
    html("nav", {}, tab("Source", !isGraph, {}), tab("Control flow", isGraph, {view: "graph"}),
         hottest?.cost > 0 && lineLink(item, hottest, "Hottest line")),
    isGraph ? graphView(item, Math.max(parseInt(wanted.get("blocks")) || 0, 0)) :
      html("div", {class: "split"}, sourceView(item.file, item, Number(wanted.get("line")) || 0),
           html("div", {class: "stack"}, functionSections.map(build => build(item)))),
  ];
}

// Returns the page for an address. A hand-written one may name a function, or give only the end of
// a path.
function pageFor(wanted) {
  const absent = what => html("p", {class: "notice"}, `This report has no ${what} “${wanted.get(what)}”.`);
  if (wanted.get("search")) return searchPage(wanted.get("search"));
  if (wanted.has("function")) {
    const key = wanted.get("function");
    const item = model.instrumented.find(({id, name, short, symbol}) => [String(id), name, short, symbol].includes(key));
    return item ? functionPage(item, wanted) : absent("function");
  }
  if (wanted.has("file")) {
    const path = wanted.get("file");
    const file = model.files.find(item => item.path === path) ??
      model.sources.find(item => item.path.endsWith(`/${path}`));
    return file ? filePage(file, Number(wanted.get("line")) || 0) : absent("file");
  }
  if (wanted.get("view") === "functions") return section("Functions", functionTable(model.instrumented, 100));
  if (wanted.get("view") === "files") return section("Files", fileTable(model.sources, 100));
  return model.trace ? tracePage() : overviewPage();
}

function showPage() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const page = replaceContent(document.getElementById("page"), pageFor(wanted));
  const search = document.getElementById("search");
  if (search.value.trim() !== wanted.get("search")) search.value = wanted.get("search") ?? "";
  document.title = `${page.querySelector("h1, h2")?.textContent ?? "Search"} · instr report`;
  scrollTo(0, 0);
}

function setUpSearch() {
  const search = document.getElementById("search");
  search.addEventListener("input", () => {
    // One search is one step in the history, however many keys it took.
    const change = location.hash.startsWith("#search=") ? "replaceState" : "pushState";
    history[change](null, "", address({search: search.value.trim()}));
    showPage();
  });
  search.addEventListener("keydown", event => {
    if (event.key === "Enter" && search.value.trim()) document.querySelector("main td a")?.click();
  });
  addEventListener("keydown", event => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.select();
    search.focus();
  });
}

function setUpTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const button = document.getElementById("theme");
  function apply(isDark) {
    document.documentElement.classList.toggle("dark", isDark);
    button.textContent = isDark ? "Light" : "Dark";
  }
  apply(system.matches);
  system.addEventListener("change", () => apply(system.matches));
  button.addEventListener("click", () => apply(!document.documentElement.classList.contains("dark")));
}

function start() {
  setUpTheme();
  loadModel();
  setUpSearch();
  addEventListener("hashchange", showPage);
  showPage();
}
