const MB = 1024 * 1024;
const AREA_COLOURS = ["#2f8f5b", "#5a9e3a", "#1d6b4f", "#6f9483", "#7a52b3", "#a8509e", "#b7791f", "#96601a",
  "#5b6b9e", "#6b7785", "#3f5f8f", "#c2410c", "#b0303f", "#a0756c", "#444", "#8a8a8a"];

const code = (text) => make("code", text);
/** A holder, a site or a path. Most of its steps are names from the program, but a root is in words. */
const pathText = (text) => text.split(/( -> | and )/).map(translated);
const detail = (key, ...values) => make("p.faint", phrase(key, ...values));

function drawAreas() {
  const areas = data.areas.map((area, i) => ({ ...area, name: translated(area.name), colour: AREA_COLOURS[i] }));
  drawTreemap("map", areas);
  fill("areas", areas.map((area) => {
    const swatch = make("span.swatch");
    swatch.style.background = area.colour;
    return make("tr", make("td", swatch, area.name), make("td.number", size(area.bytes)));
  }));
  fill("native-sites", data.native_sites.filter((site) => site.bytes >= MB)
    .map((site) => detail("nativeSite", size(site.bytes), code(pathText(site.name)))));
}

function share(bytes, whole, sign = "") {
  const part = make("span");
  part.style.width = `${(100 * bytes) / whole}%`;
  return [make("span.size.number", sign, size(bytes)), make("span.bar", part)];
}

function fold(isOpen, heading, ...body) {
  const details = make("details", make("summary", heading), body);
  details.open = isOpen;
  return details;
}

function branch(node, whole) {
  const heading = [share(node.bytes, whole), code(pathText(node.field)), " ",
    make("span.faint", node.type, node.references > 1 && label("times", node.references))];
  if (!node.children.length) return make("div.childless", heading);
  return fold(node.children.length < 6, heading, node.children.map((child) => branch(child, whole)));
}

const classPart = (part) => detail("instances", size(part.bytes), part.objects, code(part.name));

function holder(retainer, amount, isMarked, remark) {
  return fold(isMarked,
    [amount, make(isMarked ? "code.warning" : "code", pathText(retainer.name)),
      make("span.faint", retainer.instances > 1 && label("times", retainer.instances))],
    remark,
    retainer.path !== retainer.name && detail("path", code(pathText(retainer.path))),
    retainer.also_held_by.map((name) => detail("alsoHeld", code(pathText(name)))),
    retainer.direct_bytes > 0 && detail("direct", size(retainer.direct_bytes)),
    retainer.method_area_bytes > 0 && detail("methodArea", size(retainer.method_area_bytes)),
    retainer.classes.filter((part) => part.bytes >= retainer.bytes / 20).map(classPart),
    retainer.sites.filter((site, i) => i === 0 || site.bytes >= retainer.bytes / 20)
      .map((site) => detail("site", size(site.bytes), code(pathText(site.name)))),
    retainer.tree.children.length > 0 && branch(retainer.tree, retainer.bytes));
}

function drawGrowth(growth) {
  byId("growth-section").hidden = !growth;
  if (!growth) return;
  const { seconds, gained_bytes: gained, retainers } = growth;
  fill("growth",
    make("p", label(gained < 0 ? "shrunk" : "grown", Math.round(seconds), size(Math.abs(gained))),
      retainers.length === 0 && label("noGrowth")),
    retainers.map((retainer, i) => holder(retainer, share(retainer.gained_bytes, retainers[0].gained_bytes, "+"),
      i === 0, detail("now", size(retainer.bytes)))));
}

function drawRetainers() {
  const { heap, retainers } = data;
  const whole = Math.max(heap.reachable_bytes, retainers.reduce((sum, retainer) => sum + retainer.bytes, 0));
  fill("retainers",
    make("p", label("reachable", size(heap.reachable_bytes), heap.objects),
      label("inUse", size(heap.used_bytes), size(heap.max_bytes)),
      retainers.length > 0 && !retainers[0].stands_out && label("noneStandsOut")),
    heap.caveat && make("p.warning", translated(heap.caveat)),
    retainers.map((retainer) => holder(retainer, share(retainer.bytes, whole), retainer.stands_out)),
    fold(false, label("byClass"), heap.classes.map(classPart)));
}

