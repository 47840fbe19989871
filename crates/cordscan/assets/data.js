// The report's data, and small helpers for the other scripts.
/* exported DATA, element, make, bytesOf, coordinateAt, placeText, colourOf, findings */
"use strict";

/**
 * @typedef {{start_sample: number, end_sample: number, start_m: ?number, end_m: ?number, channels: string[]}} Stretch
 * @typedef {Stretch & {id: number, amplitude: number, snr: number, class: ?string, nearest_class: ?string,
 *   after_splice: ?number, metres_after_splice: ?number, waveform: string, asset: ?string, size: string, splice: boolean,
 *   broken: ?number, area_loss: ?number, breaks: {position_m: number, broken: number, cords: ?[number, number]}[]}} Found
 * @typedef {{name: ?string, calibrated: boolean, best: number, points: [number, number][]}} Area
 * @typedef {Found & {name: string, status: "open" | "confirmed" | "rejected"}} Finding
 * @typedef {{centre: number, step: number, codes: string}} Coded
 * @typedef {{rows: number, rowsPerBin: number, raw: Coded[], cleaned: Coded[], marks: [number, number][]}} Overview
 * @typedef {{findings: Found[], dismissed: Found[], not_assessed: (Stretch & {reason: string, advice: string})[],
 *   coverage: [number, number, number][], leastSignal: ?number, classes: string[], areas: Area[], cords: ?number,
 *   special: {rejected: string, unknown: string}, labelsFile: string, channels: string[], unit: string, overview: Overview}} Data
 */

/** @param {string} selector */
function element(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @type {Data} */
const DATA = JSON.parse(element("#data").textContent ?? "");

/** What the model set aside is listed too, as rejected, so that it can be overruled. @type {Finding[]} */
const findings = [...DATA.findings, ...DATA.dismissed].map((found, index) => ({
  ...found,
  id: index + 1,
  name: index < DATA.findings.length ? (found.class ?? "") : "",
  status: index < DATA.findings.length ? "open" : "rejected",
}));

/**
 * Children that are strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {(Node | string)[]} children
 */
function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes.buffer;
}

/** The position, time or number of a row. @param {number} row */
function coordinateAt(row) {
  const marks = DATA.overview.marks;
  if (marks.length < 2) return row;
  const after = marks.findIndex((mark) => mark[0] > row);
  const index = after < 0 ? marks.length - 1 : Math.max(after, 1);
  const [[row0, x0], [row1, x1]] = [marks[index - 1], marks[index]];
  return row1 === row0 ? x1 : x0 + ((x1 - x0) * (row - row0)) / (row1 - row0);
}

/** @param {Stretch} stretch */
function placeText({ start_m, end_m, start_sample, end_sample }) {
  return start_m === null || end_m === null
    ? `samples ${start_sample} – ${end_sample}`
    : `${start_m.toFixed(3)} – ${end_m.toFixed(3)} m`;
}

const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#7b5ab6", "#8c6d31"];
const coloured = [...DATA.classes];

/** @param {string} name */
function colourOf(name) {
  if (name === "" || name === DATA.special.unknown) return "#d5400b";
  if (!coloured.includes(name)) coloured.push(name);
  return PALETTE[coloured.indexOf(name) % PALETTE.length];
}
