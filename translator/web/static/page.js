// The page: one state, and what follows from each change of it.

import { hashOf, stateOf } from "./address.js";
import { changed, setUpForm, showCorrections } from "./corrections.js";
import { $, copyOnClick, download, element } from "./dom.js";
import { entriesOf, markCurrent, moveByKey, nextToCheck, showPaper } from "./paper.js";
import { fitDrawing, showAlternatives, showMarks, showReading } from "./reading.js";
import { Newest, Refusal, ask } from "./requests.js";

const TYPING_PAUSE = 120; // milliseconds
const FIRST_FORMULA = String.raw`\mathrm{FFN}(x) = \mathrm{GELU}(x W_1 + b_1) W_2 + b_2`;
const NOTHING = {
  latex: "", error: null, symbols: [], questions: [], warnings: [], notes_html: [], corrections: [], inherited: [],
  code: "", code_html: "", helpers_html: "", command: "", python: "",
};

const formulas = new Newest("formula");
const alternatives = new Newest("alternatives");
const papers = new Newest("paper");
const main = document.querySelector("main");

let state = stateOf(location.hash);
let view = NOTHING;
let roles = [];
let paper = null;
let typing = null;
let saving = Promise.resolve();
const unsaved = []; // the equation of each save that has not ended
let failedSave = null; // stays in sight until the user does something else

function showTrouble(refusal) {
  if (refusal && !(refusal instanceof Refusal)) throw refusal;
  const shown = refusal ?? failedSave;
  $("trouble").hidden = !shown;
  $("trouble").replaceChildren(...(shown ? [element("b", {}, shown.message), " ", shown.help] : []));
}

function showState() {
  const entry = paper && entriesOf(paper).find(({ id }) => id === state.equation);
  if (!state.equation && $("latex").value !== state.latex) $("latex").value = state.latex;
  $("latex").readOnly = $("gallery").hidden = Boolean(state.equation);
  $("edit-copy").hidden = !state.equation;
  $("heading").textContent = entry?.title ?? "LaTeX";
  $("place").textContent = entry
    ? [entry.label, entry.place, entry.kind].filter(Boolean).join(" · ")
    : paper ? "with the paper’s macros, shapes and functions" : "";
  $("place").title = $("place").textContent;
  $("kept").textContent = entry ? `saved in ${paper.settings}` : "kept in the address";
  document.title = [entry?.title, paper?.title, "tex2tensor"].filter(Boolean).join(" · ");
  for (const radio of document.getElementsByName("backend")) radio.checked = radio.value === state.backend;
  for (const radio of document.getElementsByName("form")) radio.checked = radio.value === state.form;
  $("checks").checked = state.checks;
  $("checks").disabled = state.form === "optimizer";
  $("optimize").checked = state.optimize;
}

function showView() {
  if (state.equation) $("latex").value = view.latex;
  showReading(view, roles, correct);
  showCorrections(state.corrections, view, correct);
  $("definition").innerHTML = view.code_html;
  $("helpers").hidden = !view.helpers_html;
  $("helpers").lastChild.innerHTML = view.helpers_html;
  // A line may break before a flag, but not within it.
  const words = view.command.split(/(--[a-z-]+)/);
  $("command").replaceChildren(...words.map((word, at) => (at % 2 ? element("span", { class: "flag" }, word) : word)));
  $("python").textContent = view.python;
  $("recipes").hidden = $("download").disabled = $("copy-code").disabled = !view.code;
}

/** What is on show belongs to an earlier state, and so does any answer that is still on its way. */
function outdate() {
  clearTimeout(typing);
  formulas.cancel();
  alternatives.cancel();
  main.ariaBusy = "true";
  $("alternatives").classList.add("stale");
}

async function refresh() {
  outdate();
  const isInFile = state.equation && !unsaved.includes(state.equation);
  const request = { ...state, corrections: isInFile ? null : state.corrections };
  let refusal = null;
  const answer = await formulas.ask(request).catch((failure) => ((refusal = failure), NOTHING));
  if (!answer) return;
  view = answer;
  if (isInFile) state.corrections = view.corrections;
  showView();
  showTrouble(refusal);
  main.ariaBusy = "false";
  // They are an extra: if they fail, the formula on show is still right.
  const others = view.code ? await alternatives.ask(request).catch(() => ({})) : {};
  if (others) showAlternatives(others.alternatives ?? [], view, correct);
}

async function refreshPaper() {
  const answer = await papers.ask().catch(showTrouble);
  if (!answer || JSON.stringify(answer) === JSON.stringify(paper)) return false;
  paper = answer;
  showPaper(paper, state.equation, openEquation);
  showState();
  return true;
}

