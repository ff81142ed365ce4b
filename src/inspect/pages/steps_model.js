/* The recording as a timeline: the state, the place and the events of each step. See steps/recording.h. */

const { steps } = data;
const LAST = steps.length - 1;

/** For each entry, its versions as [first step, value], so that any step's state is found without replaying. */
const versions = new Map();
steps.forEach((step, index) => {
  for (const [key, value] of Object.entries(step.changes)) {
    if (!versions.has(key)) versions.set(key, []);
    versions.get(key).push([index, value]);
  }
});

const entryAt = (key, index) => versions.get(key)?.findLast(([first]) => first <= index)?.[1];
const numberOf = (key) => Number(key.slice(1));
/** As [number, value], in the order in which they have appeared. */
const entriesAt = (kind, index) => [...versions.keys()].filter((key) => key[0] === kind)
  .map((key) => [numberOf(key), entryAt(key, index)]).filter(([, value]) => value);
const changesAt = (kind, index) => Object.entries(steps[index].changes).filter(([key]) => key[0] === kind)
  .map(([key, value]) => [numberOf(key), value, entryAt(key, index - 1)]);
const threadName = (number, index) => versions.get(`t${number}`).findLast(([first, { name }]) => first <= index && name !== undefined)[1].name;

function placeOf(frame) {
  const method = entryAt(`m${frame.method}`, LAST);
  return { method, depth: frame.depth, ...method.code.find((instruction) => instruction.bci === frame.bci) };
}

/** What each step is about to run, with the place of the same thread's step before. The last step has none. */
const places = [];
const latestOfThread = new Map();
steps.slice(0, LAST).forEach((step, index) => {
  const exception = step.events.find((event) => event.kind === "exception");
  places.push({ ...placeOf(entryAt(`t${step.thread}`, index).frames[0]), exception, before: latestOfThread.get(step.thread) });
  latestOfThread.set(step.thread, places[index]);
});

const isSameLine = (a, b) => a.method === b.method && a.line === b.line && a.depth === b.depth;

function startsLine(index) {
  const place = places[index];
  return !place?.before || place.exception || place.before.exception || !isSameLine(place, place.before) || place.bci <= place.before.bci;
}

/** The nearest step in that direction that passes the test, or else the first or the last. */
function seek(from, direction, test) {
  let index = from + direction;
  while (index > 0 && index < LAST && !test(index)) index += direction;
  return Math.max(0, Math.min(index, LAST));
}

/** The same thread's next line in this frame or an older one; if it has none, the step after its last. */
function stepOver(from) {
  const start = places[from];
  const own = steps.findLastIndex((step) => step.thread === steps[from].thread);
  return seek(from, 1, (index) => {
    if (steps[index].thread !== steps[from].thread) return index > own;
    const place = places[index];
    const isBack = place.before.depth > place.depth && !place.exception && isSameLine(place, start);
    return place.depth <= start.depth && startsLine(index) && !isBack;
  });
}

const TOPICS = {
  exception: "exception", caught: "exception", uncaught: "exception", minor: "collection", full: "collection",
  load: "class", began: "thread", ended: "thread", unrecorded: "recording", omitted: "recording", crowded: "recording",
};

/** Each step's events: the recorded ones, and those that follow from its changes. */
const events = steps.map((step, index) => {
  const all = step.events.map((event) => ({ ...event, place: places[index] }));
  const handled = places[index]?.before?.exception;
  if (handled?.detail === "catch") all.push({ ...handled, kind: "caught" });
  for (const [number, thread, before] of changesAt("t", index)) {
    if (!before && index > 0) all.push({ kind: "began", text: thread.name });
    if (thread.state === "terminated" && index < LAST) all.push({ kind: "ended", text: threadName(number, index) });
  }
  if (changesAt("h", index).some(([, heap, before]) => heap.crowded && !before?.crowded)) all.push({ kind: "crowded" });
  return all;
});

/** What is shown: the step, the earlier one against which changes are marked, and what the reader has opened. */
const view = { now: 0, since: -1, selected: null, unfolded: new Set(), tab: "heap" };
const stepsSince = () => Array.from({ length: view.now - view.since }, (_, i) => view.since + 1 + i);
