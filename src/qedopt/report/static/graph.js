// Draws a control-flow graph in layers. An edge that skips layers has a lane of its own, and so passes no block.

const BLOCK_HEIGHT = 34;
const LAYER_HEIGHT = 66;
const GAP = 12;
const LETTER_WIDTH = 7.3;
const LONGEST_NAME = 22;
const SWEEPS = 6;
// A graph up to this wide is scaled to fit; a wider one scrolls.
const WIDEST_FITTED = 800;

// The edges, each from the upper block to the lower, and each block's layer.
function layering(blocks) {
  const [edges, finished, state] = [[], [], blocks.map(() => "new")];
  blocks.forEach((_, root) => {
    const path = [];
    const enter = (index) => {
      state[index] = "open";
      path.push({ index, pending: [...new Set(blocks[index].successors)].reverse() });
    };
    if (state[root] === "new") enter(root);
    while (path.length) {
      const { index, pending } = path.at(-1);
      const next = pending.pop();
      if (next === undefined) {
        state[index] = "done";
        finished.push(path.pop().index);
      } else if (state[next] === "open") {
        edges.push({ upper: next, lower: index, isBack: true });
      } else {
        edges.push({ upper: index, lower: next, isBack: false });
        if (state[next] === "new") enter(next);
      }
    }
  });
  const [depths, below] = [blocks.map(() => 0), blocks.map(() => [])];
  for (const edge of edges) if (!edge.isBack) below[edge.upper].push(edge.lower);
  for (const index of finished.reverse()) {
    for (const lower of below[index]) depths[lower] = Math.max(depths[lower], depths[index] + 1);
  }
  return { edges, depths };
}

// Moves the nodes of a layer as near to their neighbours as they can get without overlapping.
function settle(layer, side, mayReorder) {
  for (const node of layer) {
    const others = node[side];
    node.wish = others.length ? others.reduce((sum, other) => sum + other.x, 0) / others.length : node.x;
  }
  if (mayReorder) layer.sort((a, b) => a.wish - b.wish);
  const clusters = [];
  let edge = 0;
  for (const node of layer) {
    node.offset = edge + node.width / 2;
    edge += node.width + GAP;
    const cluster = { count: 1, sum: node.wish - node.offset };
    while (clusters.length && clusters.at(-1).sum / clusters.at(-1).count > cluster.sum / cluster.count) {
      const { count, sum } = clusters.pop();
      cluster.count += count;
      cluster.sum += sum;
    }
    clusters.push(cluster);
  }
  let index = 0;
  for (const { count, sum } of clusters) {
    for (const node of layer.slice(index, (index += count))) node.x = node.offset + sum / count;
  }
}

function layOut(blocks) {
  const { edges, depths } = layering(blocks);
  const layers = [];
  const addNode = (depth, width) => {
    const node = { depth, width, x: 0, y: 10 + depth * LAYER_HEIGHT, above: [], below: [] };
    (layers[depth] ??= []).push(node);
    return node;
  };
  const widthOf = (block) => Math.max(64, Math.min(block.name.length, LONGEST_NAME) * LETTER_WIDTH + 16);
  const nodes = blocks.map((block, index) => addNode(depths[index], widthOf(block)));
  const [links, lanes] = [[], new Map()];
  for (const { upper, lower, isBack } of edges.filter((edge) => edge.upper !== edge.lower)) {
    // Edges to one block share a lane, which keeps a big switch in a loop small.
    let [from, goal] = isBack ? [nodes[lower], nodes[upper]] : [nodes[upper], nodes[lower]];
    for (let isNew = true; isNew; ) {
      const depth = from.depth + (isBack ? -1 : 1);
      const key = `${isBack ? upper : lower} ${depth}`;
      isNew = depth !== goal.depth && !lanes.has(key);
      if (isNew) lanes.set(key, addNode(depth, 0));
      const to = depth === goal.depth ? goal : lanes.get(key);
      from[isBack ? "above" : "below"].push(to);
      to[isBack ? "below" : "above"].push(from);
      links.push({ from, to, isBack });
      from = to;
    }
  }
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const layer of layers) settle(layer, "above", sweep < SWEEPS - 2);
    for (const layer of [...layers].reverse()) settle(layer, "below", sweep < SWEEPS - 2);
  }
  const left = layers.reduce((least, [node]) => Math.min(least, node.x - node.width / 2), Infinity) - 4;
  let width = 0;
  for (const node of layers.flat()) width = Math.max(width, (node.x -= left) + node.width / 2 + 24);
  return { nodes, links, width: Math.ceil(width), height: (layers.length - 1) * LAYER_HEIGHT + BLOCK_HEIGHT + 20 };
}

function arrow(x, y, [dx, dy]) {
  const d = `M${x},${y}l${-7 * dx + 4 * dy},${-7 * dy + 4 * dx}l${-8 * dy},${-8 * dx}z`;
  return svg("path", { class: "arrow", d });
}

function drawLink({ from, to, isBack }) {
  // A way back starts and ends off centre, clear of the way forward.
  const [x1, x2] = [from, to].map((node) => Math.round(node.x + (isBack ? node.width / 4 : 0)));
  const [y1, y2] = isBack ? [from.y, to.y + BLOCK_HEIGHT] : [from.y + BLOCK_HEIGHT, to.y];
  const direction = isBack ? -1 : 1;
  const [bend, middle] = [y2 - (to.width ? 7 * direction : 0), (y1 + y2) / 2];
  const end = to.width ? y2 : y2 + direction * BLOCK_HEIGHT;
  const d = `M${x1},${y1}C${x1},${middle} ${x2},${middle - 5 * direction} ${x2},${bend}V${end}`;
  return [svg("path", { class: isBack ? "edge back" : "edge", d }), to.width && arrow(x2, y2, [0, direction])];
}

function drawSelfLoop(node) {
  const x = node.x + node.width / 2;
  return [svg("path", { class: "edge back", d: `M${x},${node.y + 27}c26,4 26,-20 5,-18` }), arrow(x, node.y + 9, [-1, 0])];
}

// `states` says of each block whether it is removed, added or edited. A click on one calls `choose(index)`.
function drawGraph(blocks, states, choose) {
  const { nodes, links, width, height } = layOut(blocks);
  const boxes = blocks.map((block, index) => {
    const { x, y, width } = nodes[index];
    const name = block.name.length > LONGEST_NAME ? block.name.slice(0, LONGEST_NAME - 1) + "\u2026" : block.name;
    const targets = block.successors.map((successor) => blocks[successor].name).join(", ");
    return svg("g", { class: `block ${states[index] ?? ""}`, click: () => choose(index) },
      svg("title", {}, block.name, states[index] && ` (${states[index]})`, targets && ` \u2192 ${targets}`),
      svg("rect", { x: x - width / 2, y, width, height: BLOCK_HEIGHT, rx: 5 }),
      svg("text", { x, y: y + 15 }, name),
      svg("text", { x, y: y + 28, class: "note" }, `${block.size} instr`),
      block.successors.includes(index) && drawSelfLoop(nodes[index]));
  });
  const frame = { width, height, viewBox: `0 0 ${width} ${height}`, class: width <= WIDEST_FITTED ? "fitted" : "" };
  return svg("svg", { ...frame, role: "img", "aria-label": "Control-flow graph" }, links.map(drawLink), boxes);
}
