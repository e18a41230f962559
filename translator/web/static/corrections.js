// A correction is {key, subject, value}, as an entry of a settings file is. Here are its text and its form.

import { $, element, refill } from "./dom.js";

/** "m n", "(m, n)", "3x4" and "..., n" are shapes. "n + 1" is one size. */
export function sizesOf(text) {
  const inner = text.trim().replace(/^\(([^()]*)\)$|^\[(.*)\]$/, "$1$2").replace(/^\s*(\.\.\.|…)/, "");
  const parts = inner.split(/,|×|\\times|(?<=\d)x(?=\d)/);
  const sizes = (parts.length > 1 ? parts : inner.split(/(?<![-+*/\s])\s+(?![-+*/\s])/)).map((size) => size.trim()).filter(Boolean);
  return sizes.map((size) => (/^\d{1,15}$/.test(size) ? Number(size) : size));
}

const words = (text) => text.trim();
const SYMBOL = "symbol";

// For each option of `translate`: its word, what it is about, a sample value, and how its value is read.
export const OPTIONS = {
  shapes: { word: "shape", subject: SYMBOL, sample: "m, n", read: sizesOf },
  roles: { word: "role", subject: SYMBOL, sample: "parameter", read: words },
  readings: { word: "reading", subject: "question", sample: "answer", read: words },
  outputs: { word: "return", subject: SYMBOL, read: () => true },
  name: { word: "name", sample: "layer", read: words },
  examples: { word: "example", subject: SYMBOL, sample: "8, 3, 32, 32", read: sizesOf },
  batch_axes: { word: "batch axes", sample: "1", read: (text) => (/^\d+$/.test(text.trim()) ? Number(text) : text) },
  scan: { word: "scan", sample: "t", read: words },
  logs: { word: "as logarithm", subject: SYMBOL, read: () => true },
  macros: { word: "macros", sample: "\\newcommand{\\R}{\\mathbb{R}}", read: words },
  strict: { word: "strict", read: (text) => text !== "false" },
};

export function correction(key, subject, text) {
  return { key, subject: OPTIONS[key].subject ? subject : null, value: OPTIONS[key].read(text) };
}

export function textOf({ key, value }) {
  if (!OPTIONS[key].sample) return value === false ? "false" : "";
  // A lone size with a space in it needs a comma to stay one size.
  return Array.isArray(value) ? value.join(", ") + (value.length === 1 && /\s/.test(value[0]) ? "," : "") : String(value);
}

export const same = (one, other) => one.key === other.key && one.subject === other.subject;

/** A change with no value takes its correction out. */
export function changed(corrections, change) {
  const replaced = corrections.map((old) => (same(old, change) ? change : old));
  return (replaced.includes(change) ? replaced : [...replaced, change]).filter(({ value }) => value !== null);
}

function chip(entry, remark, remove) {
  const value = Array.isArray(entry.value) ? `(${entry.value.join(", ")})` : textOf(entry);
  const text = [entry.subject, value].filter(Boolean).join(" = ");
  const { word } = OPTIONS[entry.key];
  const name = `Remove ${word} ${entry.subject ?? ""}`.trim();
  return element(
    "li",
    { class: remark ? "idle" : null },
    element("span", { class: "muted" }, word),
    element("code", {}, text),
    remark && element("small", {}, remark),
    remove && element("button", { class: "quiet", "aria-label": name, "data-key": name, onclick: remove }, "×"),
  );
}

export function showCorrections(corrections, view, correct) {
  const isIdle = (entry) => view?.corrections.some((other) => same(entry, other) && !other.used);
  refill($("corrections"), [
    ...corrections.map((entry) => chip(entry, isIdle(entry) && "not used here", () => correct({ ...entry, value: null }))),
    ...(view?.inherited ?? []).map((entry) => chip(entry, "for the whole paper")),
  ]);
}

export function setUpForm(correct) {
  const [key, subject, value] = [$("add-key"), $("add-subject"), $("add-value")];
  key.append(...Object.entries(OPTIONS).map(([name, { word }]) => element("option", { value: name }, word)));
  const fit = () => {
    const option = OPTIONS[key.value];
    subject.hidden = subject.disabled = !option.subject;
    subject.placeholder = subject.ariaLabel = option.subject ?? "";
    value.hidden = value.disabled = !option.sample;
    value.placeholder = option.sample ?? "";
    value.required = option.read !== sizesOf;
  };
  key.addEventListener("change", fit);
  fit();
  $("add").addEventListener("submit", (event) => {
    event.preventDefault();
    correct(correction(key.value, subject.value.trim(), value.value));
    subject.value = value.value = "";
  });
}
