// Added to a report by browse.py. It takes each of `steps` as a user would, and logs what the page
// then shows.

const log = [];
addEventListener("error", event => log.push(`ERROR ${event.message}`));

function describePage() {
  const main = document.querySelector("main");
  const lines = [`title ${document.title}`, `background ${getComputedStyle(document.body).backgroundColor}`];
  const parts = "h1, h2, p, tr, .tile, .row, svg > a > title, svg > path > title";
  for (const node of main.querySelectorAll(parts)) {
    const cells = node.matches("tr, .row") ? [...node.children] : [node];
    const text = cells.map(cell => cell.textContent.trim()).join(" | ");
    lines.push(node.matches(".chosen") ? `chosen ${text}` : text);
  }
  return [...lines, `foreign elements ${main.querySelectorAll("script, img").length}`];
}

function take(step) {
  const [, verb, text] = step.match(/^(\w+) (.*)/);
  if (verb === "open") {
    location.hash = text;
  } else if (verb === "type") {
    const search = document.getElementById("search");
    search.value = text;
    search.dispatchEvent(new Event("input"));
  } else {
    [...document.querySelectorAll("a, button")].find(node => node.textContent === text).click();
  }
}

async function browse(steps) {
  for (const step of steps) {
    take(step);
    await new Promise(resolve => setTimeout(resolve, 50));
    log.push(`== ${step}`, ...describePage());
  }
  document.documentElement.textContent = log.join("\n");
}
