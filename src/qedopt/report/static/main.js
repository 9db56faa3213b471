// The list of functions, and which view is shown: `#12` is a function, and `#12/3` one change to it.

const run = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const FUNCTIONS_AT_ONCE = 200;
const FILTERS = {
  all: () => true,
  changed: (entry) => entry.isChanged && entry.sizes[1] > 0,
  deleted: (entry) => entry.sizes[1] === 0,
  doubtful: (entry) => entry.verdict && entry.verdict !== "proved",
};
const ORDERS = {
  module: (a, b) => a.index - b.index,
  name: (a, b) => (a.name < b.name ? -1 : 1),
  size: (a, b) => b.sizes[0] - a.sizes[0],
  saved: (a, b) => b.sizes[0] - b.sizes[1] - (a.sizes[0] - a.sizes[1]),
};
let listed = [];
let current;

function matcher(query) {
  if (query.startsWith("rule:")) return (entry) => entry.rules.some((rule) => run.rules[rule].name === query.slice(5));
  const has = ({ name }) => name.toLowerCase().includes(query.toLowerCase());
  const isWanted = run.rules.map(has);
  return (entry) => has(entry) || entry.rules.some((rule) => isWanted[rule]);
}

function listFunctions() {
  listed = run.functions.filter(FILTERS[byId("filter").value]).filter(matcher(byId("search").value.trim()));
  listed.sort(ORDERS[byId("order").value]);
  const draw = (entry) => {
    const sizes = entry.isChanged ? `${entry.sizes[0]}\u2192${entry.sizes[1]}` : `${entry.sizes[0]}`;
    return (entry.link = html("a", { href: `#${entry.index}`, title: entry.name, "aria-current": entry === current },
      html("span", { class: "name" }, entry.name), badge(entry.verdict),
      html("span", { class: "quiet" }, FILTERS.deleted(entry) ? "deleted" : sizes)));
  };
  byId("functions").replaceChildren(...gradually(listed, draw, FUNCTIONS_AT_ONCE));
  byId("functions").scrollTop = 0;
  byId("count").textContent = `${numeral(listed.length)} of ${counted(run.functions.length, "function")}`;
}

function search(query) {
  byId("search").value = query;
  listFunctions();
}

async function show() {
  const { hash } = location;
  const [, index, change] = /^#(\d+)(?:\/(\d+))?$/.exec(hash) ?? [];
  current?.link?.setAttribute("aria-current", false);
  current = run.functions[index];
  current?.link?.setAttribute("aria-current", true);
  current?.link?.scrollIntoView({ block: "nearest" });
  const content = current ? await functionView(current, change && Number(change)) : overview();
  // Another view may have been asked for meanwhile.
  if (hash !== location.hash) return;
  byId("main").replaceChildren();
  fill(byId("main"), { "data-view": hash }, content).scrollTop = 0;
  document.title = `${current?.name ?? run.input} - qedopt report`;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  let next;
  if (event.target === byId("search")) {
    if (event.key === "Enter") next = listed[0];
  } else if (event.key === "/") {
    event.preventDefault();
    byId("search").select();
  } else if (event.key === "j" || event.key === "k") {
    next = listed[listed.indexOf(current) + (event.key === "j" ? 1 : -1)];
  }
  if (next) {
    byId("search").blur();
    current?.link?.setAttribute("aria-current", false);
    current = next;
    location.hash = next.index;
  }
}

run.functions.forEach((entry, index) => (entry.index = index));
for (const id of ["search", "filter", "order"]) byId(id).addEventListener("input", listFunctions);
addEventListener("hashchange", show);
addEventListener("keydown", onKey);
listFunctions();
show();