function drawWaste(wastes) {
  byId("waste-section").hidden = wastes.length === 0;
  fill("waste", wastes.map((waste) => make("div.childless", share(waste.bytes, wastes[0].bytes),
    phrase("wasted", waste.count.toLocaleString("en"), translated(waste.kind), code(pathText(waste.holder))))));
}

function drawParked({ stacks, bytes, places }) {
  byId("parked-section").hidden = stacks === 0;
  fill("parked", make("p", label("parkedStacks", stacks, size(bytes))),
    places.map((place) => make("div", share(place.bytes, bytes), phrase("stacksAt", place.stacks, code(place.name)))));
}

function drawLoaders() {
  fill("loaders", data.loaders.length === 0 && detail("noLoader"),
    data.loaders.map((group) => make("div",
      phrase("loaderGroup", group.count, code(group.type),
        group.classes > 0 ? phrase("classes", group.classes, code(group.example_class)) : label("noClass"),
        size(group.method_area_bytes), size(group.heap_bytes)),
      make("ul", group.pins.map((pin, i) => make("li", i > 0 && label(group.count > 1 ? "andForOne" : "and"),
        translated(pin.condition), pin.path && [": ", make("code.warning", pathText(pin.path))])),
      group.sites.map((site) => make("li.faint", phrase(group.classes > 0 ? "definedAt" : "allocatedAt", code(pathText(site.name)))))))));
}

function drawCharts({ timeline, survivors_by_age: ages, tenuring_threshold: threshold }) {
  const points = [[0, 0], ...timeline.flatMap((pause) => [[pause.seconds, pause.before], [pause.seconds, pause.after]]),
    [data.seconds, data.heap.used_bytes]];
  drawLine(chart("heap", data.seconds, highest(points.map(([, bytes]) => bytes / MB))),
    points.map(([seconds, bytes]) => ({ x: seconds, y: bytes / MB })));
  drawBars(chart("pauses", data.seconds, highest(timeline.map((pause) => pause.pause_ms))),
    timeline.map((pause) => ({ x: pause.seconds, y: pause.pause_ms, full: pause.full, title: `${pause.pause_ms} ms` })), 3);
  fill("pause-legend", phrase("pauseChart", make("span.accent", label("minor")), make("span.warning", label("full"))));
  fill("threshold", label("survivors", threshold));
  drawBars(chart("ages", ages.length, highest(ages) / 1024),
    ages.map((bytes, age) => ({ x: age, y: bytes / 1024, title: label("age", age, size(bytes)) })), 12);
}

function drawCollections(all) {
  drawCharts(all);
  fill("promotions", all.promotions.map((part) => make("tr", make("td", translated(part.name)), make("td.number", size(part.bytes)))));
  fill("promotion-advice", translated(all.promotion_advice));
  fill("collections",
    make("p", label("pauses", all.minor, Math.round(all.minor_ms), all.full, Math.round(all.full_ms))),
    all.freed && make("p", label("reclaimed", size(all.freed.by_counting), size(all.freed.by_tracing))),
    make("table", all.explained.map((full, i) => make("tr",
      make("td.when", make("b", `GC(${full.id})`, full.count > 1 && label("upTo", full.last_id))),
      make("td.number.faint", `${full.seconds.toFixed(3)} s`),
      make("td", translated(full.why),
        full.advice !== all.explained[i - 1]?.advice && make("div.advice", translated(full.advice)))))),
    make("p.warning", translated(all.exhaustion)));
}

startPage(() => {
  fill("summary", label("summary", data.seconds, translated(data.moment),
    data.resident_bytes > 0 ? label("resident", size(data.resident_bytes)) : label("residentUnknown"),
    data.limit_bytes > 0 ? label("limit", size(data.limit_bytes)) : ""));
  drawAreas();
  drawGrowth(data.growth);
  drawRetainers();
  drawWaste(data.waste);
  drawParked(data.parked);
  drawLoaders();
  drawCollections(data.collections);
  fill("notes", data.notes.length === 0 && detail("noNotes"),
    data.notes.map((note) => make("p.code", translated(note))));
});
