"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

/** Characters that would show as boxes, or reorder the text around them. */
const CONTROLS = /(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu;
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Makes `<tag class="a b">` from "tag.a.b". Strings become text nodes, so no name is ever read as markup. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  element.append(...children.flat(Infinity).filter((child) => child || child === 0)
    .map((child) => (typeof child === "string" ? child.replace(CONTROLS, escaped) : child)));
  return element;
}

function fill(id, ...children) {
  document.getElementById(id).replaceChildren(...make("div", children).childNodes);
}

function size(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes < 2 ** 20) return `${Math.floor(bytes / 1024)} KB`;
  return bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(1)} MB` : `${(bytes / 2 ** 30).toFixed(2)} GB`;
}

