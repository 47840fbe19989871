// The chosen finding, and all that a person does to the review by mouse, touch or key.
/* global DATA, element, make, kept, fields, placeText, channelsText, plots, review, labels, list */
"use strict";

(() => {
  const form = /** @type {HTMLFormElement} */ (element("#chosen"));
  const entry = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
  const hasVerdicts = element("#verdicts").children.length > 0;
  /** @type {{chosen: ?Finding, unsaved: boolean}} */
  const state = { chosen: null, unsaved: false };

  /** @param {string} text */
  const tell = (text) => Object.assign(element("#message"), { textContent: text, hidden: !text });

  function draw() {
    list.draw(state.chosen);
    const isOutdated = hasVerdicts && review.findings.some(review.isChanged);
    [element("#verdicts").hidden, element("#outdated").hidden] = [isOutdated, !isOutdated];
    const own = review.findings.filter((it) => it.decision.act !== "open").length;
    const carried = review.findings.filter((it) => it.decision.act === "open" && it.carried && it.review?.act !== "outdated").length;
    const progress = `${own} of ${review.findings.length} reviewed${carried ? `, and ${carried} carried over` : ""}`;
    element("#reviewed").textContent = progress;
    element("#signed-review").textContent = progress + (isOutdated ? ". The limits have not been judged with this review." : "");
    plots.mark(review.findings.filter(review.counts).map((it) => ({ ...it, label: list.titleOf(it) })), state.chosen);
    form.hidden = !state.chosen;
    if (state.chosen) fill(state.chosen);
  }

  /** @param {Finding} finding */
  function fill(finding) {
    const { id, name, decision, guess } = finding;
    const isNew = review.isByEye(finding) && !finding.first;
    element("#chosen-title").textContent = `No. ${id}${name ? `, ${name}` : ""}: ${review.status(finding)}.`;
    element("#chosen-facts").textContent = [placeText(finding), channelsText(finding.channels), finding.size].filter(Boolean).join("; ");
    Object.assign(entry("label"), { value: decision.label, placeholder: guess || "unnamed" });
    Object.assign(entry("broken"), { value: decision.broken, placeholder: String(finding.broken ?? "") });
    Object.assign(entry("area_loss"), { value: decision.area_loss, placeholder: String(finding.area_loss ?? "") });
    Object.assign(entry("place"), { value: Number(((finding.along[0] + finding.along[1]) / 2).toFixed(3)), min: DATA.along[0], max: DATA.along[1] });
    [entry("comment").value, entry("rope").value] = [decision.comment, finding.asset ?? ""];
    const shown = { area_loss: finding.area_loss !== null || review.isByEye(finding), place: isNew, rope: isNew && DATA.assets.length > 1 };
    for (const [own, isShown] of Object.entries(shown)) {
      entry(own).disabled = !isShown;
      /** @type {HTMLElement} */ (entry(own).parentElement).hidden = !isShown;
    }
    element("#merge").toggleAttribute("disabled", !review.neighbour(finding));
    element("#undo").toggleAttribute("disabled", decision.act === "open");
    plots.drawSignal(finding);
  }

  /** @param {?Finding | undefined} finding @param {boolean} looks Whether the trace moves to it. */
  function choose(finding, looks = true) {
    state.chosen = finding ?? null;
    if (finding && looks) plots.lookAt(finding.along);
    draw();
    if (!finding) return;
    const [row, box] = [list.rowOf(finding), element("#list")];
    row.focus({ preventScroll: true });
    box.scrollTop = Math.min(Math.max(box.scrollTop, row.offsetTop + row.offsetHeight - box.clientHeight), row.offsetTop - 32);
  }

  /** The browser keeps only what differs from the report. */
  function keep() {
    const own = review.findings.filter((it) => review.isChanged(it) || it.decision.comment !== it.first?.comment);
    kept.set("review", own.length ? labels.write(own) : null);
    state.unsaved = true;
    tell(kept.failed ? "This browser doesn't keep your work. Save the review before you close the page." : "");
  }

  /** A notice that comes or goes mustn't move the buttons from under the pointer. @param {() => void} change */
  function steadily(change) {
    const top = () => element("#work").getBoundingClientRect().top;
    const before = top();
    change();
    scrollBy(0, top() - before);
  }

  /** Does something to the chosen finding, and then chooses the one that it returns. @param {(finding: Finding) => ?Finding | undefined} action */
  const act = (action) => () =>
    steadily(() => {
      if (!state.chosen) return;
      const next = action(state.chosen);
      keep();
      choose(next && review.findings.includes(next) ? next : list.state.order.find((it) => review.findings.includes(it)));
    });

  /** @param {Finding} finding @param {number} step */
  const beside = (finding, step) => list.state.order[list.state.order.indexOf(finding) + step] ?? finding;

  const confirm = act((finding) => {
    const { label, broken } = finding.decision;
    if (finding.guess === DATA.special.rejected && !label && !broken) {
      queueMicrotask(() => (tell("The model set this aside. Give its class or its count, or reject it."), entry("label").focus()));
      return finding;
    }
    review.decide(finding, {});
    return beside(finding, 1);
  });
  const reject = act((finding) => {
    const next = beside(finding, 1);
    review.reject(finding);
    return next;
  });
  const undo = act((finding) => (review.undo(finding), finding.parts[0] ?? finding));
  const merge = act((finding) => {
    const next = review.neighbour(finding);
    return next ? review.merge([finding, next]) : finding;
  });

  /** At the place that was last clicked, or else in the middle of the view. It is as long as most findings are. */
  function add() {
    const lengths = review.findings.filter((it) => !it.splice && !it.stretch).map(({ along }) => along[1] - along[0]);
    const length = lengths.sort((a, b) => a - b)[lengths.length >> 1] ?? (50 * (DATA.along[1] - DATA.along[0])) / DATA.rows;
    const at = plots.pointedAt();
    state.chosen = review.add([at - length / 2, at + length / 2], DATA.assets[0]);
    act((finding) => finding)();
    entry("label").focus({ preventScroll: true });
  }

  /** A class such as 2_wires and a count say the same, so one follows the other. @param {Finding} finding @param {HTMLInputElement} input */
  function take(finding, { name, value }) {
    const [text, { label, broken }] = [value.trim(), finding.decision];
    const number = /^\d+(?=([ _-]*(broken)?[ _-]*(wire|cord)s?)?$)/i;
    const half = (finding.along[1] - finding.along[0]) / 2;
    if (name === "comment") finding.decision = { ...finding.decision, comment: text };
    else if (name === "place") review.place(finding, [Number(text) - half, Number(text) + half]);
    else if (name === "rope") finding.asset = text;
    else if (name === "label" && review.folded(text) === review.folded(DATA.special.rejected)) finding.decision = { ...finding.decision, act: "rejected", label: "", broken: "", area_loss: "" };
    else if (name === "label") review.decide(finding, { label: text, broken: broken && (number.exec(text)?.[0] ?? broken) });
    else if (name === "area_loss" || text === "") review.decide(finding, { [name]: text && String(Number(text)) });
    else {
      const [count, now] = [String(Number(text)), label || finding.guess];
      const known = DATA.classes.find((it) => number.exec(it)?.[0] === count);
      review.decide(finding, { broken: count, label: number.test(now) ? (known ?? now.replace(number, count)) : label });
    }
  }

  form.onchange = ({ target }) => {
    const input = /** @type {HTMLInputElement} */ (target);
    if (!state.chosen || !input.reportValidity()) return;
    take(state.chosen, input);
    if (input.name === "place") plots.lookAt(state.chosen.along);
    steadily(() => (keep(), draw()));
  };
  form.onsubmit = (event) => (event.preventDefault(), confirm());
  // What is being typed counts too, if the page is closed or printed meanwhile.
  for (const event of ["beforeprint", "pagehide"])
    addEventListener(event, () => form.contains(document.activeElement) && /** @type {HTMLElement} */ (document.activeElement).blur());
  addEventListener("beforeunload", (event) => kept.failed && state.unsaved && event.preventDefault());

  /** @type {Record<string, () => void>} */
  const KEYS = {
    arrowdown: () => choose(state.chosen && beside(state.chosen, 1)),
    arrowup: () => choose(state.chosen && beside(state.chosen, -1)),
    enter: () => (entry("label").focus({ preventScroll: true }), entry("label").select()),
    ...{ c: confirm, x: reject, m: merge, u: undo, a: add },
  };
  element("#desk").onkeydown = (event) => {
    const [key, target] = [event.key.toLowerCase(), /** @type {HTMLElement} */ (event.target)];
    if (key === "escape") choose(state.chosen, false);
    if (!target.matches("tr, canvas") || !(key in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS[key]();
  };
  for (const [id, action] of Object.entries({ reject, merge, undo, add })) element(`#${id}`).onclick = action;

  element("#save").onclick = () => {
    const file = new Blob([labels.write(review.findings)], { type: "text/csv" });
    Object.assign(make("a"), { href: URL.createObjectURL(file), download: DATA.labels_file }).click();
    state.unsaved = false;
  };
  const picker = /** @type {HTMLInputElement} */ (element("#file"));
  element("#open").onclick = () => picker.click();
  picker.onchange = async () => {
    const [file] = Array.from(picker.files ?? []);
    try {
      const [first = {}] = labels.read(await file.text());
      fields.inputs.forEach((input) => fields.set(input, first[`report_${input.name}`] || input.value));
      keep();
      choose(review.findings[0], false);
    } catch (error) {
      tell(`${file.name} wasn't opened: ${error instanceof Error ? error.message : error}.`);
    }
    picker.value = "";
  };
  element("#discard").onclick = () => {
    if (!window.confirm("Discard all that was decided here since this report was made?")) return;
    kept.set("review", null);
    location.reload();
  };

  entry("rope").append(...DATA.assets.map((name) => new Option(name ?? "")));
  list.state.onChoose = choose;
  plots.onPoint((at, reach) => {
    const near = review.findings.filter(({ along }) => along[0] - reach <= at && at <= along[1] + reach);
    choose(near.find((it) => !it.stretch) ?? state.chosen, false);
  });
  list.start(draw);
  addEventListener("resize", () => state.chosen && plots.drawSignal(state.chosen));
  const earlier = kept.get("review");
  if (earlier) labels.read(earlier);
  state.chosen = review.findings[0] ?? null;
  draw();
})();
