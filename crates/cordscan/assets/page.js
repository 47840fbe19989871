// What every report has: the fields at its top, and what the browser keeps of it.
/* exported element, kept, fields */
"use strict";

/** @param {string} selector */
function element(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** A browser may refuse to keep anything, or be full. */
const kept = {
  failed: false,
  /** @param {string} name */
  get(name) {
    try {
      return localStorage.getItem(`cordscan ${document.body.dataset.key} ${name}`);
    } catch {
      return null;
    }
  },
  /** @param {string} name @param {?string} text */
  set(name, text) {
    const key = `cordscan ${document.body.dataset.key} ${name}`;
    try {
      if (text === null) localStorage.removeItem(key);
      else localStorage.setItem(key, text);
    } catch {
      this.failed = true;
    }
  },
};

const fields = (() => {
  const inputs = [...document.querySelectorAll("header input")].map((it) => /** @type {HTMLInputElement} */ (it));
  const printedFoot = document.head.appendChild(document.createElement("style"));

  /** Printed text wraps where an input would cut it off. Each page's foot names the asset. */
  function mirror() {
    for (const { name, value } of inputs)
      document.querySelectorAll(`[data-field=${name}]`).forEach((it) => (it.textContent = value));
    const foot = CSS.escape([inputs[0].value, document.title].filter(Boolean).join(" · "));
    printedFoot.textContent = `@page { @bottom-left { content: "${foot}"; font: 8px system-ui, sans-serif; } }`;
  }

  /** @param {HTMLInputElement} input @param {string} value */
  function set(input, value) {
    input.value = value;
    kept.set(input.name, value === input.defaultValue ? null : value);
    mirror();
  }

  for (const input of inputs) {
    input.value = kept.get(input.name) ?? input.value;
    input.onchange = input.oninput = () => set(input, input.value);
  }
  mirror();
  return { inputs, set };
})();
