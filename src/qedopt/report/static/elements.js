// Builds the page's elements. Text only ever enters as text nodes, so nothing from the IR can become markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const numeral = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;

// The elements for the first few items, and a button in the place of the rest.
function gradually(items, draw, few, start = 0) {
  const nodes = items.slice(start, start + few).flatMap(draw);
  const left = items.length - start - few;
  if (left > 0) {
    const click = (event) => event.target.replaceWith(...gradually(items, draw, few, start + few));
    nodes.push(html("button", { class: "more rest", click }, `Show more (${numeral(left)} left)`));
  }
  return nodes;
}
