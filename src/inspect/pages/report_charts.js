/* The report's drawings. Each fills an <svg> that has a viewBox. */

const highest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
const bytesOf = (parts) => parts.reduce((sum, part) => sum + part.bytes, 0);

/** Divides a box among parts, the largest first: about half of the bytes go to either side of a cut across its length. */
function tiles(parts, box) {
  if (parts.length <= 1) return parts.map((part) => ({ ...part, ...box }));
  let count = 1;
  while (bytesOf(parts.slice(0, count + 1)) <= bytesOf(parts) / 2) count++;
  const [start, length] = box.width > box.height ? ["x", "width"] : ["y", "height"];
  const cut = (box[length] * bytesOf(parts.slice(0, count))) / bytesOf(parts);
  return [...tiles(parts.slice(0, count), { ...box, [length]: cut }),
    ...tiles(parts.slice(count), { ...box, [start]: box[start] + cut, [length]: box[length] - cut })];
}

/** Each part has a name, bytes and a colour. */
function drawTreemap(id, parts) {
  const { width, height } = byId(id).viewBox.baseVal;
  const sorted = parts.filter((part) => part.bytes > 0).sort((a, b) => b.bytes - a.bytes);
  fill(id, tiles(sorted, { x: 0, y: 0, width, height }).map((tile) => shape("g", { transform: `translate(${tile.x},${tile.y})` },
    shape("rect", { rx: 3, fill: tile.colour, width: Math.max(tile.width - 2, 0), height: Math.max(tile.height - 2, 0) }),
    shape("title", {}, `${tile.name}: ${size(tile.bytes)}`),
    shape("text", { x: 7, y: 18 }, tile.name), shape("text", { x: 7, y: 35 }, size(tile.bytes)))));
  for (const cell of byId(id).children) {
    const tile = cell.firstChild;
    const texts = [...cell.querySelectorAll("text")];
    const fits = tile.height.baseVal.value > 40 && texts.every((text) => text.getComputedTextLength() + 12 < tile.width.baseVal.value);
    if (!fits) for (const text of texts) text.remove();
  }
}

/** About `count` round numbers from zero, of which the last is at least `end`. */
function ticks(end, count) {
  const power = 10 ** Math.floor(Math.log10(end / count));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power * count >= end * 0.999);
  return Array.from({ length: Math.ceil(end / gap) + 1 }, (_, i) => Number((i * gap).toPrecision(6)));
}

/** Draws the axes of a chart that starts at zero, and returns it with its scales. */
function chart(id, right, top) {
  const svg = byId(id);
  const { width, height } = svg.viewBox.baseVal;
  const levels = ticks(top || 1, 4);
  const x = (value) => 44 + ((width - 56) * value) / (right || 1);
  const y = (value) => height - 20 - ((height - 28) * value) / levels.at(-1);
  fill(id, shape("g", { class: "axis" },
    shape("path", { d: `M${x(0)} ${y(levels.at(-1))}V${y(0)}H${width - 12}` }),
    ticks(right || 1, 8).filter((tick) => tick <= right)
      .map((tick) => shape("text", { x: x(tick), y: y(0) + 15, "text-anchor": "middle" }, tick)),
    levels.map((tick) => shape("text", { x: x(0) - 6, y: y(tick) + 4, "text-anchor": "end" }, tick))));
  return { svg, x, y };
}

function drawLine({ svg, x, y }, points) {
  svg.append(shape("path", { class: "used", d: `M${points.map((point) => `${x(point.x)},${y(point.y)}`).join("L")}` }));
}

function drawBars({ svg, x, y }, bars, width) {
  for (const bar of bars) {
    const box = { x: x(bar.x) - width / 2, y: y(bar.y), width, height: y(0) - y(bar.y) };
    svg.append(shape("rect", { class: bar.full ? "full" : "minor", ...box }, shape("title", {}, bar.title)));
  }
}
