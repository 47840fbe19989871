// The report's data, and small helpers for the other scripts.
/* global element */
/* exported DATA, make, bytesOf, placeText, channelsText, colourOf, samplesOf */
"use strict";

/**
 * @typedef {{start_sample: number, end_sample: number, start_m: ?number, end_m: ?number, along: [number, number],
 *   channels: string[]}} Stretch
 * @typedef {{start: number, step: number, unit: number, channels: [string, string][]}} Signal
 * @typedef {{act: string, broken: ?number, area_loss: ?number, comment: string, model_class: ?string}} Applied
 * @typedef {Stretch & {id: number, name: ?string, amplitude: number, snr: number, class: ?string, nearest_class: ?string, probability: ?number,
 *   after_splice: ?number, metres_after_splice: ?number, signal: ?Signal, asset: ?string, size: string, splice: boolean,
 *   stretch: boolean, dismissed: boolean, review: ?Applied, carried: ?string, comment: string, broken: ?number,
 *   area_loss: ?number, breaks: {position_m: number, broken: number, cords: ?[number, number]}[]}} Found
 * @typedef {{name: ?string, calibrated: boolean, best: number, points: [number, number][]}} Area
 * @typedef {{centre: number, step: number, codes: string}} Coded
 * @typedef {{from: number, bin: number, raw: Coded[], cleaned: Coded[]}} Overview
 * @typedef {{findings: Found[], not_assessed: (Stretch & {reason: string, advice: string})[],
 *   coverage: [number, number, number][], least_signal: ?number, classes: string[], areas: Area[], cords: ?number,
 *   special: {rejected: string, unknown: string}, labels_file: string, sha256: ?string, assets: (?string)[],
 *   channels: string[], unit: string, along: [number, number], rows: number, overview: Overview}} Data
 */

/** @type {Data} */
const DATA = JSON.parse(element("#data").textContent ?? "");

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

/** Each channel's name and samples, the strongest first. @param {Signal} signal */
function samplesOf(signal) {
  return signal.channels.map(([name, codes]) => ({ name, values: new Int8Array(bytesOf(codes)) }));
}

/** @param {Stretch} stretch */
function placeText({ start_m, end_m, start_sample, end_sample }) {
  return start_m === null || end_m === null
    ? `samples ${start_sample} – ${end_sample}`
    : `${start_m.toFixed(3)} – ${end_m.toFixed(3)} m`;
}

/** All of them, with each row of neighbours as its first and last. @param {string[]} names */
function channelsText(names) {
  if (names.length > 1 && names.length === DATA.channels.length) return "all";
  /** @type {string[][]} */
  const rows = [];
  names.forEach((name, at) => {
    const follows = at > 0 && DATA.channels.indexOf(name) === DATA.channels.indexOf(names[at - 1]) + 1;
    if (follows) rows[rows.length - 1].push(name);
    else rows.push([name]);
  });
  return rows.map((row) => (row.length > 2 ? `${row[0]} to ${row.at(-1)}` : row.join(", "))).join(", ");
}

const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#7b5ab6", "#8c6d31"];
const coloured = [...DATA.classes];

/** @param {string} name */
function colourOf(name) {
  if (name === "" || name === DATA.special.unknown) return "#d5400b";
  if (!coloured.includes(name)) coloured.push(name);
  return PALETTE[coloured.indexOf(name) % PALETTE.length];
}
