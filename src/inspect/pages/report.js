const MB = 1024 * 1024;
const AREA_COLOURS = ["#2f8f5b", "#5a9e3a", "#1d6b4f", "#6f9483", "#7a52b3", "#a8509e", "#b7791f", "#96601a",
  "#5b6b9e", "#6b7785", "#3f5f8f", "#c2410c", "#b0303f", "#a0756c", "#444"];

const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function drawAreas() {
  const areas = data.areas.map((area, i) => ({ ...area, colour: AREA_COLOURS[i] }));
  drawTreemap("map", areas);
  fill("areas", areas.map((area) => {
    const swatch = make("span.swatch");
    swatch.style.background = area.colour;
    return make("tr", make("td", swatch, area.name), make("td.number", size(area.bytes)));
  }));
}

function share(bytes, whole) {
  const part = make("span");
  part.style.width = `${(100 * bytes) / whole}%`;
  return [make("span.size.number", size(bytes)), make("span.bar", part)];
}

function fold(isOpen, heading, ...body) {
  const details = make("details", make("summary", heading), body);
  details.open = isOpen;
  return details;
}

function branch(node, whole) {
  const heading = [share(node.bytes, whole), make("code", node.field), " ", make("span.faint", node.type)];
  if (!node.children.length) return make("div.childless", heading);
  return fold(node.children.length < 6, heading, node.children.map((child) => branch(child, whole)));
}

function drawRetainers() {
  const { heap, retainers } = data;
  const whole = Math.max(heap.reachable_bytes, ...retainers.map((retainer) => retainer.bytes));
  const part = (amount) => make("p.faint", `${size(amount.bytes)} in ${counted(amount.objects, "instance")} of `,
    make("code", amount.name));
  fill("retainers",
    make("p", `${size(heap.reachable_bytes)} in ${counted(heap.objects, "object")} is strongly reachable. `,
      `The heap has ${size(heap.used_bytes)} in use, of at most ${size(heap.max_bytes)}. `,
      retainers.length > 0 && !retainers[0].stands_out && "No holder stands out."),
    heap.caveat && make("p.warning", heap.caveat),
    retainers.map((retainer) => fold(retainer.stands_out,
      [share(retainer.bytes, whole), make(retainer.stands_out ? "code.warning" : "code", retainer.path)],
      retainer.direct_bytes > 0 && make("p.faint", `${size(retainer.direct_bytes)} in direct buffers or arenas`),
      retainer.classes.filter((amount) => amount.bytes >= retainer.bytes / 20).map(part),
      retainer.sites.map((site) => make("p.faint", `about ${size(site.bytes)} allocated at `, make("code", site.name))),
      branch(retainer.tree, whole))),
    fold(false, "By class", heap.classes.map(part)));
}

function drawParked({ stacks, bytes, places }) {
  byId("parked-section").hidden = stacks === 0;
  fill("parked", make("p", `${counted(stacks, "parked stack")}, with ${size(bytes)} of the heap.`),
    places.map((place) => make("div", share(place.bytes, bytes), `${counted(place.stacks, "stack")} at `,
      make("code", place.name))));
}

function drawLoaders() {
  fill("loaders", data.loaders.length === 0 && make("p.faint", "The program has no class loader of its own."),
    data.loaders.map((group) => make("div", `${counted(group.count, "instance")} of `, make("code", group.type),
      `, with ${counted(group.classes, "class", "classes")} such as `, make("code", group.example_class),
      `: ${size(group.method_area_bytes)} of method area and ${size(group.heap_bytes)} of heap`,
      make("ul", group.pins.map((pin, i) => make("li", i > 0 && (group.count > 1 ? "and, for at least one, " : "and "),
        pin.condition, pin.path && [": ", make("code.warning", pin.path)]))))));
}

function drawCharts({ timeline, survivors_by_age: ages, tenuring_threshold: threshold }) {
  const points = [[0, 0], ...timeline.flatMap((pause) => [[pause.seconds, pause.before], [pause.seconds, pause.after]]),
    [data.seconds, data.heap.used_bytes]];
  drawLine(chart("heap", data.seconds, highest(points.map(([, bytes]) => bytes / MB))),
    points.map(([seconds, bytes]) => ({ x: seconds, y: bytes / MB })));
  drawBars(chart("pauses", data.seconds, highest(timeline.map((pause) => pause.pause_ms))),
    timeline.map((pause) => ({ x: pause.seconds, y: pause.pause_ms, full: pause.full, title: `${pause.pause_ms} ms` })), 3);
  fill("threshold", `Survivors of the last minor pause, KB, by age (promoted at ${threshold})`);
  drawBars(chart("ages", ages.length, highest(ages) / 1024),
    ages.map((bytes, age) => ({ x: age, y: bytes / 1024, title: `age ${age}: ${size(bytes)}` })), 12);
}

function drawCollections(all) {
  drawCharts(all);
  fill("promotions", all.promotions.map((part) => make("tr", make("td", part.name), make("td.number", size(part.bytes)))));
  fill("promotion-advice", all.promotion_advice);
  fill("collections",
    make("p", `${counted(all.minor, "minor pause")} took ${Math.round(all.minor_ms)} ms, `,
      `and ${counted(all.full, "full one")} ${Math.round(all.full_ms)} ms.`),
    make("table", all.explained.map((full, i) => make("tr",
      make("td.when", make("b", `GC(${full.id})`, full.count > 1 && ` to GC(${full.last_id})`)),
      make("td.number.faint", `${full.seconds.toFixed(3)} s`),
      make("td", full.why, full.advice !== all.explained[i - 1]?.advice && make("div.advice", full.advice))))),
    make("p.warning", all.exhaustion));
}

startPage(() => {
  fill("summary", `After ${data.seconds} s, ${data.moment}: `,
    data.resident_bytes > 0 ? `${size(data.resident_bytes)} is resident` : "what is resident is unknown",
    data.limit_bytes > 0 && `, under a limit of ${size(data.limit_bytes)}`, ".");
  drawAreas();
  drawRetainers();
  drawParked(data.parked);
  drawLoaders();
  drawCollections(data.collections);
  fill("notes", data.notes.length === 0 && make("p.faint", "No jar is corrupt, and no uncaught error points at one."),
    data.notes.map((note) => make("p.code", note)));
});
