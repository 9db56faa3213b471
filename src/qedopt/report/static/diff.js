// Compares two listings of a function. Lines pair by which instruction they are, so renumbering is no change.

const TOKEN = /;.*|[%@]?"[^"]*":?|[%@!#]?[-\w.$]+(?:\+\d+)?:?|\s+|./g;
const DEFINED = /^ {2}(%(?:"[^"]*"|[-\w.$]+)) = /;
const LABEL = /^("[^"]*"|[-\w.$]+):/;
const TYPE = /^(i\d+|ptr|void|half|bfloat|float|double|fp128|x86_fp80|ppc_fp128|label|token|metadata)$/;
const CONSTANT = /^(-?\d.*|true|false|null|undef|poison|zeroinitializer)$/;
const SEPARATOR = /^[\s,]+$/;
const CONTEXT_ROWS = 4;
const ROWS_AT_ONCE = 600;

function runningSums(steps) {
  let total = 0;
  return steps.map((step) => (total += step));
}

// Undoes what listings.py did to make a listing small.
function expandListing([lineSteps, identitySteps, shapes, unnamedArguments], lines) {
  const all = runningSums(identitySteps);
  const numbers = new Map(all.filter((one) => one % 2).map((one, index) => [`${one}`, unnamedArguments + index]));
  const text = runningSums(lineSteps).map((line) => lines[line]).join("\n")
    .replace(/"[^"]*"|(?<=%|^)\d+/gm, (token) => numbers.get(token) ?? token);
  let end = 0;
  const identities = shapes.map(([size]) => all.slice(end, (end += size + 1)).map((one) => one >> 1));
  return [text, identities, shapes.map(([, ...jumps], index) => jumps.map((jump) => index + jump))];
}

// A unit is a label, an instruction with the lines that continue it, a debug record, or a line around the body.
function parseListing([text, identities, successors]) {
  const units = [];
  const blocks = identities.map((members, index) => ({
    identity: members[0], name: "entry", size: members.length - 1, successors: successors[index],
  }));
  let block = -1;
  let member = 0;
  for (const line of text.split("\n")) {
    const label = LABEL.exec(line);
    if (label) {
      blocks[++block].name = label[1];
      member = 0;
      units.push({ text: label[0], identity: blocks[block].identity, name: "%" + label[1], block, isLabel: true });
    } else if (line.startsWith("    #dbg_")) {
      units.push({ text: line, block: Math.max(block, 0) });
    } else if (/^ {2}[ \]]/.test(line)) {
      units.at(-1).text += "\n" + line;
    } else if (line.startsWith("  ")) {
      block = Math.max(block, 0);
      units.push({ text: line, identity: identities[block][++member], name: DEFINED.exec(line)?.[1], block });
    } else if (line) {
      units.push({ text: line, identity: line[0] });
    }
  }
  return { units, blocks, identityOf: new Map(units.filter((u) => u.name).map((u) => [u.name, u.identity])) };
}

const tokensOf = (unit) => unit.text.match(TOKEN);
const isNumbered = (name) => /^%?\d+:?$/.test(name);

// What each token stands for, whatever number it has now.
function meaningsOf(unit, listing) {
  if (unit.isLabel) return [isNumbered(unit.text) ? unit.identity : unit.text];
  return tokensOf(unit).map((token) => (isNumbered(token) ? listing.identityOf.get(token) ?? token : token));
}

// The longest run of [left, right] positions, in order on both sides, of units that have the same key.
function matches(left, right, keyOf) {
  const positions = new Map();
  for (let index = right.length - 1; index >= 0; index--) {
    const key = keyOf(right[index], 1);
    if (key !== undefined) positions.get(key)?.push(index) ?? positions.set(key, [index]);
  }
  const tails = [];
  left.forEach((unit, index) => {
    const position = positions.get(keyOf(unit, 0))?.pop();
    if (position === undefined) return;
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (tails[middle].position < position) low = middle + 1;
      else high = middle;
    }
    tails[low] = { index, position, previous: tails[low - 1] };
  });
  const run = [];
  for (let link = tails.at(-1); link; link = link.previous) run.push([link.index, link.position]);
  return run.reverse();
}

