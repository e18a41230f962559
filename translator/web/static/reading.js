// How the formula was read: its marks, drawing, error, assumptions, symbols and other readings.

import { correction, same } from "./corrections.js";
import { $, element, refill } from "./dom.js";

const ALTERNATIVES_SHOWN = 3;
const NOT_FAULTS = ["not-a-computation", "nothing-to-compute"];
const SMALLEST_FIT = 0.6; // a formula that is wider still scrolls

const kindOf = (error) => (NOT_FAULTS.includes(error.code) ? "remark" : "fault");

/** A copy of the text lies under the editor, and carries the underlines. Offsets count code points. */
export function showMarks(latex, view) {
  const error = view?.error;
  const spans = [
    ...(error ? [{ ...error, kind: kindOf(error) }, ...error.notes.map((note) => ({ ...note, kind: "cause" }))] : []),
    ...(view?.questions ?? []).filter(({ settled }) => !settled).map((guess) => ({ ...guess, kind: "guess" })),
  ].filter(({ start, end }) => end > start);
  const letters = spans.length ? [...`${latex} `] : [`${latex} `];
  const cuts = [...new Set([0, letters.length, ...spans.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, at) => {
    const text = letters.slice(cuts[at], end).join("");
    const span = spans.find((span) => span.start <= cuts[at] && end <= span.end);
    return span ? element("mark", { class: span.kind }, text) : text;
  });
  $("marks").replaceChildren(...pieces);
}

function showError(error, latex) {
  $("latex").ariaInvalid = String(Boolean(error) && kindOf(error) === "fault");
  if (!error || (error.code === "empty" && !latex.trim())) return $("error").replaceChildren();
  const letters = [...latex];
  const notes = error.notes.map(({ start, end, text }) =>
    element("p", {}, end > start && element("code", { class: "cause" }, letters.slice(start, end).join("")), ` ${text}`),
  );
  $("error").replaceChildren(
    element(
      "div",
      { class: `notice ${kindOf(error)}` },
      element("p", {}, element("b", {}, error.message), " ", element("small", {}, error.code)),
      ...notes,
      // Its choices stand below, so the help on how to type them is not needed.
      error.help && !error.question && element("p", { class: "help" }, error.help),
    ),
  );
}

function question({ question, choices, taken, settled }, correct) {
  const choose = (answer) => correct({ key: "readings", subject: question, value: answer });
  const choice = (answer) =>
    element(
      "button",
      { "aria-pressed": String(answer === taken), "data-key": `${question}=${answer}`, onclick: () => choose(answer) },
      answer,
    );
  return element(
    "div",
    { class: settled ? "question settled" : "question", role: "group", "aria-label": question },
    element("span", { class: "subject" }, question, " ", element("small", {}, settled ? "settled" : "assumed")),
    element("span", { class: "choices" }, ...choices.map(choice)),
  );
}

/** An assumption with no choices: only the text can settle it. */
function warning({ message, help }) {
  return element("div", { class: "notice guess" }, element("p", {}, message), element("p", { class: "help" }, help));
}

function roleCell(symbol, roles, correct) {
  if (symbol.part) return element("span", { class: symbol.part === "result" ? "result" : "muted" }, symbol.part);
  const name = `Role of ${symbol.name}`;
  const onchange = ({ target }) => {
    for (const option of [...target.options]) option.defaultSelected = option.selected;
    correct(correction("roles", symbol.subjects.roles, target.value));
  };
  const options = roles.map((role) => element("option", { selected: role === symbol.role }, role));
  return element("select", { class: symbol.role, "aria-label": name, "data-key": name, onchange }, ...options);
}

function shapeCell(symbol, corrections, correct) {
  if (symbol.shape_text === "-") return element("span", { class: "muted" }, "–");
  const name = `Shape of ${symbol.name}`;
  const entry = { key: "shapes", subject: symbol.subjects.shapes };
  const own = corrections.find((other) => same(other, entry));
  const sizes = [own?.value ?? symbol.shape].flat().join(", ");
  const send = ({ target }) => {
    target.defaultValue = target.value;
    correct(correction("shapes", entry.subject, target.value));
  };
  const onblur = (event) => event.target.value !== event.target.defaultValue && send(event);
  const onkeydown = (event) => {
    if (event.key === "Enter") send(event);
    if (event.key === "Escape") event.target.value = event.target.defaultValue;
  };
  const input = element("input", {
    type: "text", value: sizes, size: sizes.length + 1, spellcheck: "false", autocomplete: "off",
    "aria-label": name, "data-key": name, onblur, onkeydown,
  });
  const opening = symbol.role !== "data" ? "(" : sizes ? "(…,\u00a0" : "(…";
  return element("label", { class: own ? "sizes corrected" : "sizes" }, opening, input, ")");
}

function showSymbols(view, roles, correct) {
  const row = (symbol) => {
    const own = view.corrections.find((other) => same(other, { key: "roles", subject: symbol.subjects.roles }));
    return element(
      "tr",
      { "data-subjects": JSON.stringify(symbol.subjects) }, // a row is rebuilt if they change
      element("th", { scope: "row" }, element("code", {}, symbol.name)),
      element("td", {}, roleCell({ ...symbol, role: own?.value ?? symbol.role }, roles, correct)),
      element("td", {}, shapeCell(symbol, view.corrections, correct)),
      element("td", { class: "why" }, symbol.reason),
    );
  };
  $("symbols-section").hidden = !view.symbols.length;
  refill($("symbols").tBodies[0], view.symbols.map(row));
  $("notes").replaceChildren(...view.notes_html.map((html) => element("li", { html })));
}

/** A wide formula is drawn smaller. */
export function fitDrawing() {
  const math = $("drawn").querySelector(".math");
  if (!math) return;
  for (let fit = 1; fit >= SMALLEST_FIT; fit -= 0.05) {
    math.style.setProperty("--fit", fit);
    if (math.scrollWidth <= math.clientWidth) return;
  }
}

/** In a long text the fault may be out of sight. Whoever is typing is left where they are. */
function revealFault() {
  const [editor, mark] = [$("editor"), $("marks").querySelector(".fault")];
  if (mark && document.activeElement !== $("latex")) editor.scrollTop = mark.offsetTop - editor.clientHeight / 3;
}

export function showReading(view, roles, correct) {
  showMarks($("latex").value, view.latex === $("latex").value ? view : null);
  $("drawn").innerHTML = view.drawn_html ?? "";
  fitDrawing();
  showError(view.error, view.latex);
  revealFault();
  $("questions-section").hidden = !view.questions.length && !view.warnings.length;
  refill($("questions"), [...view.questions.map((guess) => question(guess, correct)), ...view.warnings.map(warning)]);
  showSymbols(view, roles, correct);
}

/** Those that answer an assumption are left to its own choices. */
export function showAlternatives(alternatives, view, correct) {
  const isOffered = ([asked, answer]) => view.questions.some((q) => q.question === asked && q.choices.includes(answer));
  const button = ({ answers, shapes, code_html }) => {
    const title = Object.entries(answers).map((pair) => pair.join(": ")).join("; ");
    const onclick = () => Object.entries(answers).forEach(([subject, value]) => correct({ key: "readings", subject, value }));
    return element(
      "button",
      { class: "alternative", "data-key": title, onclick },
      element("span", {}, title),
      element("code", { class: "shapes" }, shapes.join("  ")),
      code_html && element("code", { class: "python", html: code_html.trimEnd() }),
    );
  };
  const buttons = alternatives.filter(({ answers }) => !Object.entries(answers).every(isOffered)).map(button);
  const rest = buttons.splice(ALTERNATIVES_SHOWN);
  const open = Boolean($("alternatives").querySelector("details[open]"));
  const more = element("details", { open }, element("summary", { "data-key": "more" }, `${rest.length} more`), ...rest);
  $("alternatives-section").hidden = !buttons.length;
  $("alternatives").classList.remove("stale");
  refill($("alternatives"), [...buttons, rest.length && more]);
}
