const { steps } = data;
const STAGES = ["loaded", "linked", "initializing", "initialized"];

/** For each entry, its versions as [first step, value], so that any step's state is found without replaying. */
const versions = new Map();
steps.forEach((step, index) => {
  for (const [key, value] of Object.entries(step.changes)) {
    if (!versions.has(key)) versions.set(key, []);
    versions.get(key).push([index, value]);
  }
});

const entryAt = (key, index) => versions.get(key)?.findLast(([first]) => first <= index)?.[1];
const entriesAt = (kind, index) => [...versions.keys()].filter((key) => key[0] === kind)
  .map((key) => [key, entryAt(key, index)]).filter(([, value]) => value);

/** The method and instruction that a step is about to run. The last step has none. */
function placeAt(index) {
  const thread = entryAt(`t${steps[index].thread}`, index);
  if (!thread) return null;
  const method = entryAt(`m${thread.frames[0].method}`, index);
  return { method, depth: thread.depth, ...method.code.find((instruction) => instruction.bci === thread.frames[0].bci) };
}

function startsLine(index) {
  const place = placeAt(index);
  if (!place || index === 0 || steps[index].thread !== steps[index - 1].thread) return true;
  const before = placeAt(index - 1);
  return place.method !== before.method || place.line !== before.line || place.depth !== before.depth ||
    place.bci <= before.bci;
}

let now = 0;
const closedPools = new Set();

/** A number is an object, text is any other value, and null is a slot that holds nothing. */
function value(content) {
  if (typeof content !== "number") return make("span.slot.code", content ?? "\u00a0");
  const slot = make("span.slot.code.reference", `@${content}`);
  slot.dataset.target = `o${content}`;
  return slot;
}

function listing(id, rows, current) {
  fill(id, rows.map(([number, text]) => make(number === current ? "div.current" : "div", make("span.number", number), text)));
  const box = byId(id);
  const row = box.querySelector(".current");
  if (row && (row.offsetTop < box.scrollTop || row.offsetTop + 20 > box.scrollTop + box.clientHeight))
    box.scrollTop = row.offsetTop - box.clientHeight / 2;
}

function drawCode() {
  const place = placeAt(now);
  const source = entryAt(`s${(place ?? placeAt(Math.max(now - 1, 0)))?.method.source}`, now);
  fill("source-name", label("source"), " ", make("span.faint", source?.name));
  listing("source", source ? source.text.trimEnd().split(/\r\n?|\n/).map((text, i) => [i + 1, text]) : [], place?.line);
  if (!source) fill("source", make("span.faint", label("noSource")));
  fill("method-name", label("bytecode"), " ", make("span.faint", place?.method.name));
  listing("bytecode", place ? place.method.code.map(({ bci, text }) => [bci, text]) : [], place?.bci);
}

function drawFrame(frame, isRunning) {
  const method = entryAt(`m${frame.method}`, now);
  const local = (content, slot) => {
    const variable = method.variables.find((v) => v.slot === slot && frame.bci >= v.start && frame.bci < v.end);
    const shown = variable?.descriptor === "Z" ? ({ 0: "false", 1: "true" }[content] ?? content) : content;
    return make("tr.local", make("td.code", make("span.faint", slot), " ", variable?.name), make("td", value(shown)));
  };
  const operands = frame.stack.filter((item) => item !== null).map(value);
  return make(isRunning ? "div.box.frame.running" : "div.box.frame",
    make("b.code", method.name), make("span.faint", ` · pc ${frame.bci}`),
    make("div.faint", label("locals")), make("table", frame.locals.map(local)),
    make("div.operands", make("span.faint", label("operands"), " "), operands.length ? operands : make("span", label("empty"))));
}

function drawThreads() {
  fill("threads", entriesAt("t", now).map(([key, thread]) => [
    make("h3", `${label("thread")} ${thread.name} · ${label("pc")} ${thread.frames[0].bci}`),
    thread.frames.map((frame, i) => drawFrame(frame, i === 0 && key === `t${steps[now].thread}`)),
    thread.depth > thread.frames.length && make("div.faint", `${thread.depth - thread.frames.length} ${label("olderFrames")}`),
  ]));
}

