/* Moving through the recording, and what lies across the panels. */

const TABS = ["heap", "output", "bytecode", "classes"];
const MOST_HEAP_ARROWS = 10;
const ADDRESS_MILLIS = 100; /* Browsers refuse a page that changes its address much more often. */

function isInView(element, id) {
  const [pane, box] = [byId(id), element].map((each) => each.getBoundingClientRect());
  return pane.height > 0 && box.top >= pane.top - 2 && box.top + 16 <= pane.bottom;
}

/** From the running frame's locals to the left edge of the objects, and between objects in the margin on their right. */
function drawArrows() {
  const origin = byId("arrows").getBoundingClientRect();
  const point = (element, side, down) => {
    const box = element.getBoundingClientRect();
    return [box[side] - origin.x, box.top + down - origin.y];
  };
  const links = (selector, id) => [...document.querySelectorAll(selector)].map((from) => [from, byId(`o${from.dataset.target}`)])
    .filter(([from, to]) => to && isInView(from, id) && isInView(to, "heap"));
  const across = links(".running .local [data-target]", "threads")
    .map(([from, to]) => [point(from, "right", 9), point(to, "left", 12)]).filter(([[x], [endX]]) => endX > x)
    .map(([[x, y], [endX, endY]]) => `M${x} ${y}C${endX - 8} ${y} ${x + 8} ${endY} ${endX} ${endY}`);
  const inner = links(".object [data-target]", "heap").filter(([from]) => from.textContent.startsWith("@"))
    .map(([from, to]) => [from.closest(".object"), to]);
  const around = inner.filter((ends) => inner.length <= MOST_HEAP_ARROWS || ends.some((end) => end.matches(".selected")))
    .map(([from, to]) => [point(from, "right", 16), point(to, "right", 8)])
    .map(([[x, y], [endX, endY]]) => {
      const bend = Math.min(14 + Math.abs(endY - y) / 8, 30);
      return `M${x} ${y}C${x + bend} ${y} ${endX + bend} ${endY} ${endX} ${endY}`;
    });
  fill("curves", [...across, ...around].map((d) => shape("path", { d })));
}

function drawPanels() {
  drawCode();
  drawThreads();
  drawClasses();
  drawHeap();
  drawOutput();
}

function revealChanges() {
  const first = (...selectors) => selectors.map((selector) => document.querySelector(selector)).find(Boolean);
  reveal("source", first("#source .current", "#source .calling"), 60);
  reveal("bytecode", first("#bytecode .current"), 40);
  reveal("threads", first(".running")?.closest(".thread"));
  reveal("threads", first(".running"));
  reveal("threads", first(".running .local .changed"));
  reveal("classes", first("#classes .static .changed", "#classes .changed"));
  reveal("heap", first(".object .member .changed", ".object.fresh:not(.garbage)", ".object.fresh"), 30);
  byId("output").scrollTop = byId("output").scrollHeight;
  reveal("output", first("#output .changed"));
  drawArrows();
}

function showTab(name) {
  view.tab = name;
  for (const tab of TABS) byId(`${tab}-panel`).classList.toggle("shown", tab === name);
  for (const button of byId("tabs").children) button.setAttribute("aria-pressed", button.id === `${name}-tab`);
}

function select(number) {
  view.selected = number;
  showTab("heap");
  drawHeap();
  reveal("heap", byId(`o${number}`));
  drawArrows();
}

let addressTimer;

function keepStepInAddress() {
  addressTimer ??= setTimeout(() => {
    addressTimer = undefined;
    history.replaceState(history.state, "", `#${view.now + 1}`);
  }, ADDRESS_MILLIS);
}

/** Objects that a collection has moved glide to their new places. */
function glide(origins) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const number of fatesSince().moved) {
    const [from, box] = [origins.get(`o${number}`), byId(`o${number}`)];
    if (from && box) box.animate({ transform: [`translateY(${from.y - box.getBoundingClientRect().y}px)`, "none"] }, 500);
  }
}

function show(index, since) {
  view.now = Math.max(0, Math.min(index, LAST));
  view.since = Math.min(since ?? LAST, view.now - 1);
  const origins = new Map([...document.querySelectorAll(".object")].map((box) => [box.id, box.getBoundingClientRect()]));
  byId("slider").value = view.now;
  fill("position", `${view.now + 1} / ${steps.length}`);
  drawNotices();
  drawPanels();
  revealChanges();
  glide(origins);
  keepStepInAddress();
}

const hasEvent = (index) => events[index].length > 0;
/** A line looks the same from either direction: it tells of all that has happened since the line before. */
const showLine = (index) => show(index, seek(index, -1, startsLine));

const MOVES = [
  ["back", "ArrowLeft", () => show(view.now - 1)],
  ["forward", "ArrowRight", () => show(view.now + 1)],
  ["line-back", "ArrowUp", () => showLine(seek(view.now, -1, startsLine))],
  ["line-forward", "ArrowDown", () => showLine(seek(view.now, 1, startsLine))],
  ["over", "o", () => show(stepOver(view.now), view.now)],
  ["event-back", "p", () => show(seek(view.now, -1, hasEvent))],
  ["event-forward", "n", () => show(seek(view.now, 1, hasEvent))],
  [null, "Home", () => show(0)],
  [null, "End", () => show(LAST)],
];
for (const [id, , move] of MOVES) if (id) byId(id).onclick = move;
document.onkeydown = (event) => {
  const move = MOVES.find(([, key]) => key.toLowerCase() === event.key.toLowerCase())?.[2];
  if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  move();
};

const stepInAddress = () => (Number.parseInt(location.hash.slice(1), 10) || 1) - 1;
byId("slider").max = LAST;
byId("slider").oninput = (event) => show(Number(event.target.value));
byId("threads").onscroll = drawArrows;
byId("heap").onscroll = drawArrows;
window.onresize = revealChanges;
window.onhashchange = () => show(stepInAddress());
view.now = stepInAddress();
view.since = view.now - 1;
startPage(() => {
  document.title = label("title");
  fill("tabs", TABS.map((name) => Object.assign(make("button", label(name)), {
    id: `${name}-tab`,
    onclick: () => {
      showTab(name);
      revealChanges();
    },
  })));
  showTab(view.tab);
  drawMarks();
  show(view.now, view.since);
});