// Pairs units by the first key, those between them by the next, and so on. What is left stands side by side.
function align(left, right, keys, rows) {
  if (!keys.length || !left.length || !right.length) {
    for (let index = 0; index < Math.max(left.length, right.length); index++) {
      rows.push({ sides: [left[index], right[index]], isPair: false });
    }
    return rows;
  }
  let [leftStart, rightStart] = [0, 0];
  for (const [leftEnd, rightEnd] of [...matches(left, right, keys[0]), [left.length, right.length]]) {
    align(left.slice(leftStart, leftEnd), right.slice(rightStart, rightEnd), keys.slice(1), rows);
    if (leftEnd < left.length) rows.push({ sides: [left[leftEnd], right[rightEnd]], isPair: true });
    [leftStart, rightStart] = [leftEnd + 1, rightEnd + 1];
  }
  return rows;
}

function compare(listings) {
  const keys = [
    (unit) => unit.identity,
    (unit, side) => JSON.stringify(meaningsOf(unit, listings[side])),
    (unit) => (unit.name && !isNumbered(unit.name) ? unit.name : undefined),
  ];
  const rows = align(listings[0].units, listings[1].units, keys, []);
  for (const row of rows) {
    const [left, right] = row.sides;
    row.isSame = left?.text === right?.text && (row.isPair || !left.isLabel);
    if (row.isSame || !row.isPair) continue;
    row.marks = differences(...row.sides.map((unit, side) => meaningsOf(unit, listings[side])));
    row.isSame = !row.marks.flat().includes(true);
  }
  return rows;
}

// For each side, which of its tokens the other lacks.
function differences(left, right) {
  const marks = [left, right].map((tokens) => tokens.map(() => true));
  const unmark = (fromLeft, fromRight) => (marks[0][fromLeft] = marks[1][fromRight] = false);
  let [start, leftEnd, rightEnd] = [0, left.length, right.length];
  for (; start < leftEnd && start < rightEnd && left[start] === right[start]; start++) unmark(start, start);
  while (leftEnd > start && rightEnd > start && left[leftEnd - 1] === right[rightEnd - 1]) unmark(--leftEnd, --rightEnd);
  const word = (token) => (SEPARATOR.test(token) ? undefined : token);
  for (const [fromLeft, fromRight] of matches(left.slice(start, leftEnd), right.slice(start, rightEnd), word)) {
    unmark(start + fromLeft, start + fromRight);
  }
  return marks;
}

function kindOf(token) {
  if (token[0] === ";") return "comment";
  if (token[0] === "@") return "global";
  if (token.length > 1 && token.endsWith(":")) return "label";
  if (token[0] === '"') return "string";
  if (token[0] === "!" || token[0] === "#") return "metadata";
  if (TYPE.test(token)) return "type";
  if (CONSTANT.test(token)) return "number";
  return /^[a-z]/.test(token) ? "keyword" : "";
}

function highlighted(text, marks = [], groups = []) {
  return (text.match(TOKEN) ?? []).map((token, index) => {
    const kind = kindOf(token);
    const group = /^#\d+$/.test(token) && groups[token.slice(1)];
    const node = kind ? html("span", { class: kind, ...(group && { title: group }) }, token) : token;
    return marks[index] && !SEPARATOR.test(token) ? html("mark", {}, node) : node;
  });
}

function drawRow(row) {
  const cells = row.sides.map((unit, side) => {
    if (!unit) return html("pre", { class: "absent" });
    const code = highlighted(unit.text, row.marks?.[side], run.attributeGroups);
    return html("pre", { class: row.isSame ? "" : ["removed", "added"][side] }, code);
  });
  return (row.node = html("div", { class: "pair" }, cells));
}

// Long stretches without a change are folded, and the rest is drawn as it is asked for.
function drawRows(rows) {
  const isNear = (index) => rows.slice(Math.max(0, index - CONTEXT_ROWS), index + CONTEXT_ROWS + 1).some((r) => !r.isSame);
  const canFold = rows.some((row) => !row.isSame);
  const items = [];
  rows.forEach((row, index) => {
    if (!canFold || isNear(index)) items.push(row);
    else if (Array.isArray(items.at(-1))) items.at(-1).push(row);
    else items.push([row]);
  });
  const drawItem = (item) => {
    if (!Array.isArray(item)) return drawRow(item);
    if (item.length <= CONTEXT_ROWS) return item.map(drawRow);
    const click = () => fold.replaceWith(...gradually(item, drawRow, Infinity));
    const fold = html("button", { class: "more", click }, counted(item.length, "unchanged line"));
    for (const row of item) row.fold = fold;
    return fold;
  };
  return gradually(items, drawItem, ROWS_AT_ONCE);
}

function reveal(row, diff) {
  while (!row.node) (row.fold ?? diff.querySelector(".rest")).click();
  diff.querySelector(".target")?.classList.remove("target");
  row.node.classList.add("target");
  row.node.scrollIntoView({ block: "center" });
}
