/* The line of notices, which tells of all steps since the one that was shown before, and the marks on the slider. */

const MOST_NAMED = 4;

function listed(items) {
  const shown = items.slice(0, MOST_NAMED).map((item, i) => [i > 0 && " ", item]);
  return [shown, items.length > MOST_NAMED && ` ${label("moreItems", items.length - MOST_NAMED)}`];
}

const exceptionText = (event) => event.text.replace(/^[^:]*/, shortName);

function exceptionNotice(event) {
  const { before, depth, method } = event.place;
  const isPassing = before?.exception?.object === event.object;
  return [phrase(isPassing ? "passing" : "thrown", make("b", exceptionText(event))), " — ",
    label(event.detail ?? (depth > 1 ? "unwinds" : "escapes"), methodName(method))];
}

function eventNotice(event) {
  if (event.kind === "exception") return exceptionNotice(event);
  if (TOPICS[event.kind] === "exception") return phrase(event.kind, make("b", exceptionText(event)), event.detail);
  if (TOPICS[event.kind] === "collection") return label(event.kind, translated(event.text), size(event.before ?? 0), size(event.after ?? 0));
  return label(event.kind, event.kind === "load" ? `${event.text} (${event.detail})` : event.text);
}

/** The numbers of the objects that have met each fate. */
function fatesSince() {
  const fates = { died: new Set(), collected: new Set(), moved: new Set() };
  for (const index of stepsSince()) {
    for (const [number, entry] of changesAt("r", index)) if (entry?.reach === "garbage") fates.died.add(number);
    for (const [number, object, before] of changesAt("o", index)) {
      if (!object && !entryAt(`r${number}`, index)) fates.collected.add(number);
      if (object && before && object.address !== before.address) fates.moved.add(number);
    }
  }
  for (const number of fates.collected) {
    fates.died.delete(number);
    fates.moved.delete(number);
  }
  return fates;
}

function ending() {
  if (data.capped) return "capped";
  return entriesAt("t", LAST).some(([, thread]) => thread.frames?.length > 0) ? "stopped" : "end";
}

function drawNotices() {
  const all = stepsSince().flatMap((index) => events[index]);
  /* There is room for two lines, so the latest exception comes first. */
  const isException = (event) => TOPICS[event.kind] === "exception";
  const ordered = [...all.filter(isException).reverse(), ...all.filter((event) => !isException(event))];
  fill("events",
    view.now === LAST && make("span.of-recording", label(ending())),
    view.now === 0 && make("span", label("keys")),
    ordered.map((event) => make(`span.of-${TOPICS[event.kind]}`, eventNotice(event))),
    Object.entries(fatesSince()).filter(([, numbers]) => numbers.size > 0).map(([fate, numbers]) =>
      make("span.faint", phrase(fate, listed([...numbers].map((number) => link(number, `@${number} ${shortName(versions.get(`o${number}`)[0][1].type)}`)))))));
  byId("events").scrollTop = 0;
}

function drawMarks() {
  const taken = new Set();
  fill("marks", events.map((ofStep, index) => ofStep.map((event) => {
    const spot = `${TOPICS[event.kind]} ${Math.round((300 * index) / LAST)}`;
    if (taken.has(spot)) return null;
    taken.add(spot);
    const mark = make(`button.of-${TOPICS[event.kind]}`);
    mark.style.left = `${(100 * index) / LAST}%`;
    return Object.assign(mark, { title: make("span", eventNotice(event)).textContent, tabIndex: -1, onclick: () => show(index) });
  })));
}
