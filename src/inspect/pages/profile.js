const KINDS = ["optimized", "inlined", "baseline", "interpreted", "native", "c"];
const ROW_PIXELS = 18;
const LEAST_PIXELS = 1;

const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;

let measure = data.measures.find((each) => each.total) ?? data.measures[0];
let root;
let zoomed;

const amount = (weight) => (measure.name === "allocation" ? size(weight) : `${(weight / 1e9).toFixed(weight < 1e9 ? 3 : 2)} s`);
const newFrame = (name, parent) => ({ name, parent, self: 0, total: 0, children: new Map(), kinds: {}, lines: {} });

/** Merges the nodes of the chosen measure by name. A node comes after its parent. */
function build() {
  const count = data.nodes.length / 3;
  const totals = Float64Array.from({ length: count }, (_, node) => data.nodes[3 * node + 2]);
  for (let node = count - 1; node >= data.roots; node--) totals[data.nodes[3 * node]] += totals[node];
  root = zoomed = Object.assign(newFrame(null, null), { total: totals[measure.root] });
  const frames = { [measure.root]: root };
  for (let node = data.roots; node < count; node++) {
    const parent = frames[data.nodes[3 * node]];
    if (!parent || !totals[node]) continue;
    const [method, line, kind] = data.sites[data.nodes[3 * node + 1]];
    const name = kind === "label" ? `[${translated(method)}]` : byId("lines").checked && line >= 0 ? `${method}:${line}` : method;
    if (!parent.children.has(name)) parent.children.set(name, newFrame(name, parent));
    const frame = parent.children.get(name);
    frames[node] = frame;
    frame.self += data.nodes[3 * node + 2];
    frame.total += totals[node];
    frame.kinds[kind] = (frame.kinds[kind] ?? 0) + totals[node];
    if (line >= 0) frame.lines[line] = (frame.lines[line] ?? 0) + totals[node];
  }
}

const heaviestFirst = (weights) => Object.entries(weights).sort((a, b) => b[1] - a[1]);
const isMatch = (frame) => byId("search").value && frame.name?.toLowerCase().includes(byId("search").value.toLowerCase());
const matchedWeight = (frame) =>
  isMatch(frame) ? frame.total : [...frame.children.values()].reduce((sum, child) => sum + matchedWeight(child), 0);

function describe(frame) {
  const shares = (weights, word) =>
    heaviestFirst(weights).slice(0, 5).map(([key, weight]) => `${word(key)} ${percent(weight, frame.total)}`).join(", ");
  const parts = [`${label("total")} ${amount(frame.total)} (${percent(frame.total, root.total)})`, `${label("self")} ${amount(frame.self)}`];
  if (frame.name && !frame.kinds.label) parts.push(shares(frame.kinds, label), shares(frame.lines, (line) => `:${line}`));
  fill("detail", make("b", frame.name ?? label("all")), make("br"), parts.filter(Boolean).join(" · "));
}

function box(frame, depth, start, share) {
  const kind = isMatch(frame) ? "match" : (heaviestFirst(frame.kinds)[0]?.[0] ?? "label");
  const element = make(`div.${kind}`, frame.name?.replace(/^([a-z0-9_]+\.)+(?=[A-Z$])/, "") ?? label("all"));
  Object.assign(element.style, { top: `${depth * ROW_PIXELS}px`, left: `${100 * start}%`, width: `${100 * share}%` });
  element.onmouseenter = () => describe(frame);
  element.onclick = () => {
    zoomed = frame;
    drawFlames();
    describe(frame);
  };
  return element;
}

function drawFlames() {
  const above = [];
  for (let frame = zoomed.parent; frame; frame = frame.parent) above.unshift(frame);
  const boxes = above.map((frame, depth) => box(frame, depth, 0, 1));
  for (const element of boxes) element.classList.add("above");
  const least = (LEAST_PIXELS * zoomed.total) / (byId("flames").clientWidth || 1000);
  let deepest = 0;
  (function draw(frame, depth, start) {
    if (frame.total < least) return;
    deepest = Math.max(deepest, depth);
    boxes.push(box(frame, depth, start / zoomed.total, frame.total / zoomed.total));
    for (const child of [...frame.children.values()].sort((a, b) => b.total - a.total)) {
      draw(child, depth + 1, start);
      start += child.total;
    }
  })(zoomed, above.length, 0);
  byId("flames").replaceChildren();
  if (root.total) for (const element of boxes) byId("flames").append(element);
  byId("flames").style.height = `${root.total ? (deepest + 1) * ROW_PIXELS : 0}px`;
  byId("whole").disabled = zoomed === root;
  fill("matched", byId("search").value && root.total ? `${percent(matchedWeight(root), root.total)} ${label("matched")}` : "");
}

function table(id, head, rows, figures) {
  const lines = rows.map((row) =>
    make("tr", figures(row).map((figure) => make("td.number", figure)), make("td.code", row.method), make("td.faint", translated(row.remark))));
  fill(id, rows.length ? [head, lines] : make("tr", make("td.faint", label("none"))));
  return lines;
}

function drawTables() {
  const head = make("tr", make("th.number", label("self")), make("th.number", label("total")));
  const lines = table("methods", head, measure.rows, (row) => [percent(row.self, measure.total), percent(row.total, measure.total)]);
  lines.forEach((line, i) => {
    line.onclick = () => {
      byId("search").value = measure.rows[i].method.replace(/:\d+$/, "");
      drawFlames();
      scrollTo(0, 0);
    };
  });
  table("traps", null, data.traps, (row) => [`${row.self} ${label("times")}`]);
  const cpu = data.measures.find((each) => each.name === "cpu");
  byId("interpreted").parentElement.hidden = !cpu;
  table("interpreted", null, data.interpreted.slice(0, 10), (row) => [percent(row.self, cpu.total)]);
}

function show() {
  document.title = label("title");
  byId("search").placeholder = label("search");
  fill("summary", `${(data.nanos / 1e9).toFixed(2)} s · ${label(measure.name)}: ${amount(measure.total)}, ${measure.samples} ${label("samples")}`);
  fill("measures", data.measures.map((each) => {
    const button = make("button", label(each.name));
    button.setAttribute("aria-pressed", each === measure);
    button.onclick = () => {
      measure = each;
      rebuild();
    };
    return button;
  }));
  fill("legend", KINDS.map((kind) => make(`span.${kind}`, label(kind))));
  fill("detail", make("span.faint", label(measure.total ? "hint" : "noSamples")));
  drawFlames();
  drawTables();
}

function rebuild() {
  build();
  show();
}

byId("lines").onchange = rebuild;
byId("search").oninput = window.onresize = drawFlames;
byId("whole").onclick = () => {
  zoomed = root;
  drawFlames();
};
startPage(rebuild);
