"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

/** Makes `<tag class="a b">` from "tag.a.b". Strings become text nodes, so no name is ever read as markup. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function fill(id, ...children) {
  document.getElementById(id).replaceChildren(...make("div", children).childNodes);
}

function size(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 * 1024 ? `${Math.floor(bytes / 1024)} KB` : `${(bytes / 1024 / 1024).toFixed(1)} MB`;
}