function drawPool(key, pool) {
  const before = entryAt(key, now - 1)?.pool;
  const row = (entry, i) => make(before?.[i] && before[i].resolved !== entry.resolved ? "tr.changed" : "tr",
    make("td.code.faint", `#${entry.index}`),
    make("td.code.constant", entry.text, entry.loader && make("span.faint", ` · ${entry.loader}`)),
    make(entry.resolved ? "td.resolved" : "td.faint", label(entry.resolved ? "resolved" : "symbolic")));
  const details = make("details",
    make("summary.faint", `${label("pool")}: ${pool.filter((entry) => entry.resolved).length}/${pool.length} ${label("resolved")}`),
    make("table.pool", pool.map(row)));
  details.open = !closedPools.has(key);
  details.ontoggle = () => {
    closedPools[details.open ? "delete" : "add"](key);
    drawArrows();
  };
  return details;
}

function drawClasses() {
  fill("classes", entriesAt("c", now).map(([key, type]) => make("div.box.class", make("b.code", type.name),
    make("div.stages", type.state === "failed" ? make("b.warning", label("failed"))
      : STAGES.map((stage) => [stage !== STAGES[0] && " → ", make(stage === type.state ? "b" : "span", label(stage))])),
    make("div.faint", `${label("loader")}: ${type.loaders.join(" → ")}`),
    make("table", type.statics.map((field) => make("tr", make("td.code", `static ${field.name}`), make("td", value(field.value))))),
    drawPool(key, type.pool))));
}

/** The objects that the shown frames and statics lead to. */
function reachable() {
  const found = new Set([
    ...entriesAt("t", now).flatMap(([, thread]) => thread.frames.flatMap((frame) => [...frame.locals, ...frame.stack])),
    ...entriesAt("c", now).flatMap(([, type]) => type.statics.map((field) => field.value)),
  ]);
  for (const item of found)
    if (typeof item === "number") for (const field of entryAt(`o${item}`, now)?.fields ?? []) found.add(field.value);
  return found;
}

function layout(object) {
  const row = (offset, name, content) => make("tr", make("td.code", make("span.faint", `+${offset} `), name), make("td", content));
  const header = [label("classPointer"), `${label("age")} ${object.age}`, object.hash && `${label("hash")} ${object.hash.toString(16)}`,
    object.locked && label("locked")];
  const rows = [row(0, label("header"), header.filter(Boolean).join(", "))];
  let end = 8;
  const gapUpTo = (offset) => {
    const isPadding = object.whole || (object.type.endsWith("[]") && offset < object.bytes);
    if (offset > end) rows.push(row(end, make("span.faint", label(isPadding ? "padding" : "hidden")), size(offset - end)));
  };
  for (const field of [...object.fields].sort((a, b) => a.offset - b.offset)) {
    gapUpTo(field.offset);
    rows.push(row(field.offset, field.name, value(field.value)));
    end = field.offset + field.bytes;
  }
  gapUpTo(object.bytes);
  return make("table", rows);
}

function drawObject(key, object, isReachable, tlab) {
  const isInTlab = object.address >= tlab.start && object.address < tlab.top;
  const box = make(isReachable ? "div.box.object" : "div.box.object.garbage",
    make("b.code", `@${key.slice(1)} ${object.type.replace("java.lang.", "")}`), " ", make("code", object.text),
    make("div.faint", `0x${object.address.toString(16)} · ${size(object.bytes)}`, isInTlab && " · TLAB"),
    !isReachable && make("div.warning", label("garbage")), layout(object));
  box.id = key;
  return box;
}

