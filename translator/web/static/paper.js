// The list of a paper's equations and boxes.

import { $, element, refill } from "./dom.js";

const STATUS = { translated: "translated", guessed: "assumptions", skipped: "no computation", failed: "not translated" };

export const entriesOf = (paper) => paper.sections.flatMap(({ entries }) => entries);
export const needsAttention = ({ status }) => status === "guessed" || status === "failed";

export function nextToCheck(paper, current) {
  const entries = entriesOf(paper);
  const after = entries.findIndex(({ id }) => id === current) + 1;
  return [...entries.slice(after), ...entries.slice(0, after)].find(needsAttention);
}

function link(entry, open) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(entry.id);
  };
  const status = STATUS[entry.status] + (entry.is_corrected ? ", corrected" : "");
  return element(
    "a",
    {
      href: `#equation=${entry.id}`, class: `entry ${entry.status}`, "data-key": entry.id, onclick,
      "aria-label": [entry.title, entry.label, status].filter(Boolean).join(", "),
    },
    element(
      "span",
      { class: "line" },
      element("b", {}, entry.id),
      element("span", { class: "label" }, entry.label ?? ""),
      element("span", { class: "status" }, status),
    ),
    entry.drawn_html && element("div", { class: "preview", html: entry.drawn_html, inert: true }),
  );
}

export function showPaper(paper, current, open) {
  const count = entriesOf(paper).filter(needsAttention).length;
  $("paper").hidden = false;
  $("title").textContent = paper.title;
  $("summary").textContent = paper.summary;
  $("warnings").replaceChildren(...paper.warnings.map((text) => element("p", { class: "assumed" }, text)));
  $("attention").textContent = count;
  $("attention").classList.toggle("none", !count);
  $("next").disabled = !count;
  // The open equation stays in the list when its last doubt is settled.
  const isShown = (entry) => !$("filter").checked || needsAttention(entry) || entry.id === current;
  const section = ({ title, entries }) => {
    const links = entries.filter(isShown).map((entry) => link(entry, open));
    return links.length ? [title && element("h2", {}, title), ...links] : [];
  };
  refill($("sections"), paper.sections.flatMap(section));
  markCurrent(current);
}

/** The list is one stop for Tab, and the arrow keys move within it. */
export function markCurrent(current) {
  const links = [...$("sections").querySelectorAll("a")];
  const chosen = links.find((link) => link.dataset.key === current);
  for (const link of links) {
    link.tabIndex = link === (chosen ?? links[0]) ? 0 : -1;
    link.ariaCurrent = link === chosen ? "true" : null;
  }
  return chosen;
}

export function moveByKey(event) {
  const links = [...$("sections").querySelectorAll("a")];
  const at = links.indexOf(document.activeElement);
  const target = links[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 }[event.key]];
  if (!target || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  target.focus();
  target.click();
}
