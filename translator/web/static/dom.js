// Small tools for the document. Text goes in as text; only the server's `…_html` fields go in as markup.

export const $ = (id) => document.getElementById(id);

/** An element. `on…` properties are listeners, `html` is markup from the server, and the rest are attributes. */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (name === "html") made.innerHTML = value;
    else if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.filter(Boolean));
  return made;
}

/** What has not changed stays, so that an answer does not close an open menu or swallow a click. */
function patch(parent, children) {
  const old = [...parent.childNodes];
  if (old.length !== children.length) return parent.replaceChildren(...children);
  children.forEach((child, at) => {
    if (child.isEqualNode(old[at])) return;
    const isFrame = child.nodeType === Node.ELEMENT_NODE && !child.dataset.key;
    if (isFrame && child.cloneNode().isEqualNode(old[at].cloneNode())) patch(old[at], [...child.childNodes]);
    else old[at].replaceWith(child);
  });
}

/** Replace a part of the page, and leave the keyboard where it was, with whatever was being typed there. */
export function refill(parent, children) {
  const before = parent.contains(document.activeElement) ? document.activeElement : null;
  const key = before?.dataset.key;
  const typing = before?.type === "text" && {
    value: before.value,
    isUnsent: before.value !== before.defaultValue,
    selection: [before.selectionStart, before.selectionEnd],
  };
  // Chromium blurs a field as it is removed, which would send what is only half typed.
  const hush = (event) => event.stopPropagation();
  parent.addEventListener("blur", hush, true);
  patch(parent, children.filter(Boolean));
  parent.removeEventListener("blur", hush, true);
  if (!before || before === document.activeElement) return;
  const after = [...parent.querySelectorAll("[data-key]")].find((other) => other.dataset.key === key);
  if (!after) {
    // The control is gone. Tab goes on from its place, not from the top of the page.
    const section = parent.closest("section:not([hidden]), nav, main");
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    return;
  }
  after.focus({ preventScroll: true });
  if (typing?.isUnsent) after.value = typing.value;
  if (typing && after.value === typing.value) after.setSelectionRange(...typing.selection);
}

export function download(name, text) {
  const address = URL.createObjectURL(new Blob([text], { type: "text/x-python" }));
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export function copyOnClick(button, text) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    button.textContent = await navigator.clipboard.writeText(text()).then(() => "Copied", () => "Not allowed");
    setTimeout(() => (button.textContent = label), 1200);
  });
}