function drawHeap() {
  const heap = entryAt("h0", now);
  const found = reachable();
  const objects = entriesAt("o", now).sort(([, a], [, b]) => a.address - b.address);
  const before = new Map([...document.querySelectorAll(".object")].map((box) => [box.id, box.getBoundingClientRect()]));
  fill("heap", ["eden", "survivor", "old"].map((name) => {
    const space = make("div.space", make("h3", `${label(name)} · ${size(heap[name].used)} / ${size(heap[name].budget)}`),
      name === "eden" && heap.tlab.end > 0 &&
        make("div.faint", `${label("tlab")}: ${size(heap.tlab.top - heap.tlab.start)} / ${size(heap.tlab.end - heap.tlab.start)}`),
      make("div.objects", objects.filter(([, object]) => object.space === name)
        .map(([key, object]) => drawObject(key, object, found.has(Number(key.slice(1))), heap.tlab))));
    space.id = name;
    return space;
  }));
  drawArrows();
  for (const key of movedObjects().filter((moved) => before.has(moved))) {
    const [from, to] = [before.get(key), byId(key).getBoundingClientRect()];
    byId(key).animate({ transform: [`translate(${from.x - to.x}px, ${from.y - to.y}px)`, "none"] }, 600);
  }
}

function drawArrows() {
  const svg = byId("arrows");
  const origin = svg.getBoundingClientRect();
  for (const path of svg.querySelectorAll(":scope > path")) path.remove();
  const curves = [...document.querySelectorAll("[data-target]")].filter((slot) => byId(slot.dataset.target)).map((slot) => {
    const [from, to] = [slot, byId(slot.dataset.target)].map((element) => element.getBoundingClientRect());
    const [x, y] = [from.right - origin.x, from.y + from.height / 2 - origin.y];
    const isAhead = to.left > from.right;
    const [endX, endY] = [(isAhead ? to.left : to.right) - origin.x, to.top + 12 - origin.y];
    const bend = isAhead ? Math.max((endX - x) / 2, 20) : 40;
    return `M${x} ${y}C${x + bend} ${y} ${endX + (isAhead ? -bend : bend)} ${endY} ${endX} ${endY}`;
  });
  for (const curve of curves) svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", curve);
}

const changedObjects = () => Object.entries(steps[now].changes).filter(([key]) => key[0] === "o" && entryAt(key, now - 1));
const movedObjects = () =>
  changedObjects().filter(([key, object]) => object && object.address !== entryAt(key, now - 1).address).map(([key]) => key);

function drawEvents() {
  const objects = (kind, keys) => keys.length > 0 && make("span", `${label(kind)}: ${keys.map((key) => `@${key.slice(1)}`).join(" ")}`);
  fill("events",
    steps[now].events.map((event) => make(event.kind === "uncaught" ? "span.warning" : "span",
      `${label(event.kind)}: ${event.text}`, event.before > 0 && `, ${size(event.before)} → ${size(event.after)}`)),
    objects("collected", changedObjects().filter(([, object]) => !object).map(([key]) => key)),
    objects("moved", movedObjects()),
    now === 0 && make("span.faint", label("keys")),
    now === steps.length - 1 && make("span", label(data.capped ? "capped" : "end")));
}

function show(index) {
  now = Math.max(0, Math.min(index, steps.length - 1));
  byId("slider").value = now;
  fill("position", `${now + 1} / ${steps.length}`);
  drawEvents();
  drawCode();
  drawThreads();
  drawClasses();
  drawHeap();
}

function moveByLine(direction) {
  let index = now + direction;
  while (index > 0 && index < steps.length - 1 && !startsLine(index)) index += direction;
  show(index);
}

const MOVES = [
  ["back", "ArrowLeft", () => show(now - 1)],
  ["forward", "ArrowRight", () => show(now + 1)],
  ["line-back", "ArrowUp", () => moveByLine(-1)],
  ["line-forward", "ArrowDown", () => moveByLine(1)],
];
for (const [id, , move] of MOVES) byId(id).onclick = move;
document.onkeydown = (event) => {
  const move = MOVES.find(([, key]) => key === event.key)?.[2];
  if (!move || event.altKey) return;
  event.preventDefault();
  move();
};
byId("slider").max = steps.length - 1;
byId("slider").oninput = (event) => show(Number(event.target.value));
window.onresize = drawArrows;
now = (Number(location.hash.slice(1)) || 1) - 1;
startPage(() => show(now));
