// The review as a labels file, which is also how the browser keeps it.
/* global DATA, fields, review */
/* exported labels */
"use strict";

const labels = (() => {
  /** A cell that no spreadsheet will run. @param {string | number | null} value */
  function cell(value) {
    const text = String(value ?? "");
    if (typeof value !== "string" || text === "") return text;
    return `"${(/^[=+\-@\t\r]/.test(text) && isNaN(Number(text)) ? `'${text}` : text).replaceAll('"', '""')}"`;
  }

  /** What only a person has seen is placed by its metres, if there are any. @param {Finding} finding */
  const samples = (finding) =>
    review.isByEye(finding) && finding.start_m !== null ? [null, null] : [finding.start_sample, finding.end_sample];

  /** @param {?string} asset @param {(string | number | null)[]} rows @param {(string | number | null)[]} metres */
  const key = (asset, rows, metres) =>
    [asset ?? "", ...((rows[0] ?? "") === "" ? ["m", ...metres.map(Number)] : rows.map(Number))].join(" ");

  /** The column `class` has only what a person has decided. @param {Finding[]} findings */
  function write(findings) {
    const head = "start_sample,end_sample,start_m,end_m,class,review,broken,area_loss,comment,model_class,asset,name";
    const lines = findings
      .toSorted((a, b) => a.along[0] - b.along[0])
      .map((finding) => {
        const { act, label, broken, area_loss, comment } = finding.decision;
        return [
          ...samples(finding),
          ...[finding.start_m, finding.end_m],
          ...[act === "rejected" ? DATA.special.rejected : label, act === "open" && finding.carried ? "carried" : act],
          ...[broken, area_loss].map((text) => (text === "" ? null : Number(text))),
          ...[comment, finding.guess, finding.asset, finding.name, ...fields.inputs.map((it) => it.value), DATA.sha256],
        ].map(cell);
      });
    return `\uFEFF${head},report_asset,report_inspector,report_date,recording_sha256\n${lines.map((it) => `${it}\n`).join("")}`;
  }

  /** Each row's cells by their columns' names. A spreadsheet may have changed the separator. @param {string} text */
  function parse(text) {
    const separator = /[,;\t]/.exec(text)?.[0] ?? ",";
    const cells = new RegExp(`("(?:[^"]|"")*"|[^${separator}\\r\\n]*)(${separator}|\\r?\\n|\\r|$)`, "g");
    /** @type {string[][]} */
    const lines = [[]];
    for (const [, raw, end] of text.replace(/^\uFEFF/, "").matchAll(cells)) {
      const own = raw.startsWith('"') ? raw.slice(1, -1).replaceAll('""', '"') : raw.trim();
      lines[lines.length - 1].push(own.replace(/^'(?=[=+\-@\t\r])/, ""));
      if (end !== separator) lines.push([]);
    }
    const [head = [], ...rows] = lines.filter((line) => line.some(Boolean));
    if (!["start_sample", "end_sample", "start_m", "end_m", "class", "review", "model_class"].every((it) => head.includes(it)))
      throw new Error("it isn't a review that a report saved. Give it to --review, and open the report that this makes");
    return rows.map((line) => {
      const row = Object.fromEntries(head.map((name, at) => [name, line[at] ?? ""]));
      for (const name of ["start_sample", "end_sample", "start_m", "end_m", "broken", "area_loss"]) {
        row[name] = row[name] ? String(Number(row[name].replace(",", "."))) : "";
        if (row[name] === "NaN") throw new Error(`its column ${name} has something that is no number`);
      }
      return row;
    });
  }

  /** Takes a file's decisions, and leaves the findings that it doesn't name. It throws before it changes anything. @param {string} text */
  function read(text) {
    const rows = parse(text).filter((row) => DATA.assets.includes(row.asset || null) || DATA.assets[0] === null);
    if (rows.some((row) => row.recording_sha256 && DATA.sha256 && row.recording_sha256 !== DATA.sha256))
      throw new Error("it is a review of another recording");
    const index = () => new Map(review.findings.map((it) => [key(it.asset, samples(it), [it.start_m, it.end_m]), it]));
    const keys = new Set(rows.map(keyOf));
    /** @param {Finding} finding @returns {boolean} */
    const isNamed = (finding) => keys.has(key(finding.asset, samples(finding), [])) || finding.parts.some(isNamed);
    for (let whole; (whole = review.findings.find((it) => it.parts.some(isNamed))); ) review.undo(whole);
    const known = index();
    for (const row of rows) {
      const isOpen = ["open", "carried"].includes(row.review) && !row.class && !row.broken && !row.area_loss;
      const finding = known.get(keyOf(row)) ?? (isOpen ? null : standIn(row));
      if (!finding) continue;
      const said = { label: row.class, broken: row.broken, area_loss: row.area_loss, comment: row.comment ?? "" };
      if (isOpen) finding.decision = { ...said, act: "open" };
      else if (isRejection(row)) finding.decision = { ...said, act: "rejected", label: "" };
      else if (["confirmed", "corrected", "merged"].includes(row.review) && !review.isByEye(finding))
        finding.decision = { ...said, act: row.review };
      else review.decide(finding, said);
    }
    return rows;
  }

  /** @param {Record<string, string>} row */
  const assetOf = (row) => (DATA.assets[0] === null ? null : row.asset);
  /** @param {Record<string, string>} row */
  const keyOf = (row) => key(assetOf(row), [row.start_sample, row.end_sample], [row.start_m, row.end_m]);
  /** @param {Record<string, string>} row */
  const isRejection = (row) => row.review === "rejected" || row.class === DATA.special.rejected;

  /** For a row that is no finding here: those that it merges, or a new one. @param {Record<string, string>} row */
  function standIn(row) {
    const [first, end] = [Number(row.start_sample), Number(row.end_sample)];
    const parts = review.findings.filter(
      (it) => review.isEvent(it) && it.asset === assetOf(row) && first <= it.start_sample && it.end_sample <= end,
    );
    if (row.review !== "added" && parts.length > 0) return parts.length > 1 ? review.merge(parts) : parts[0];
    const at = (/** @type {number} */ sample) => DATA.along[0] + ((DATA.along[1] - DATA.along[0]) * sample) / DATA.rows;
    const inMetres = DATA.unit === "m" && row.start_m !== "";
    if (isRejection(row)) return null;
    return review.add(inMetres ? [Number(row.start_m), Number(row.end_m)] : [at(first), at(end)], assetOf(row));
  }

  return { write, read };
})();
