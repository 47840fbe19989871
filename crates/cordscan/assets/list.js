// The summary, and the tables of the findings and of what wasn't assessed.
/* global DATA, element, make, placeText, channelsText, colourOf, samplesOf, review */
/* exported list */
"use strict";

const list = (() => {
  const PAGE = 100;
  const body = element("#findings tbody");
  const several = DATA.assets.length > 1;

  /** A person's count takes the place of the fit's. @param {Finding} finding */
  function sizeText({ decision: { broken, area_loss }, size, first }) {
    const own = [broken && `${broken} broken`, area_loss && `${area_loss}% of the area`].filter(Boolean).join("; ");
    return own || (first && first.broken + first.area_loss ? "" : size);
  }

  /** @param {Finding} finding */
  function waveform({ signal }) {
    const [svg, line] = ["svg", "polyline"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    const values = signal ? samplesOf({ ...signal, channels: signal.channels.slice(0, 1) })[0].values : new Int8Array();
    const step = Math.ceil(values.length / 100);
    const points = [];
    for (let at = 0; at < values.length; at += step) {
      const part = values.subarray(at, at + step);
      const ends = step > 2 ? [Math.min(...part), Math.max(...part)] : [part[0]];
      points.push(...ends.map((value) => `${((100 * at) / values.length).toFixed(1)},${(14 - value / 10).toFixed(1)}`));
    }
    line.setAttribute("points", points.join(" "));
    svg.setAttribute("viewBox", "0 0 100 28");
    svg.append(line);
    return svg;
  }

  /** Without a class, a splice is still known by its shape. @param {Finding} finding */
  const titleOf = (finding) => review.classOf(finding) || (finding.splice ? "splice" : "");

  /** @param {(string | false | null)[]} lines */
  const under = (...lines) => lines.filter((it) => typeof it === "string" && it !== "").map((text) => make("i", String(text)));

  /**
   * Each column's title, its cell, and what it sorts by.
   * @type {[string, (finding: Finding) => (Node | string)[], ?((finding: Finding) => number | string)][]}
   */
  const COLUMNS = [
    ["No.", (f) => [String(f.id), ...under(f.name)], (f) => f.id],
    [
      "Place",
      (f) => [
        placeText(f),
        ...under(f.metres_after_splice !== null && `${f.metres_after_splice.toFixed(2)} m after splice ${f.after_splice}`, several && f.asset),
      ],
      (f) => f.along[0],
    ],
    ["Channels", (f) => [channelsText(f.channels)], (f) => DATA.channels.indexOf(f.channels[0])],
    ["Amplitude", (f) => (f.amplitude ? [String(Number(f.amplitude.toPrecision(3))), ...under(`SNR ${f.snr.toFixed(0)}`)] : []), (f) => f.amplitude],
    ["Waveform", (f) => [waveform(f)], null],
    [
      "Class",
      (f) => [
        titleOf(f),
        ...under(review.classOf(f) === DATA.special.unknown && `nearest: ${f.nearest_class}`, sizeText(f)),
        ...under(f.probability !== null && f.guess === review.classOf(f) && `probability ${f.probability.toFixed(2)}`),
        ...under(f.guess !== "" && f.guess !== review.classOf(f) && `model: ${f.guess}`),
      ],
      review.classOf,
    ],
    ["Review", (f) => [review.status(f), ...under(f.decision.comment)], review.status],
  ];

  /** `rows` are those that are drawn, each with the decision that it shows. */
  const state = {
    shown: PAGE,
    order: review.findings,
    /** @type {?{key: (finding: Finding) => number | string, sign: number}} */
    sorting: null,
    /** @type {Map<Finding, {row: HTMLTableRowElement, shows: string}>} */
    rows: new Map(),
    /** @type {(finding: Finding) => void} */
    onChoose: () => {},
  };

  /** @param {Finding} finding */
  function rowOf(finding) {
    const drawn = state.rows.get(finding) ?? { row: Object.assign(make("tr"), { tabIndex: -1 }), shows: "" };
    const [row, shows] = [drawn.row, JSON.stringify([finding.decision, finding.along, finding.asset])];
    if (drawn.shows !== shows) {
      row.replaceChildren(...COLUMNS.map(([, cell]) => make("td", ...cell(finding))));
      row.classList.toggle("aside", !review.counts(finding));
      row.style.setProperty("--mark", colourOf(titleOf(finding)));
      row.onclick = () => state.onChoose(finding);
      state.rows.set(finding, { row, shows });
    }
    return row;
  }

  /** Brings the table and the summary up to date. @param {?Finding} chosen */
  function draw(chosen) {
    const { sorting } = state;
    state.order = sorting
      ? review.findings.toSorted((a, b) => sorting.sign * (Number(sorting.key(a) > sorting.key(b)) - Number(sorting.key(a) < sorting.key(b))))
      : review.findings;
    state.shown = Math.max(state.shown, chosen ? state.order.indexOf(chosen) + 2 : 0);
    const rows = state.order.slice(0, state.shown).map(rowOf);
    if (rows.length !== body.children.length || rows.some((row, at) => row !== body.children[at])) body.replaceChildren(...rows);
    rows.forEach((row, at) => {
      const isChosen = state.order[at] === chosen;
      if (isChosen !== (row.ariaCurrent === "true")) Object.assign(row, { tabIndex: isChosen ? 0 : -1, ariaCurrent: isChosen ? "true" : null });
    });
    element("#more").hidden = state.shown >= state.order.length;
    element("#findings").hidden = rows.length === 0;
    summarise();
  }

  function summarise() {
    const counted = review.findings.filter(review.counts);
    /** @type {Map<string, number>} */
    const classes = new Map();
    for (const name of counted.map(titleOf)) classes.set(name, (classes.get(name) ?? 0) + 1);
    /** @param {number} count @param {string} text @param {string} colour */
    const card = (count, text, colour) => {
      const item = make("li", make("b", String(count)), text);
      item.style.borderLeftColor = colour;
      return item;
    };
    const rejected = review.findings.filter(review.isRejected).length;
    const dismissed = review.findings.filter((it) => it.decision.act === "open" && it.dismissed).length;
    element("#summary").replaceChildren(
      card(counted.length, "findings", "#1b2430"),
      ...[...classes]
        .sort((a, b) => a[0].localeCompare(b[0], "en", { numeric: true }))
        .map(([name, count]) => card(count, name === DATA.special.unknown ? "unknown: review" : name || "unnamed", colourOf(name))),
      ...(dismissed ? [card(dismissed, "set aside by the model", "#c5ccd3")] : []),
      ...(rejected ? [card(rejected, "rejected in review", "#c5ccd3")] : []),
      card(DATA.not_assessed.length, "stretches not assessed", DATA.not_assessed.length ? "#d5400b" : "#c5ccd3"),
    );
    const names = new Set([...DATA.classes, ...classes.keys()].filter((it) => it && it !== DATA.special.unknown));
    element("#classes").replaceChildren(...[...names].map((name) => new Option(name)));
  }

  /** @param {() => void} redraw */
  function start(redraw) {
    for (const [title, , key] of COLUMNS) {
      const heading = make("th", title);
      element("#findings thead tr").append(heading);
      if (!key) continue;
      heading.tabIndex = 0;
      heading.onkeydown = (event) => void (event.key === "Enter" && heading.click());
      // A third click goes back to the worst first.
      heading.onclick = () => {
        const next = heading.ariaSort === "ascending" ? "descending" : heading.ariaSort ? null : "ascending";
        document.querySelectorAll("th").forEach((other) => (other.ariaSort = other === heading ? next : null));
        state.sorting = next ? { key, sign: next === "ascending" ? 1 : -1 } : null;
        redraw();
      };
    }
    const showUpTo = (/** @type {number} */ count) => {
      state.shown = count;
      redraw();
    };
    element("#more").onclick = () => showUpTo(state.shown + PAGE);
    addEventListener("beforeprint", () => showUpTo(review.findings.length));
  }

  const unassessed = DATA.not_assessed;
  const rest = unassessed.length > 1000 ? ` These are the first 1,000 of ${unassessed.length}; --json lists all.` : "";
  element("#unassessed").hidden = unassessed.length === 0;
  element("#unassessed-note").textContent = unassessed.length
    ? `Damage in these stretches may have gone unseen, and no review changes that.${rest}`
    : DATA.least_signal === null
      ? "No stretch was missing, dead or clipped. Without a reference, nothing else could be checked."
      : "Every stretch passed its checks against the reference.";
  for (const it of unassessed.slice(0, 1000)) {
    const cells = [placeText(it), channelsText(it.channels), it.reason.replace("_", " "), it.advice];
    element("#unassessed tbody").append(make("tr", ...cells.map((text) => make("td", text))));
  }
  return { state, titleOf, rowOf, draw, start };
})();
