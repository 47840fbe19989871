// What a calibration measures: the loss of metallic area, and a belt's map of cords.
/* global DATA, element, plots */
"use strict";

(() => {
  const canvasOf = (/** @type {string} */ id) => /** @type {HTMLCanvasElement} */ (element(id));

  /** One lane for each rope. Loss points down, as on a tester's chart. */
  function drawArea() {
    const [lane, names] = [110, DATA.areas.map((area) => area.name ?? "area")];
    const { pen, width, pixelOf } = plots.frame(canvasOf("#area"), lane, names);
    const most = Math.max(2, ...DATA.areas.map((it) => it.points.reduce((a, b) => Math.max(a, b[1]), 0)));
    const step = [1, 2, 5, 10, 25].find((it) => most <= 4 * it) ?? 50;
    const deepest = Math.ceil(most / step) * step;
    DATA.areas.forEach((area, at) => {
      const y = (/** @type {number} */ loss) => at * lane + 14 + ((lane - 20) * loss) / deepest;
      pen.textAlign = "left";
      for (let loss = 0; loss <= deepest; loss += step) {
        pen.fillStyle = "#d5dae0";
        pen.fillRect(0, y(loss), width, 0.5);
        pen.fillStyle = "#566";
        pen.fillText(`${loss}%`, 2, y(loss) - 6);
      }
      pen.fillStyle = "#009e73";
      pen.fillRect(0, y(area.best), width, 0.7);
      Object.assign(pen, { strokeStyle: "#1b2430", lineWidth: 1, lineJoin: "round" });
      pen.beginPath();
      for (const [place, loss] of area.points) pen.lineTo(pixelOf(place), y(loss));
      pen.stroke();
    });
  }

  /** @param {Marked[]} findings */
  function drawBelt(findings) {
    const cords = DATA.cords ?? 1;
    const lane = Math.min(Math.max(200 / cords, 0.5), 12);
    const names = Array.from({ length: cords }, (_, at) => `cord ${at + 1}`);
    const { pen, width, height, span, pixelOf } = plots.frame(canvasOf("#belt"), lane, names);
    pen.fillStyle = "#c5ccd3";
    names.forEach((_, at) => pen.fillRect(0, (at + 0.5) * lane, width, Math.min(0.5, lane / 4)));
    for (const finding of findings) {
      const pixels = span(finding);
      if (!pixels) continue;
      pen.fillStyle = "rgba(0, 114, 178, .3)";
      if (finding.splice) pen.fillRect(pixels[0], 0, pixels[1], height);
      Object.assign(pen, { fillStyle: "#c22e10", textAlign: "left" });
      for (const { position_m, cords: own } of finding.breaks) {
        const x = pixelOf(position_m);
        if (own && x >= 0 && x <= width)
          pen.fillRect(x - 2, (own[0] - 1) * lane, 4, Math.max((own[1] - own[0] + 1) * lane, 3));
      }
      const first = finding.breaks[0]?.cords;
      if (first) pen.fillText(finding.decision.broken || String(finding.broken), pixels[0] + pixels[1] + 4, (first[0] - 0.5) * lane);
    }
    pen.fillStyle = "rgba(110, 115, 120, .55)";
    for (const pixels of DATA.not_assessed.map(span))
      if (pixels) pen.fillRect(pixels[0], 0, pixels[1], height);
  }

  if (DATA.areas.length) {
    element("#area-part").hidden = false;
    element("#area-note").textContent = DATA.areas.every((area) => area.calibrated)
      ? "Against the calibration's level, or the run's best metre if that is higher. The green line is that metre."
      : "No known loss has given the scale, so these are estimates. The green line is the run's best metre.";
    plots.more.push(drawArea);
  }
  if (DATA.cords) {
    element("#belt-part").hidden = false;
    plots.more.push(drawBelt);
  }
})();
