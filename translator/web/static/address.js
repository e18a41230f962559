// The state in the address, after the #:  #latex=y%3DWx&backend=torch&shapes.W=m%2C+n
// Links are passed on, so these names stay. An equation's corrections are in the settings file, not here.

import { OPTIONS, correction, textOf } from "./corrections.js";

const BACKENDS = ["numpy", "torch", "jax"];
const CLASSES = ["module", "optimizer"];

export function stateOf(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const equation = given.get("equation") ?? "";
  const corrections = [];
  for (const [name, text] of equation ? [] : given) {
    const [key, ...subject] = name.split(".");
    if (Object.hasOwn(OPTIONS, key)) corrections.push(correction(key, subject.join("."), text));
  }
  const form = CLASSES.find((name) => name === given.get("form")) ?? "function";
  return {
    latex: given.get("latex") ?? "",
    equation,
    corrections,
    form,
    backend: form !== "function" ? "torch" : (BACKENDS.find((name) => name === given.get("backend")) ?? "numpy"),
    checks: given.get("checks") !== "no",
    optimize: given.get("optimize") !== "no",
  };
}

export function hashOf(state) {
  const hash = new URLSearchParams(state.equation ? { equation: state.equation } : { latex: state.latex });
  for (const entry of state.equation ? [] : state.corrections) {
    hash.append(entry.subject === null ? entry.key : `${entry.key}.${entry.subject}`, textOf(entry));
  }
  if (state.form !== "function") hash.set("form", state.form);
  else if (state.backend !== "numpy") hash.set("backend", state.backend);
  if (!state.checks) hash.set("checks", "no");
  if (!state.optimize) hash.set("optimize", "no");
  return `#${hash}`;
}
