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

const byId = (id) => document.getElementById(id);

function fill(id, ...children) {
  byId(id).replaceChildren(...make("div", children).childNodes);
}

function size(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes < 2 ** 20) return `${Math.floor(bytes / 1024)} KB`;
  return bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(1)} MB` : `${(bytes / 2 ** 30).toFixed(2)} GB`;
}

/** Makes an element of a drawing. */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...make("div", children).childNodes);
  return element;
}

/** A page's LABELS has a text for each of these, in which {0} stands for the first value; or a function of the values. */
const LANGUAGES = [{ code: "en", name: "English" }, { code: "zh-Hans", name: "中文" }];
const LANGUAGE_KEY = "tenure-language";

/** A browser may forbid a page to store anything, so the history's entry has the choice too. */
function rememberedLanguage() {
  try {
    return localStorage.getItem(LANGUAGE_KEY);
  } catch {
    return history.state;
  }
}

function rememberLanguage(code) {
  try {
    localStorage.setItem(LANGUAGE_KEY, code);
  } catch {
    history.replaceState(code, "");
  }
}

let language = (rememberedLanguage() ?? navigator.language).startsWith("zh") ? 1 : 0;

/** A label as children for `make`, so its values may be elements. */
function phrase(key, ...values) {
  const wording = LABELS[key][language];
  const text = typeof wording === "function" ? wording(...values) : wording;
  return text.split(/\{(\d)\}/).map((part, i) => (i % 2 ? values[part] : part));
}

const label = (key, ...values) => phrase(key, ...values).join("");

const PART = /([{[]\d[}\]])/;
let patterns;

function patternOf(english) {
  const pieces = english.split(PART).map((piece, i) => (i % 2 ? `(?<part${piece[1]}>.+?)` : piece.replace(/\W/g, "\\$&")));
  return new RegExp(`^${pieces.join("")}$`, "s");
}

/**
 * A text of the VM's, which writes only English, in the reader's language. A page's CHINESE has such texts as its keys.
 * In them, {0} stands for a name or a number, and [0] for a part that is translated in its turn. The longest fits first.
 */
function translated(text) {
  if (language === 0 || !text) return text;
  patterns ??= Object.keys(CHINESE).sort((a, b) => b.length - a.length).map((english) => [patternOf(english), CHINESE[english]]);
  const [pattern, chinese] = patterns.find(([each]) => each.test(text)) ?? [];
  if (!pattern) return text;
  const parts = pattern.exec(text).groups;
  return chinese.split(PART).map((piece, i) => {
    if (i % 2 === 0) return piece;
    return piece[0] === "[" ? translated(parts[`part${piece[1]}`]) : parts[`part${piece[1]}`];
  }).join("");
}

/** Calls `draw` now, and whenever the button #language changes the language. */
function startPage(draw) {
  const next = () => (language + 1) % LANGUAGES.length;
  const translate = () => {
    document.documentElement.lang = LANGUAGES[language].code;
    Object.assign(byId("language"), { textContent: LANGUAGES[next()].name, lang: LANGUAGES[next()].code });
    for (const element of document.querySelectorAll("[data-label]")) element.textContent = label(element.dataset.label);
    draw();
  };
  byId("language").onclick = () => {
    language = next();
    rememberLanguage(LANGUAGES[language].code);
    translate();
  };
  translate();
}
