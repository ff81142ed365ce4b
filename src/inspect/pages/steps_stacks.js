/* The threads with their frames, and the classes. */

const LONGEST_UNFOLDED_RUN = 5;

/** A frame holds a boolean or a char as an int. */
function asDeclared(content, variable) {
  if (typeof content !== "string") return content;
  if (variable?.descriptor === "C") return { char: Number(content) };
  return variable?.descriptor === "Z" ? String(content !== "0") : content;
}

function drawLocal(content, index, frame, before, isRunning) {
  const { variables } = placeOf(frame).method;
  const variable = variables.find((v) => v.slot === index && frame.bci >= v.start && frame.bci < v.end);
  if (!variable && variables.length > 0 && !isRunning && !isObject(content)) return null;
  const name = variable ? make("span.code", variable.name) : make("span.faint", label(variables.length > 0 ? "unscoped" : "unnamed"));
  return make("span.member.local", make("span", make("span.index", index), name), " ",
    slot(asDeclared(content, variable), asDeclared(before?.locals[index], variable), true));
}

function drawFrame(frame, threadBefore, isRunning) {
  const { method, line } = placeOf(frame);
  const before = threadBefore?.frames?.find((each) => each.depth === frame.depth && each.method === frame.method);
  const operands = frame.stack.map((content, i) => content !== null && slot(content, before?.stack[i])).filter(Boolean);
  return make(isRunning ? "div.box.frame.running" : "div.box.frame",
    make("div.row", make("b.code", methodName(method)), make("span.faint", label("place", line > 0 ? line : "?", frame.bci))),
    make("div.row", frame.locals.map((content, i) => content !== null && drawLocal(content, i, frame, before, isRunning))),
    (isRunning || operands.length > 0) &&
      make("div.row.operands", make("span.faint", label("operands")), operands.length > 0 ? operands : make("span.faint", `(${label("empty")})`)),
    isRunning && inFlight() && make("div.row.warning", label("inFlight"), slot(inFlight(), inFlight(), true)));
}

/** Of a long run of one method, only the two youngest frames and the oldest are drawn until it is unfolded. */
function drawFrames(number, frames) {
  const before = entryAt(`t${number}`, view.since);
  const draw = (frame) => {
    const i = frames.indexOf(frame);
    const gap = i > 0 ? frames[i - 1].depth - frame.depth - 1 : 0;
    return [gap > 0 && make("div.faint", label("hiddenFrames", gap)), drawFrame(frame, before, i === 0 && number === steps[view.now].thread)];
  };
  const runs = [];
  for (const frame of frames) {
    if (runs.at(-1)?.[0].method !== frame.method) runs.push([]);
    runs.at(-1).push(frame);
  }
  return runs.map((run) => {
    if (run.length <= LONGEST_UNFOLDED_RUN) return run.map(draw);
    const key = `frames ${number} ${run.at(-1).depth}`;
    const count = run[1].depth - run.at(-1).depth - 1;
    const heading = label(count === run.length - 3 ? "sameFrames" : "moreFrames", count, methodName(placeOf(run[0]).method));
    return [run.slice(0, 2).map(draw), folder(key, heading),
      view.unfolded.has(key) ? run.slice(2).map(draw) : drawFrame(run.at(-1), before, false)];
  });
}

function stateOf(number, thread) {
  const state = number === steps[view.now].thread ? "stepping" : thread.state;
  return make(`span.state.${state}`, label(state));
}

function drawThread(number, thread) {
  const lock = (object) => slot(object, object, true);
  const sentences = [thread.awaits && phrase(thread.state === "blocked" ? "wantsLock" : "waitsOn", lock(thread.awaits)),
    thread.owner && label("owner", thread.owner), ...thread.holds.map((object) => phrase("holds", lock(object))),
    thread.frames.length === 0 && label("noFrames")].filter(Boolean);
  return make("div.thread", make("h3", label("thread", thread.name), " · ", stateOf(number, thread)),
    sentences.map((sentence) => make("div.faint", sentence)), drawFrames(number, thread.frames));
}

function drawThreads() {
  const all = entriesAt("t", view.now);
  const alive = all.filter(([, thread]) => thread.state !== "terminated");
  const namesEnded = all.length - alive.length <= 3;
  fill("states", (all.length > 1 || alive.length === 0) &&
    (namesEnded ? all : alive).map(([number, thread]) => make("span", threadName(number, view.now), " ", stateOf(number, thread))),
  !namesEnded && make("span.faint", label("endedThreads", all.length - alive.length)));
  fill("threads", alive.map(([number, thread]) => drawThread(number, thread)));
}

function drawPool(type, before) {
  const row = (entry, i) => make(before && before.pool[i]?.resolved !== entry.resolved ? "tr.changed" : "tr",
    make("td.code.faint", `#${entry.index}`),
    make("td.code.constant", entry.text, entry.loader && make("span.faint", ` · ${entry.loader}`)),
    make(entry.resolved ? "td.resolved" : "td.faint", label(entry.resolved ? "resolved" : "symbolic")));
  return [make("div.faint", label("loader", type.loaders.join(" → "))), make("table.pool", type.pool.map(row))];
}

function drawClass(number, type) {
  const before = entryAt(`c${number}`, view.since);
  const stage = make(type.state === "failed" ? "span.stage.warning" : `span.stage.${type.state}`, label(type.state));
  stage.classList.toggle("changed", view.since >= 0 && before?.state !== type.state);
  const key = `pool ${number}`;
  return make("div.box.class", make("div.row", make("b.code", type.name), stage, folder(key, label("pool"))),
    type.statics.map((field, i) => make("div.static", make("span.code", make("span.faint", "static "), field.name),
      slot(field.value, before?.statics[i]?.value ?? field.value, true))),
    view.unfolded.has(key) && drawPool(type, before));
}

function drawClasses() {
  fill("classes", entriesAt("c", view.now).map(([number, type]) => drawClass(number, type)));
}
