// A person's decisions on the findings. It judges nothing: it only knows when the verdicts are out of date.
/* global DATA */
/* exported review */
"use strict";

/**
 * @typedef {{act: string, label: string, broken: string, area_loss: string, comment: string}} Decision
 * @typedef {Found & {guess: string, decision: Decision, first: ?Decision, parts: Finding[]}} Finding
 * `first` is the decision that the report was made with, unless the finding was added or merged here.
 */

const review = (() => {
  const OPEN = { act: "open", label: "", broken: "", area_loss: "", comment: "" };

  const isClass = (/** @type {string} */ name) => !Object.values(DATA.special).includes(name);
  const folded = (/** @type {string} */ name) => name.replace(/[\s_]+/g, " ").trim().toLowerCase().normalize();

  /** @param {Found} found @returns {Finding} */
  function asReported(found) {
    const own = found.carried ? null : found.review;
    const guess = (own ? own.model_class : found.class) ?? "";
    const first = own
      ? {
          act: own.act,
          label: own.act === "rejected" || !isClass(found.class ?? "") ? "" : (found.class ?? ""),
          broken: String(own.broken ?? ""),
          area_loss: String(own.area_loss ?? ""),
          comment: own.comment,
        }
      : { ...OPEN, comment: found.comment };
    return { ...found, guess, first, decision: first, parts: [] };
  }

  /** The worst first. */
  const findings = DATA.findings.map(asReported);
  let lastId = findings.length;

  /** Whether only a person has seen it. @param {Finding} finding */
  const isByEye = (finding) => finding.channels.length === 0;

  /** What it is taken for now. @param {Finding} finding */
  const classOf = ({ decision, guess }) => decision.label || guess;

  /** @param {Finding} finding */
  const isRejected = ({ decision, carried, review: applied }) =>
    decision.act === "rejected" || (decision.act === "open" && carried !== null && applied?.act === "rejected");

  /** Whether it is among the findings that count. @param {Finding} finding */
  const counts = (finding) =>
    !isRejected(finding) &&
    !(finding.decision.act === "open" && (finding.guess === DATA.special.rejected || (isByEye(finding) && !finding.carried)));

  /** @param {Finding} finding */
  function status({ decision, carried, guess, channels }) {
    if (decision.act !== "open") return decision.act;
    if (guess === DATA.special.rejected) return "set aside by the model";
    return carried ?? (channels.length ? "not reviewed" : "taken back");
  }

  /** Whether it differs from the report in anything that a verdict may depend on. @param {Finding} finding */
  const isChanged = ({ decision: now, first }) =>
    !first || now.act !== first.act || now.label !== first.label || now.broken !== first.broken || now.area_loss !== first.area_loss;

  /** The act follows from what is said of it. @param {Finding} finding @param {Partial<Decision>} said */
  function decide(finding, said) {
    const next = { ...finding.decision, ...said };
    // As the program will spell it, so that its next report doesn't differ from this decision.
    const known = [...DATA.classes, ...Object.values(DATA.special)].find((it) => folded(it) === folded(next.label));
    next.label = known === undefined ? next.label : isClass(known) ? known : "";
    if (isByEye(finding) && finding.carried && said.label === undefined) next.broken ||= String(finding.review?.broken ?? "");
    const isCorrected = (next.label !== "" && next.label !== finding.guess) || next.broken + next.area_loss !== "";
    const isMerged = finding.parts.length > 0 || finding.first?.act === "merged";
    next.act = isByEye(finding) ? "added" : isMerged ? "merged" : isCorrected ? "corrected" : "confirmed";
    if (next.label === "" && isClass(finding.guess)) next.label = finding.guess;
    finding.decision = next;
  }

  /** @param {Finding} finding */
  function reject(finding) {
    if (isByEye(finding) && !finding.carried) undo(finding);
    else finding.decision = { ...OPEN, act: "rejected", comment: finding.decision.comment };
  }

  /** What was added here goes, and what was merged here comes apart. @param {Finding} finding */
  function undo(finding) {
    if (finding.first) finding.decision = { ...OPEN, comment: finding.decision.comment };
    else findings.splice(findings.indexOf(finding), 1, ...finding.parts);
  }

  /** @param {Finding} finding @param {[number, number]} along */
  function place(finding, along) {
    const [start_m, end_m] = DATA.unit === "m" ? along.map((at) => Number(at.toFixed(6))) : [null, null];
    const [start_sample, end_sample] = along.map((at) =>
      Math.max(Math.round((DATA.rows * (at - DATA.along[0])) / (DATA.along[1] - DATA.along[0])), 0),
    );
    Object.assign(finding, { along, start_m, end_m, start_sample, end_sample });
  }

  /** @param {[number, number]} along @param {?string} asset */
  function add(along, asset) {
    /** @type {Finding} */
    const finding = {
      ...{ id: ++lastId, name: null, asset, along, start_sample: 0, end_sample: 0, start_m: null, end_m: null },
      ...{ channels: [], amplitude: 0, snr: 0, class: null, nearest_class: null, probability: null, signal: null, size: "", breaks: [] },
      ...{ after_splice: null, metres_after_splice: null, broken: null, area_loss: null, review: null, carried: null },
      ...{ splice: false, stretch: false, dismissed: false, comment: "", guess: "", first: null, parts: [] },
      decision: { ...OPEN, act: "added" },
    };
    place(finding, along);
    findings.unshift(finding);
    return finding;
  }

  /** @param {Finding} finding */
  const isEvent = (finding) => !isByEye(finding) && !finding.stretch;

  /** The next along the run, if it is near enough to be part of the same defect. @param {Finding} finding */
  function neighbour(finding) {
    const later = findings.filter((it) => isEvent(it) && it.asset === finding.asset && it.along[0] > finding.along[0]);
    const [next] = later.sort((a, b) => a.along[0] - b.along[0]);
    const longer = next && Math.max(...[finding, next].map(({ along }) => along[1] - along[0]));
    return isEvent(finding) && next && next.along[0] - finding.along[1] <= 4 * longer ? next : null;
  }

  /** @param {Finding[]} parts */
  function merge(parts) {
    const strongest = parts.reduce((a, b) => (b.amplitude > a.amplitude ? b : a));
    const [first, last] = [0, 1].map((end) => parts.reduce((a, b) => (b.along[end] < a.along[end] === !end ? b : a)));
    const comment = parts.map((it) => it.decision.comment).filter(Boolean).join("; ");
    /** @type {Finding} */
    const whole = {
      ...strongest,
      ...{ along: [first.along[0], last.along[1]], start_m: first.start_m, end_m: last.end_m },
      start_sample: Math.min(...parts.map((it) => it.start_sample)),
      end_sample: Math.max(...parts.map((it) => it.end_sample)),
      channels: DATA.channels.filter((name) => parts.some((it) => it.channels.includes(name))),
      breaks: parts.flatMap((it) => it.breaks),
      broken: strongest.broken === null ? null : parts.reduce((sum, it) => sum + (it.broken ?? 0), 0),
      size: parts.map((it) => it.size).filter(Boolean).join(" + "),
      ...{ carried: null, first: null, parts, decision: { ...OPEN, comment } },
    };
    decide(whole, {});
    findings.splice(Math.min(...parts.map((it) => findings.indexOf(it))), 0, whole);
    parts.forEach((part) => findings.splice(findings.indexOf(part), 1));
    return whole;
  }

  return { findings, folded, isByEye, isEvent, classOf, isRejected, counts, status, isChanged, decide, reject, undo, place, add, neighbour, merge };
})();
