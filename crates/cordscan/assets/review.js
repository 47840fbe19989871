// The summary and the tables, in which findings are confirmed, rejected and named.
/* global DATA, element, make, bytesOf, placeText, colourOf, findings, plots */
"use strict";

(() => {
  const PAGE = 300;
  const body = element("#findings tbody");
  const state = { order: [...findings], shown: PAGE, unsaved: false };
  const lengthOf = (/** @type {Finding} */ f) =>
    f.start_m === null || f.end_m === null
      ? f.end_sample - f.start_sample
      : 1e3 * (f.end_m - f.start_m);
  const channelsText = (/** @type {string[]} */ names) =>
    names.length > 1 && names.length === DATA.channels.length
      ? "all"
      : names.slice(0, 2).join(", ") + (names.length > 2 ? ` and ${names.length - 2} more` : "");

  const isSized = findings.some((finding) => finding.size);
  const several = new Set(findings.map((finding) => finding.asset)).size > 1;
  /** @type {[string, (finding: Finding) => number]} */
  const SIZE = ["Size", (f) => f.broken ?? f.area_loss ?? -1];

  /** Each column's title, and what it sorts by. @type {[string, ?((finding: Finding) => number | string)][]} */
  const COLUMNS = [
    ["No.", (f) => f.id],
    ["Place", (f) => f.start_m ?? f.start_sample],
    [DATA.unit === "m" ? "Length (mm)" : "Samples", lengthOf],
    ["Channels", (f) => DATA.channels.indexOf(f.channels[0])],
    ["Amplitude", (f) => f.amplitude],
    ["SNR", (f) => f.snr],
    ...(isSized ? [SIZE] : []),
    ["Waveform", null],
    ["Class", (f) => f.name],
    ["Review", (f) => f.status],
  ];

  /** @param {Finding} finding */
  function waveform(finding) {
    const values = new Int8Array(bytesOf(finding.waveform));
    const points = [...values].map(
      (value, at) => `${(130 * (at >> 1)) / Math.max(values.length / 2 - 1, 1)},${17 - value / 8}`,
    );
    const outline = [
      ...points.filter((_, at) => at % 2 === 0),
      ...points.filter((_, at) => at % 2 === 1).reverse(),
    ];
    const [svg, shape] = ["svg", "polygon"].map((tag) =>
      document.createElementNS("http://www.w3.org/2000/svg", tag),
    );
    Object.entries({
      points: outline.join(" "),
      fill: "#1b2430",
      stroke: "#1b2430",
      "stroke-linejoin": "round",
    }).forEach(([name, value]) => shape.setAttribute(name, value));
    svg.append(shape);
    return svg;
  }

  /** @param {Finding} finding */
  function rowOf(finding) {
    const name = make("input");
    const [confirm, reject, status] = [
      make("button", "Confirm"),
      make("button", "Reject"),
      make("span"),
    ];
    const nearest =
      finding.class === DATA.special.unknown
        ? [make("small", `nearest: ${finding.nearest_class}`)]
        : [];
    const afterSplice =
      finding.metres_after_splice === null
        ? []
        : [make("i", `${finding.metres_after_splice.toFixed(2)} m after splice ${finding.after_splice}`)];
    const numbers = [
      lengthOf(finding).toFixed(0),
      channelsText(finding.channels),
      String(Number(finding.amplitude.toPrecision(3))),
      finding.snr.toFixed(0),
      ...(isSized ? [finding.size] : []),
    ];
    const cells = [
      [String(finding.id)],
      [placeText(finding), ...afterSplice, ...(several ? [make("i", finding.asset ?? "")] : [])],
      ...numbers.map((text) => [text]),
      [waveform(finding)],
      [name, ...nearest],
      [confirm, reject, status],
    ];
    const row = make("tr", ...cells.map((children) => make("td", ...children)));
    const refresh = () => {
      row.className = status.textContent = finding.status;
      name.value = finding.name;
      name.style.borderLeftColor = colourOf(finding.name);
      confirm.ariaPressed = String(finding.status === "confirmed");
      reject.ariaPressed = String(finding.status === "rejected");
    };
    const set = (/** @type {Finding["status"]} */ to) => {
      [finding.status, state.unsaved] = [to, true];
      refresh();
      summarise();
    };
    Object.assign(name, {
      placeholder: "unnamed",
      ariaLabel: `Class of finding ${finding.id}`,
    }).setAttribute("list", "classes");
    name.onchange = () => {
      finding.name = name.value.trim();
      set(finding.name ? "confirmed" : "open");
    };
    confirm.onclick = () =>
      finding.name ? set(finding.status === "confirmed" ? "open" : "confirmed") : name.focus();
    reject.onclick = () => set(finding.status === "rejected" ? "open" : "rejected");
    const look = () => {
      const margin = 2 * (finding.end_sample - finding.start_sample);
      plots.show(finding.start_sample - margin, finding.end_sample + margin);
    };
    row.onfocus = look;
    row.onkeydown = (event) => {
      const step = (/** @type {?Element} */ to) => () => to instanceof HTMLElement && to.focus();
      /** @type {Record<string, () => void>} */
      const inRow = {
        arrowdown: step(row.nextElementSibling),
        arrowup: step(row.previousElementSibling),
        c: () => confirm.click(),
        x: () => reject.click(),
        enter: () => (name.focus(), name.select()),
      };
      const action =
        event.target === row
          ? inRow[event.key.toLowerCase()]
          : event.target === name && event.key === "Enter" && step(row);
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };

    [row.tabIndex, status.className] = [0, "status"];
    refresh();
    return row;
  }

  function list() {
    body.replaceChildren();
    for (const finding of state.order.slice(0, state.shown)) body.append(rowOf(finding));
    element("#more").hidden = state.shown >= findings.length;
    element("#findings").hidden = findings.length === 0;
  }

  function summarise() {
    const kept = findings.filter((finding) => finding.status !== "rejected");
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const { name } of kept) counts.set(name, (counts.get(name) ?? 0) + 1);
    /** @param {number} count @param {string} text @param {string} colour */
    const card = (count, text, colour) => {
      const item = make("li", make("b", String(count)), text);
      item.style.borderLeftColor = colour;
      return item;
    };
    const title = (/** @type {string} */ name) =>
      name === DATA.special.unknown ? "unknown: review" : name || "unnamed";
    element("#summary").replaceChildren(
      card(kept.length, "findings", "#1b2430"),
      ...[...counts]
        .sort((a, b) => a[0].localeCompare(b[0], "en", { numeric: true }))
        .map(([name, count]) => card(count, title(name), colourOf(name))),
      ...(kept.length < findings.length
        ? [card(findings.length - kept.length, "rejected", "#c5ccd3")]
        : []),
      card(
        DATA.not_assessed.length,
        "stretches not assessed",
        DATA.not_assessed.length ? "#d5400b" : "#c5ccd3",
      ),
    );
    element("#reviewed").textContent =
      `${findings.filter((finding) => finding.status !== "open").length} of ${findings.length} reviewed`;
    element("#classes").replaceChildren(
      ...[...new Set([...DATA.classes, ...counts.keys()])]
        .filter(Boolean)
        .map((name) => new Option(name)),
    );
    plots.draw();
  }

  /** A CSV cell that no spreadsheet will run. @param {string} text */
  const cell = (text) =>
    `"${(/^[=+\-@\t\r]/.test(text) && isNaN(Number(text)) ? `'${text}` : text).replaceAll('"', '""')}"`;

  element("#download").onclick = () => {
    const lines = findings.map((f) => {
      const name = f.status === "rejected" ? DATA.special.rejected : f.name || DATA.special.unknown;
      return [f.start_sample, f.end_sample, f.start_m, f.end_m, cell(name), f.status].join(",");
    });
    const file = new Blob(
      [`\uFEFFstart_sample,end_sample,start_m,end_m,class,review\n${lines.join("\n")}\n`],
      { type: "text/csv" },
    );
    Object.assign(make("a"), {
      href: URL.createObjectURL(file),
      download: DATA.labelsFile,
    }).click();
    state.unsaved = false;
  };

  for (const [title, key] of COLUMNS) {
    const heading = make("th", key ? make("button", title) : title);
    heading.onclick = () => {
      if (!key) return;
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      document.querySelectorAll("th").forEach((other) => (other.ariaSort = null));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      state.order.sort((a, b) => sign * (Number(key(a) > key(b)) - Number(key(a) < key(b))));
      list();
    };
    element("#findings thead tr").append(heading);
  }
  const showUpTo = (/** @type {number} */ count) => {
    state.shown = count;
    list();
  };
  element("#more").onclick = () => showUpTo(state.shown + PAGE);
  addEventListener("beforeprint", () => showUpTo(findings.length));
  addEventListener("beforeunload", (event) => state.unsaved && event.preventDefault());

  const unassessed = DATA.not_assessed;
  const rest =
    unassessed.length > 1000
      ? ` These are the first 1,000 of ${unassessed.length}; --json lists all.`
      : "";
  element("#unassessed-note").textContent = unassessed.length
    ? `Damage in these stretches may have gone unseen.${rest}`
    : DATA.leastSignal === null
      ? "No stretch was missing, dead or clipped. Without a reference, nothing else could be checked."
      : "Every stretch passed its checks against the reference.";
  for (const stretch of unassessed.slice(0, 1000)) {
    element("#unassessed").append(
      make(
        "tr",
        ...[
          placeText(stretch),
          channelsText(stretch.channels),
          stretch.reason.replace("_", " "),
          stretch.advice,
        ].map((text) => make("td", text)),
      ),
    );
  }
  list();
  summarise();
})();
