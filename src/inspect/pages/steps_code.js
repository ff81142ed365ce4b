/* The source, the bytecode and the output. */

const listings = {};

/** A line that must be broken goes on a little deeper than it began. */
function listingRow(number, text) {
  const row = make("div", make("span.number", number), text);
  row.style.setProperty("--hang", `${7 + Math.min(text.replaceAll("\t", "    ").search(/\S|$/), 16)}ch`);
  return row;
}

/** Draws the rows of `subject` unless they are there already, and marks some by their numbers. */
function listing(id, subject, rows, current, calling = []) {
  if (listings[id]?.subject !== subject) {
    const elements = new Map(rows().map(([number, text]) => [number, listingRow(number, text)]));
    listings[id] = { subject, elements };
    fill(id, [...elements.values()]);
  }
  for (const row of byId(id).querySelectorAll(".current, .calling")) row.className = "";
  for (const number of calling) listings[id].elements.get(number)?.classList.add("calling");
  listings[id].elements.get(current)?.setAttribute("class", "current");
}

function drawCode() {
  const place = places[view.now];
  const { method } = place ?? places[LAST - 1];
  const source = entryAt(`s${method.source}`, LAST);
  const standing = entriesAt("t", view.now).flatMap(([, thread]) => (thread.frames ?? []).map(placeOf));
  const callers = standing.length > 0 || data.capped ? standing : [places[LAST - 1]];
  const lines = () => source.text.replace(/^\uFEFF/, "").trimEnd().split(/\r\n?|\n/).map((text, i) => [i + 1, text]);
  fill("source-name", label("source"), " ", make("span.faint", source?.name));
  listing("source", source ?? language, source ? lines : () => [["", label("noSource")]], place?.line,
    callers.filter((caller) => caller.method.source === method.source).map((caller) => caller.line));
  fill("method-name", label("bytecode"), " ", make("span.faint", place?.method.name));
  listing("bytecode", place?.method ?? null, () => (place ? method.code.map(({ bci, text }) => [bci, text]) : []), place?.bci);
}

function drawOutput() {
  const past = steps.slice(0, view.now + 1);
  const pieces = past.flatMap((step, index) => (step.output ?? []).map(({ error, text }) => {
    const piece = make(error ? "span.error" : "span", text.replaceAll("\r\n", "\n"));
    piece.classList.toggle("changed", index > view.since);
    return piece;
  }));
  fill("output", pieces.length > 0 ? pieces : make("span.faint", label("noOutput")),
    past.some((step) => step.outputCut) && make("div.warning", label("outputCut")));
}