/** Take a new state. `record` puts it in the history, so that Back undoes any step but typing. */
function go(changes, record = "pushState") {
  const before = state.equation;
  state = { ...state, ...changes };
  failedSave = null;
  if (hashOf(state) !== location.hash) history[record](null, "", hashOf(state));
  if (state.equation !== before) {
    // The controls on show would correct the wrong equation.
    view = NOTHING;
    showView();
    showAlternatives([], view, correct);
    markCurrent(state.equation)?.scrollIntoView({ block: "nearest" });
  }
  showState();
  refresh();
}

function openEquation(equation) {
  if (equation !== state.equation) go({ equation, corrections: [] });
}

function correct(change) {
  const { equation } = state;
  if (equation) {
    unsaved.push(equation);
    $("status").textContent = "Saving…";
    saving = saving.then(() => save(equation, change));
  }
  go({ corrections: changed(state.corrections, change) });
}

async function save(equation, change) {
  await ask("save", { equation, change }).catch((refusal) => {
    failedSave = new Refusal(`Not saved: ${refusal.message}`, refusal.help);
  });
  unsaved.shift();
  if (unsaved.length) return;
  $("status").textContent = failedSave ? "Not saved" : "Saved";
  refresh();
  refreshPaper();
}

function setUpEditor(gallery) {
  $("latex").addEventListener("input", () => {
    outdate();
    state.latex = $("latex").value;
    $("gallery").value = "";
    showMarks(state.latex, null);
    typing = setTimeout(() => go({}, "replaceState"), TYPING_PAUSE);
  });
  $("gallery").append(...gallery.map(({ title, latex }) => element("option", { value: latex }, title)));
  $("gallery").addEventListener("change", ({ target }) => target.value && go({ latex: target.value, corrections: [] }));
  $("edit-copy").addEventListener("click", () => {
    go({ equation: "", latex: view.latex });
    $("latex").focus();
  });
  setUpForm(correct);
  addEventListener("resize", fitDrawing);
}

function setUpCode() {
  $("code-section").addEventListener("change", ({ target }) => {
    if (target.name === "backend") go({ backend: target.value, form: target.value === "torch" ? state.form : "function" });
    else if (target.name === "form") go({ form: target.value, backend: target.value === "function" ? state.backend : "torch" });
    else go({ [target.id]: target.checked });
  });
  $("download").addEventListener("click", () => download(`${view.name}.py`, view.code));
  copyOnClick($("copy-code"), () => view.code);
  copyOnClick($("copy-command"), () => view.command);
  copyOnClick($("copy-python"), () => view.python);
  copyOnClick($("copy-link"), () => new URL(hashOf(state), location).href);
}

function setUpPaper() {
  $("filter").addEventListener("change", () => showPaper(paper, state.equation, openEquation));
  $("next").addEventListener("click", () => openEquation(nextToCheck(paper, state.equation).id));
  $("sections").addEventListener("keydown", moveByKey);
  $("own-formula").addEventListener("click", (event) => {
    event.preventDefault();
    if (state.equation) go({ equation: "", corrections: [] });
    $("latex").focus();
  });
  $("download-paper").addEventListener("click", () =>
    ask("module", { ...state, corrections: null }).then(({ code }) => download("paper.py", code), showTrouble),
  );
  // The user may be back from editing the paper or its settings.
  addEventListener("focus", () => {
    refreshPaper();
    refresh();
  });
  addEventListener("beforeunload", (event) => unsaved.length && event.preventDefault());
}

async function start() {
  const [server, gallery] = await Promise.all([ask("start"), fetch("gallery.json").then((file) => file.json())]);
  roles = server.roles;
  setUpEditor(gallery);
  setUpCode();
  if (server.has_paper) {
    setUpPaper();
    await refreshPaper();
  }
  const given = new URLSearchParams(location.hash.slice(1));
  if (!given.has("latex") && !given.has("equation")) {
    const first = paper && entriesOf(paper)[0];
    Object.assign(state, first ? { equation: first.id, corrections: [] } : { latex: FIRST_FORMULA });
  }
  addEventListener("popstate", () => {
    const next = stateOf(location.hash);
    // Between two styles of one equation, its corrections stay.
    go(next.equation && next.equation === state.equation ? { ...next, corrections: state.corrections } : next, "replaceState");
  });
  go({}, "replaceState");
  markCurrent(state.equation)?.scrollIntoView({ block: "nearest" });
  if (!state.equation) $("latex").focus();
}

start().catch(showTrouble);
