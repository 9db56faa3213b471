// The overview, and the view of one function.

// A larger graph is drawn only when it is asked for.
const MOST_BLOCKS = 300;
const FEW = 50;

const badge = (verdict) => verdict && html("span", { class: `badge ${verdict}` }, verdict);
const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);
const section = (title, id, ...content) => html("section", { id }, html("h2", {}, title), ...content);
const remark = (text) => html("p", { class: "quiet" }, text);

function drawVerdict({ verdict, reason, counterexample }, subject) {
  return html("div", { class: "verdict" }, badge(verdict), " ", subject, reason && `: ${reason}`,
    counterexample && html("pre", {}, counterexample));
}

function overview() {
  const { functions, verdictCounts } = run;
  const figure = (value, meaning) => html("div", {}, html("b", {}, value), meaning);
  const [before, after] = [0, 1].map((side) => numeral(sum(functions, (entry) => entry.sizes[side])));
  const drawDoubt = (doubt) => {
    const entry = functions[doubt.function];
    const link = entry && html("a", { href: `#${entry.index}/${doubt.change}` }, `${doubt.step} on ${entry.name}`);
    return drawVerdict(doubt, link ?? doubt.step);
  };
  const drawRule = (rule) => html("div", { class: "row" }, html("span", {}, numeral(rule.count)),
    html("div", {}, html("a", { href: "#", click: () => search(`rule:${rule.name}`) }, rule.name), remark(rule.place)),
    rule.text ? html("pre", {}, highlighted(rule.text)) : html("span", { class: "quiet" }, "a fold in code"));
  const drawCount = ([step, what, count]) => html("div", { class: "row" }, html("span", {}, numeral(count)),
    html("span", {}, step), html("span", {}, what));
  return [
    html("h1", {}, run.input),
    html("p", {}, html("code", { class: "quiet" }, `qedopt ${run.version}: ${run.pipeline.join(", ") || "no passes"}`)),
    verdictCounts?.refuted && html("p", {}, badge("refuted"), " The run stopped there, and wrote no output."),
    html("div", { class: "figures" },
      figure(numeral(functions.length), "functions"),
      figure(numeral(functions.filter(FILTERS.changed).length), "changed"),
      figure(numeral(functions.filter(FILTERS.deleted).length), "deleted"),
      figure(`${before} \u2192 ${after}`, "instructions"),
      Object.entries(verdictCounts ?? {}).map(([verdict, count]) => figure(numeral(count), badge(verdict)))),
    section("Verdicts", "verdicts", gradually(run.doubts, drawDoubt, 10),
      !verdictCounts && remark("This run was not checked. Add --verify to prove what each pass did."),
      verdictCounts && !run.doubts.length && remark(verdictCounts.proved ? "Every check is proved." : "Nothing changed.")),
    section("Rules that fired", "rules", gradually([...run.rules].sort((a, b) => b.count - a.count), drawRule, 20),
      !run.rules.length && remark("None.")),
    run.statistics.length && section("Other work", "statistics", gradually(run.statistics, drawCount, FEW)),
  ];
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function graphPane(listings, side, rows, diff) {
  const { blocks } = listings[side];
  if (!blocks.length) return html("div", { class: "graph" }, remark("No body."));
  const others = new Map(listings[1 - side].blocks.map((block) => [block.identity, block]));
  const states = blocks.map((block) => {
    const other = others.get(block.identity);
    return !other ? ["removed", "added"][side] : other.size !== block.size ? "edited" : undefined;
  });
  for (const row of rows) if (!row.isSame && row.sides[side]?.block >= 0) states[row.sides[side].block] ??= "edited";
  const choose = (block) => reveal(rows.find((row) => row.sides[side]?.block === block), diff);
  const pane = html("div", { class: "graph" });
  const draw = () => {
    const graph = drawGraph(blocks, states, choose);
    const zoom = html("button", { class: "zoom", click: () => graph.classList.toggle("fitted") }, "Zoom out or in");
    pane.replaceChildren(...(graph.classList.contains("fitted") ? [] : [zoom]), graph);
    requestAnimationFrame(() => (pane.scrollLeft = pane.querySelector("rect").getBBox().x - pane.clientWidth / 2));
  };
  if (blocks.length <= MOST_BLOCKS) draw();
  else pane.append(html("button", { class: "more", click: draw }, `Draw ${counted(blocks.length, "block")}`));
  return pane;
}

function rewritesOf(changes) {
  const [byRule, notes] = [new Map(), []];
  for (const { step, rewrites, statistics } of changes) {
    for (const [rule, code] of rewrites) {
      if (rule === null) notes.push(`${step}: ${code}`);
      else byRule.get(rule)?.push(code) ?? byRule.set(rule, [code]);
    }
    for (const [what, count] of Object.entries(statistics)) notes.push(`${step}: ${numeral(count)} \u00d7 ${what}`);
  }
  const drawCode = (code) => html("pre", {}, highlighted(code));
  const drawRule = ([index, codes]) => {
    const { name, place, text } = run.rules[index];
    const summary = html("summary", {}, html("b", {}, name), ` \u00d7 ${numeral(codes.length)} `,
      html("span", { class: "quiet" }, place || "a fold in code"));
    return html("details", byRule.size <= 3 ? { open: "" } : {}, summary,
      text && html("pre", { class: "rule" }, highlighted(text)), gradually(codes, drawCode, 5));
  };
  return [
    section("Rules that fired", "rules", gradually([...byRule], drawRule, FEW), !byRule.size && remark("None.")),
    notes.length && section("Other work", "statistics", gradually(notes, (note) => html("p", {}, note), FEW)),
  ];
}

// `chosen` is the index of one change, or undefined for all of them together.
async function functionView(entry, chosen) {
  const { lines, original, changes } = await unpack(entry.packed);
  const versions = [original, ...changes.map((change) => change.result)];
  const one = changes[chosen];
  const shown = one ? [one] : changes;
  const listings = (one ? versions.slice(chosen, chosen + 2) : [original, versions.at(-1)])
    .map((version) => parseListing(expandListing(version, lines)));
  const rows = compare(listings);
  const heading = (describe) => html("div", { class: "pair heading" }, ["Before", "After"].map((word, side) =>
    html("div", {}, html("b", {}, word, one && ` ${one.step}`), " ", describe(listings[side].blocks))));
  const sizeOf = (blocks) => counted(sum(blocks, (block) => block.size), "instruction");
  const diff = html("div", { class: "diff" }, heading(sizeOf), drawRows(rows));
  const stepLink = (suffix, isCurrent, ...content) =>
    html("a", { href: `#${entry.index}${suffix}`, "aria-current": isCurrent }, ...content);
  const doubts = shown.filter((change) => change.verdict && change.verdict.verdict !== "proved");
  return [
    html("h1", {}, entry.name, " ", badge(entry.verdict)),
    !changes.length && remark("No pass changed it."),
    FILTERS.deleted(entry) && remark(`Deleted by ${changes.at(-1).step}.`),
    changes.length && html("div", { class: "choices steps" }, stepLink("", !one, "whole run"),
      changes.map(({ step, verdict }, index) => stepLink(`/${index}`, index === chosen,
        html("span", { title: step }, step.split("<")[0]), " ", badge(verdict?.verdict)))),
    doubts.length && section("Verdicts", "verdicts", doubts.map((change) => drawVerdict(change.verdict, change.step))),
    section("Code", "code", diff),
    section("Control flow", "flow", html("div", { class: "diff" }, heading((blocks) => counted(blocks.length, "block")),
      html("div", { class: "pair" }, [0, 1].map((side) => graphPane(listings, side, rows, diff)))),
      remark("Red blocks are removed, green ones added and yellow ones edited. Click one to see its code.")),
    rewritesOf(shown),
  ];
}
