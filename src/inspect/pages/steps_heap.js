/* The objects, by space, with those that are alike folded. Whether one is alive is the VM's word, never the page's. */

const SPACES = ["eden", "survivor", "old"];
const LARGEST_UNFOLDED_GROUP = 5;
const LONGEST_UNFOLDED_VALUES = 12;
const MOST_PINNED = 4;

const isObject = (content) => typeof content === "number";
const membersOf = (object) => [...object.fields.map((field) => field.value), ...(object.items ?? object.pairs ?? [])];
const slotsOf = (frame) => [...frame.locals, ...frame.stack];
const inFlight = () => places[view.now]?.exception?.object;
const reachOf = (number, index) => entryAt(`r${number}`, index)?.reach;

/** The objects that the drawn frames and statics lead to. Any other that is alive has a holder outside the picture. */
function pictured() {
  const found = new Set([
    inFlight(),
    ...entriesAt("t", view.now).flatMap(([, thread]) => (thread.frames ?? []).flatMap(slotsOf)),
    ...entriesAt("c", view.now).flatMap(([, type]) => type.statics.map((field) => field.value)),
  ].filter(isObject));
  for (const number of found) {
    const object = entryAt(`o${number}`, view.now);
    for (const member of object ? membersOf(object).filter(isObject) : []) found.add(member);
  }
  return found;
}

function hasChanged(number, object) {
  const before = entryAt(`o${number}`, view.since);
  if (before === object && reachOf(number, view.since) === reachOf(number, view.now)) return false;
  const summary = (each, index) => each && JSON.stringify([membersOf(each), each.text, each.size, reachOf(number, index)]);
  return view.since >= 0 && summary(before, view.since) !== summary(object, view.now);
}

function drawLayout(object) {
  const row = (offset, name, content) => make("tr", make("td.code.faint", `+${offset}`), make("td", name), make("td", content));
  const header = [label("classPointer"), label("age", object.age), object.hash && label("hash", object.hash.toString(16)),
    object.locked && label("locked")];
  const parts = object.stride
    ? [{ offset: 8, bytes: 4, name: "length" }, { offset: object.base, bytes: object.size * object.stride, name: label("elements") }]
    : [...object.fields].sort((a, b) => a.offset - b.offset);
  const rows = [row(0, label("header"), `8 B: ${header.filter(Boolean).join(", ")}`)];
  let end = 8;
  for (const part of [...parts, { offset: object.bytes, bytes: 0 }]) {
    if (part.offset > end) rows.push(row(end, make("span.faint", label(object.whole ? "padding" : "hidden")), size(part.offset - end)));
    if (part.bytes > 0) rows.push(row(part.offset, part.name, size(part.bytes)));
    end = part.offset + part.bytes;
  }
  const { tlab } = entryAt("h0", view.now);
  return make("div.layout", make("div.code", `${object.type} · 0x${object.address.toString(16)} · ${size(object.bytes)}`),
    object.address >= tlab.start && object.address < tlab.top &&
      make("div.faint", label("tlab", size(tlab.top - tlab.start), size(tlab.end - tlab.start))),
    make("table", rows));
}

/** As [first, last] indices. A long run of one value, as in a new array, is drawn once. */
function runsOf(items, earlier) {
  const runs = [];
  for (let first = 0, end = 1; first < items.length; first = end, end++) {
    while (items[end] === items[first] && earlier?.[end] === earlier?.[first]) end++;
    if (end - first > LONGEST_UNFOLDED_VALUES) runs.push([first, end - 1]);
    else for (let i = first; i < end; i++) runs.push([i, i]);
  }
  return runs;
}

function drawContents(object, before) {
  const { items, pairs } = object;
  if (!items && !pairs) return null;
  const isIndexed = object.stride || /List|Vector|Stack/.test(object.type);
  const keyBefore = (key) => (before.pairs ?? []).findIndex((each, i) => i % 2 === 0 && each === key);
  const pair = (key, i) => {
    const at = keyBefore(key);
    return make("span.member.pair", slot(key, before.pairs?.[at]), "→", slot(pairs[i + 1], at < 0 ? undefined : before.pairs[at + 1]));
  };
  const itemBefore = (item, i) => (isIndexed ? before.items?.[i] : before.items?.find((each) => each === item));
  const members = items
    ? runsOf(items, before.items).map(([i, last]) => make("span.member.item",
      (isIndexed || last > i) && make("span.index", last > i ? `${i}–${last}` : i), slot(items[i], itemBefore(items[i], i))))
    : pairs.map((key, i) => i % 2 === 0 && pair(key, i)).filter(Boolean);
  const unseen = object.size - (items?.length ?? pairs.length / 2);
  const isEntry = pairs && /(Node|Entry)$/.test(object.type);
  return [object.size >= 0 && !isEntry && make("span.faint", label(object.stride ? "length" : "size", object.size)), members,
    unseen > 0 && make("span.faint", label("moreItems", unseen)),
    object.size < 0 && make("span.faint", label("moreUncounted"))];
}

