/* Names and values as Java's source writes them, and the parts that all panels use. */

const isOfLibrary = (type) => /^(java|javax|jdk|sun)\./.test(type);

/** Without the package. The JDK's nested classes keep their outer one, as the program may have a Node of its own. */
function shortName(type) {
  if (type.includes("$$Lambda")) return "lambda";
  const name = type.replace(/^.*\./, "");
  return isOfLibrary(type) ? name.replaceAll("$", ".") : name.replace(/^.*\$(?=[^\d[])/, "");
}

function methodName(method) {
  const [, holder, name] = method.name.match(/^(.*)\.([^.]*)$/s);
  if (name === "<init>") return `new ${shortName(holder)}`;
  if (name === "<clinit>") return label("initializer", shortName(holder));
  const around = name.match(/^lambda\$(.*)\$\d+$/)?.[1];
  return around ? label("lambda", `${shortName(holder)}.${around}`) : `${shortName(holder)}.${name}`;
}

const ESCAPES = { "\0": "\\0", "\n": "\\n", "\t": "\\t", "\r": "\\r", "\\": "\\\\" };

function quoted(text, mark) {
  const escapeOf = (character) => (character === mark ? `\\${mark}` : (ESCAPES[character] ?? character));
  return mark + [...text].map(escapeOf).join("").replace(/\p{Surrogate}/gu, escaped) + mark;
}

const primitiveText = (content) => (content.char === undefined ? content : quoted(String.fromCharCode(content.char), "'"));

/** What an object says in place of fields: a string's characters, a box's value, a name or a message. */
function objectText(object, most = Infinity) {
  if (object.boxed !== undefined) return primitiveText(object.boxed);
  if (object.mirrors) return `${shortName(object.mirrors)}.class`;
  if (object.text === undefined) return undefined;
  const characters = [...object.text];
  const text = characters.slice(0, most).join("") + (object.cut || characters.length > most ? "…" : "");
  return object.constant ? text : quoted(text, '"');
}

/** Such an object never changes, so a reference to it can show it. */
const isLiteral = (object) => object.type === "java.lang.String" || object.boxed !== undefined || object.mirrors || object.constant;

function link(number, text) {
  if (!entryAt(`o${number}`, view.now)) return make("span.slot.faint", text);
  const button = make("button.slot.reference", text);
  button.dataset.target = number;
  button.onclick = () => select(number);
  return button;
}

/** A number is an object; see value_write and write_member. In a frame or a static, `isRoot`, a reference says more. */
function slot(content, before, isRoot = false) {
  let element;
  if (typeof content === "number") {
    const object = entryAt(`o${content}`, view.now);
    const text = object && isLiteral(object) ? objectText(object, 24) : undefined;
    element = link(content, isRoot && object ? `@${content} ${text ?? shortName(object.type)}` : (text ?? `@${content}`));
  } else if (content.unfollowed) {
    element = make("span.slot.faint", label("unfollowed", shortName(content.unfollowed)));
  } else {
    element = make("span.slot", primitiveText(content));
  }
  element.classList.toggle("changed", view.since >= 0 && JSON.stringify(content) !== JSON.stringify(before));
  return element;
}

/** A heading that folds and unfolds what has this key. */
function folder(key, ...heading) {
  const button = make("button.plain.faint.folder", view.unfolded.has(key) ? "▾ " : "▸ ", heading);
  button.setAttribute("aria-expanded", view.unfolded.has(key));
  button.onclick = () => {
    if (!view.unfolded.delete(key)) view.unfolded.add(key);
    drawPanels();
    drawArrows();
  };
  return button;
}

/** Scrolls a pane as little as it must to show the element, or its start, with some room around it. */
function reveal(id, element, room = 4) {
  if (!element) return;
  const [pane, box] = [byId(id), element].map((each) => each.getBoundingClientRect());
  const margin = Math.max(0, Math.min(room, (pane.height - box.height) / 2));
  const [above, below] = [box.top - pane.top - margin, box.bottom - pane.bottom + margin];
  if (above < 0 || below > 0) byId(id).scrollTop += above < 0 ? above : Math.min(above, below);
}
