// The trace and the map. A pixel shows the lowest and highest value under it, so no peak is hidden.
/* global DATA, element, bytesOf, coordinateAt, colourOf, findings */
/* exported plots */
"use strict";

const plots = (() => {
  const { rows, rowsPerBin } = DATA.overview;
  const [LEFT, RIGHT, TOP, FOOT, EMPTY] = [96, 8, 16, 22, -32768];
  const channels = DATA.channels.length;
  const trace = /** @type {HTMLCanvasElement} */ (element("#trace"));
  const map = /** @type {HTMLCanvasElement} */ (element("#map"));
  const strip = /** @type {HTMLCanvasElement} */ (element("#coverage"));
  /** @param {Coded[]} layer */
  const decode = (layer) =>
    layer.map((coded) => ({ ...coded, values: new Int16Array(bytesOf(coded.codes)) }));
  const layers = { raw: decode(DATA.overview.raw), cleaned: decode(DATA.overview.cleaned) };
  const view = { from: 0, to: rows, layer: layers.cleaned };

  /** Each channel's low and high for each pixel; NaN without samples. @param {typeof layers.raw} layer @param {number} width */
  function reduce(layer, width) {
    const binAt = (/** @type {number} */ x) =>
      (view.from + ((view.to - view.from) * x) / width) / rowsPerBin;
    return layer.map(({ values, centre, step }) =>
      Array.from({ length: width }, (_, x) => {
        let [low, high] = [Infinity, -Infinity];
        for (let bin = Math.floor(binAt(x)); bin < binAt(x + 1) && 2 * bin < values.length; bin++) {
          if (values[2 * bin] === EMPTY) continue;
          low = Math.min(low, values[2 * bin]);
          high = Math.max(high, values[2 * bin + 1]);
        }
        return low > high ? [NaN, NaN] : [centre + low * step, centre + high * step];
      }),
    );
  }

  /** Sizes a canvas, and draws its names, axis and unassessed stretches. @param {HTMLCanvasElement} canvas @param {number} lane */
  function frame(canvas, lane, names = DATA.channels) {
    const [width, height] = [
      Math.max(Math.floor(canvas.clientWidth), 300) - LEFT - RIGHT,
      lane * names.length,
    ];
    canvas.style.height = `${height + TOP + FOOT}px`;
    [canvas.width, canvas.height] = [2 * (width + LEFT + RIGHT), 2 * (height + TOP + FOOT)];
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.setTransform(2, 0, 0, 2, 2 * LEFT, 2 * TOP);
    Object.assign(pen, {
      font: "11px system-ui, sans-serif",
      fillStyle: "#566",
      textAlign: "right",
      textBaseline: "middle",
    });
    names.forEach(
      (name, at) =>
        at % Math.ceil(12 / lane) === 0 && pen.fillText(name, -8, (at + 0.5) * lane, LEFT - 10),
    );
    pen.fillText(DATA.unit, -24, height + 13);

    const along = Array.from({ length: width + 1 }, (_, x) =>
      coordinateAt(view.from + ((view.to - view.from) * x) / width),
    );
    const rough = (Math.abs(along[width] - along[0]) / width) * 110 || 1;
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2);
    pen.textAlign = "center";
    for (let x = 0, last = -Infinity; x < width - 12; x++) {
      const tick = Math.ceil(Math.min(along[x], along[x + 1]) / step - 1e-9) * step;
      if (tick >= Math.max(along[x], along[x + 1]) || x - last < 50) continue;
      pen.fillText(String(Number(tick.toPrecision(10))), x, height + 13);
      pen.fillRect(x, height, 1, 4);
      last = x;
    }
    pen.fillRect(0, height, width, 0.5);

    /** The pixels of a stretch, if it is in view. @param {{start_sample: number, end_sample: number}} stretch @returns {?[number, number]} */
    const span = ({ start_sample, end_sample }) => {
      const [from, to] = [start_sample, end_sample].map((row) =>
        Math.min(Math.max(((row - view.from) * width) / (view.to - view.from), 0), width),
      );
      return end_sample > view.from && start_sample < view.to
        ? [from, Math.max(to - from, 2)]
        : null;
    };
    const greyOut = () => {
      pen.fillStyle = "rgba(110, 115, 120, .55)";
      for (const stretch of DATA.not_assessed) {
        const pixels = span(stretch);
        if (pixels)
          for (const name of stretch.channels)
            pen.fillRect(pixels[0], DATA.channels.indexOf(name) * lane, pixels[1], lane);
      }
    };
    const pixelOf = (/** @type {number} */ row) => ((row - view.from) * width) / (view.to - view.from);
    return { pen, width, height, span, greyOut, pixelOf };
  }

  function drawTrace() {
    const lane = Math.min(Math.max(380 / channels, 6), 150);
    const { pen, width, height, span, greyOut } = frame(trace, lane);
    let free = -Infinity;
    for (const finding of findings) {
      const pixels = span(finding);
      if (!pixels || finding.status === "rejected") continue;
      Object.assign(pen, { fillStyle: colourOf(finding.name), globalAlpha: 0.16 });
      pen.fillRect(pixels[0], 0, pixels[1], height);
      pen.globalAlpha = 1;
      pen.fillRect(pixels[0], -3, pixels[1], 3);
      const middle = pixels[0] + pixels[1] / 2;
      if (Math.abs(middle - free) > 7 * String(finding.id).length + 4)
        pen.fillText(String(finding.id), (free = middle), -9);
    }
    const reduced = reduce(view.layer, width);
    const middles = reduced
      .map((pairs) =>
        pairs
          .map(([low, high]) => (low + high) / 2)
          .filter((x) => !isNaN(x))
          .sort((a, b) => a - b),
      )
      .map((all) => all[all.length >> 1]);
    // The largest swing in view may reach into the lanes beside it, but never off the plot.
    let unitsPerLane = 0;
    reduced.forEach((pairs, at) => {
      const [above, below] = [Math.min(at + 0.5, 1.6), Math.min(channels - at - 0.5, 1.6)];
      for (const [low, high] of pairs)
        if (!isNaN(low))
          unitsPerLane = Math.max(
            unitsPerLane,
            (high - middles[at]) / above,
            (middles[at] - low) / below,
          );
    });
    Object.assign(pen, { strokeStyle: "#1b2430", lineWidth: 0.7, lineJoin: "round" });
    reduced.forEach((pairs, at) => {
      const y = (/** @type {number} */ value) =>
        lane * (at + 0.5 - (value - middles[at]) / (unitsPerLane || 1));
      pen.beginPath();
      // Where cleaning left fewer samples than rows, the line goes on; the grey shows true gaps.
      pairs.forEach(
        (pair, x) =>
          isNaN(pair[0]) ||
          [pair[x % 2], pair[1 - (x % 2)]].forEach((value) => pen.lineTo(x, y(value))),
      );
      pen.stroke();
    });
    greyOut();
    const binning =
      rowsPerBin > 1 ? ` The finest detail is the range of ${rowsPerBin} samples.` : "";
    element("#scale").textContent =
      `Channels are ${Number(unitsPerLane.toPrecision(2))} apart, in the recording's unit.${binning}`;
  }

  function drawMap() {
    const lane = Math.max(Math.min(Math.floor(150 / channels), 24), 2);
    const { pen, width, greyOut } = frame(map, lane);
    const sizes = reduce(layers.cleaned, width).map((pairs) =>
      pairs.map(([low, high]) => Math.max(-low, high) || 0),
    );
    const largest = Math.max(...sizes.map((row) => Math.max(...row)), Number.MIN_VALUE);
    sizes.forEach((row, at) =>
      row.forEach((size, x) => {
        pen.fillStyle = `hsl(212 65% ${98 - 80 * (size / largest) ** 0.75}%)`;
        pen.fillRect(x, at * lane, 1, lane);
      }),
    );
    greyOut();
  }

  /** The smallest defect that would have shown, as a height, with what wasn't assessed in grey. */
  function drawCoverage() {
    const { pen, width, height, span } = frame(strip, 34, ["smallest shown"]);
    const least = DATA.leastSignal;
    const sorted = DATA.coverage.map((stretch) => stretch[2]).sort((a, b) => a - b);
    const top = Math.max(3 * (sorted[sorted.length >> 1] ?? 0), 1.2 * (least ?? 0)) || 1;
    for (const [start_sample, end_sample, smallest] of DATA.coverage) {
      const pixels = span({ start_sample, end_sample });
      const tall = height * Math.min(smallest / top, 1);
      pen.fillStyle = least === null ? "#56b4e9" : smallest > least ? "#e69f00" : "#009e73";
      if (pixels) pen.fillRect(pixels[0], height - tall, pixels[1], tall);
    }
    pen.fillStyle = "rgb(150, 154, 158)";
    for (const pixels of DATA.not_assessed.map(span))
      if (pixels) pen.fillRect(pixels[0], 0, pixels[1], height);
    pen.fillStyle = "#1b2430";
    if (least !== null) pen.fillRect(0, height * (1 - least / top), width, 0.7);
    element("#coverage-note").textContent =
      `The smallest amplitude that would have shown on every channel, from 0 to ${Number(top.toPrecision(2))}. ` +
      (least === null
        ? "There is no reference to say whether that is small enough."
        : "Above the line, in orange, the smallest defect that counts might not have shown.") +
      " Grey was not assessed on some channel.";
  }

  /** What other scripts draw in the same view. @type {(() => void)[]} */
  const more = [];

  function draw() {
    drawTrace();
    drawCoverage();
    drawMap();
    more.forEach((drawOne) => drawOne());
  }

  /** Shows some rows. @param {number} from @param {number} to */
  function show(from, to) {
    const length = Math.min(Math.max(to - from, 40 * rowsPerBin), rows);
    view.from = Math.min(Math.max((from + to - length) / 2, 0), rows - length);
    view.to = view.from + length;
    draw();
  }

  /** @param {number} factor @param {number} shift As a share of the view. */
  function move(factor, shift) {
    const length = view.to - view.from;
    const middle = view.from + length * (0.5 + shift);
    show(middle - (length * factor) / 2, middle + (length * factor) / 2);
  }

  for (const canvas of document.querySelectorAll("canvas")) {
    const rowAt = (/** @type {PointerEvent} */ event) =>
      view.from +
      ((view.to - view.from) * (event.offsetX - LEFT)) / (canvas.clientWidth - LEFT - RIGHT);
    let start = { x: NaN, row: 0 };
    canvas.onpointerdown = (event) => {
      start = { x: event.offsetX, row: rowAt(event) };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointerup = (event) =>
      Math.abs(event.offsetX - start.x) > 4 &&
      show(Math.min(start.row, rowAt(event)), Math.max(start.row, rowAt(event)));
    canvas.ondblclick = () => show(0, rows);
  }
  /** @type {Record<string, [number, number]>} */
  const KEYS = {
    "+": [0.5, 0],
    "=": [0.5, 0],
    "-": [2, 0],
    ArrowLeft: [1, -0.25],
    ArrowRight: [1, 0.25],
  };
  trace.onkeydown = (event) => void (event.key in KEYS && move(...KEYS[event.key]));
  element("#zoom-in").onclick = () => move(0.4, 0);
  element("#zoom-out").onclick = () => move(2.5, 0);
  element("#zoom-all").onclick = () => show(0, rows);
  for (const name of /** @type {const} */ (["raw", "cleaned"])) {
    element(`input[value=${name}]`).onchange = () => {
      view.layer = layers[name];
      draw();
    };
  }
  addEventListener("resize", draw);
  addEventListener("beforeprint", () => show(0, rows));
  return { draw, show, frame, more };
})();