const fieldName = ({ name }) => (/^arg\$\d+$/.test(name) ? make("span.faint", label("captured")) : make("span.code", name));

/** Only the reference-counting collector has one, and only for an old object. */
function drawCount(number) {
  const entry = entryAt(`n${number}`, view.now);
  const isChanged = entry !== entryAt(`n${number}`, view.since);
  return entry && make(isChanged ? "span.faint.count.changed" : "span.faint.count", label(entry.stuck ? "stuck" : "count", entry.count));
}

function drawObject({ number, object, remark, isChanged }) {
  const earlier = entryAt(`o${number}`, view.since);
  const before = earlier ?? object;
  const title = make("button.plain.title", make("b.code", `@${number} ${shortName(object.type)}`));
  title.onclick = () => select(view.selected === number ? null : number);
  title.classList.toggle("changed", isChanged && !earlier);
  const text = objectText(object);
  const box = make("div.box.object", make("div.row", title,
    remark && make(remark === "elsewhere" ? "span.faint" : "span.warning", label(remark)),
    text !== undefined && make(text === objectText(before) ? "span.code.text" : "span.code.text.changed", text),
    object.fields.map((field, i) => make("span.member.field", fieldName(field), " ", slot(field.value, before.fields[i].value))),
    drawContents(object, before), drawCount(number)),
  number === view.selected && drawLayout(object));
  box.classList.toggle("garbage", remark === "garbage");
  box.classList.toggle("selected", number === view.selected);
  box.classList.toggle("fresh", isChanged);
  box.id = `o${number}`;
  return box;
}

/** A folded group still shows the members that the reader is likely to look for. */
function drawGroup(key, members, inUse) {
  const [{ object, remark, isOfJdk }] = members;
  if (members.length <= LARGEST_UNFOLDED_GROUP && !isOfJdk && !isLiteral(object)) return members.map(drawObject);
  const isWanted = (member) => !isOfJdk && !isLiteral(member.object) && member.isChanged;
  const pinned = new Set([...members.filter(isWanted).slice(-MOST_PINNED),
    ...members.filter((member) => member.number === view.selected || inUse.has(member.number))]);
  if (pinned.size === members.length) return members.map(drawObject);
  const heading = isOfJdk ? `${members.length} ${label("keptByJdk")}` : `${members.length} × ${shortName(object.type)}`;
  return make("div.group", folder(key, heading, remark && !isOfJdk && [" · ", make(remark === "elsewhere" ? "span" : "span.warning", label(remark))]),
    members.filter((member) => view.unfolded.has(key) || pinned.has(member)).map(drawObject));
}

function drawHeap() {
  const heap = entryAt("h0", view.now);
  const found = pictured();
  const running = entryAt(`t${steps[view.now].thread}`, view.now)?.frames[0];
  const inUse = new Set(running ? [...slotsOf(running), inFlight()] : []);
  const members = entriesAt("o", view.now).map(([number, object]) => {
    const remark = reachOf(number, view.now) ?? (found.has(number) ? undefined : "elsewhere");
    const isOfJdk = remark === "elsewhere" && (isOfLibrary(object.type) || (shortName(object.type) === "lambda" && object.fields.length === 0));
    return { number, object, remark, isOfJdk, isChanged: hasChanged(number, object) };
  });
  const rank = ({ object, remark, isOfJdk }) => (isOfJdk ? 3 : remark === "garbage" ? 2 : isLiteral(object) ? 1 : 0);
  members.sort((a, b) => rank(a) - rank(b));
  fill("heap", heap.crowded && make("div.warning", label("crowded")),
    SPACES.map((name) => {
      const groups = Map.groupBy(members.filter(({ object }) => object.space === name),
        ({ object, remark, isOfJdk }) => (isOfJdk ? "jdk" : `${object.type} ${remark}`));
      const space = make("div.space", make("h3", `${label(name)} · ${size(heap[name].used)} / ${size(heap[name].budget)}`),
        [...groups].map(([key, group]) => drawGroup(key, group, inUse)));
      return Object.assign(space, { id: name });
    }),
    heap.dropped > 0 && make("div.faint", label("dropped", heap.dropped)));
}
