// The trace, the coverage and the map. A pixel shows the lowest and highest value under it, so no peak is hidden.
/* global DATA, element, bytesOf, samplesOf, colourOf */
/* exported plots */
"use strict";

/** @typedef {Finding & {label: string}} Marked */

const plots = (() => {
  const [LEFT, RIGHT, TOP, FOOT, EMPTY] = [84, 8, 16, 22, -32768];
  /** The width that a printed plot is drawn at, so that its text keeps its size. */
  const PRINTED = 860;
  const channels = DATA.channels.length;
  const canvasOf = (/** @type {string} */ id) => /** @type {HTMLCanvasElement} */ (element(id));
  /** @param {Coded[]} layer */
  const decode = (layer) => layer.map((coded) => ({ ...coded, values: new Int16Array(bytesOf(coded.codes)) }));
  const layers = { raw: decode(DATA.overview.raw), cleaned: decode(DATA.overview.cleaned) };
  /** @type {{along: number[], layer: typeof layers.raw, printing: boolean, pointed: ?number, marked: Marked[], chosen: ?Finding}} */
  const view = { along: DATA.along, layer: layers.cleaned, printing: false, pointed: null, marked: [], chosen: null };

  /** Each channel's low and high for each pixel; NaN without samples. @param {typeof layers.raw} layer @param {number} width */
  function reduce(layer, width) {
    const [from, to] = view.along;
    const binAt = (/** @type {number} */ x) => (from + ((to - from) * x) / width - DATA.overview.from) / DATA.overview.bin;
    return layer.map(({ values, centre, step }) =>
      Array.from({ length: width }, (_, x) => {
        let [low, high] = [Infinity, -Infinity];
        for (let bin = Math.max(Math.floor(binAt(x)), 0); bin < binAt(x + 1) && 2 * bin < values.length; bin++) {
          if (values[2 * bin] === EMPTY) continue;
          low = Math.min(low, values[2 * bin]);
          high = Math.max(high, values[2 * bin + 1]);
        }
        return low > high ? [NaN, NaN] : [centre + low * step, centre + high * step];
      }),
    );
  }

  /** Sizes a canvas, and draws its names and its axis. @param {HTMLCanvasElement} canvas @param {number} lane */
  function frame(canvas, lane, names = DATA.channels, { along = view.along, top = TOP, hasAxis = true } = {}) {
    const width = (view.printing ? PRINTED : Math.max(Math.floor(canvas.clientWidth), 240)) - LEFT - RIGHT;
    const [height, foot] = [lane * names.length, hasAxis ? FOOT : 2];
    canvas.style.height = `${height + top + foot}px`;
    [canvas.width, canvas.height] = [2 * (width + LEFT + RIGHT), 2 * (height + top + foot)];
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.setTransform(2, 0, 0, 2, 2 * LEFT, 2 * top);
    Object.assign(pen, { font: "11px system-ui, sans-serif", fillStyle: "#566", textAlign: "right", textBaseline: "middle" });
    names.forEach((name, at) => at % Math.ceil(12 / lane) === 0 && pen.fillText(name, -6, (at + 0.5) * lane, LEFT - 8));
    const pixelOf = (/** @type {number} */ at) => ((at - along[0]) * width) / (along[1] - along[0]);
    if (hasAxis) {
      pen.fillText(DATA.unit, -30, height + 13);
      const rough = ((along[1] - along[0]) / width) * Math.min(width / 6, 80);
      const decade = 10 ** Math.floor(Math.log10(rough));
      const step = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2);
      pen.textAlign = "center";
      for (let tick = Math.ceil(along[0] / step); pixelOf(tick * step) < width - 16; tick++) {
        pen.fillText(String(Number((tick * step).toPrecision(10))), pixelOf(tick * step), height + 13);
        pen.fillRect(pixelOf(tick * step), height, 1, 4);
      }
      pen.fillRect(0, height, width, 0.5);
    }
    pen.beginPath();
    pen.rect(0, -top, width, height + top);
    pen.clip();

    /** The pixels of a stretch, if it is in view. @param {{along: number[]}} stretch @returns {?[number, number]} */
    const span = ({ along: ends }) => {
      const [from, to] = ends.map((at) => Math.min(Math.max(pixelOf(at), 0), width));
      return ends[1] >= along[0] && ends[0] <= along[1] ? [Math.min(from, width - 2), Math.max(to - from, 2)] : null;
    };
    const greyOut = () => {
      pen.fillStyle = "rgba(110, 115, 120, .55)";
      for (const stretch of DATA.not_assessed) {
        const pixels = span(stretch);
        if (pixels) for (const name of stretch.channels) pen.fillRect(pixels[0], DATA.channels.indexOf(name) * lane, pixels[1], lane);
      }
    };
    return { pen, width, height, span, greyOut, pixelOf };
  }

  /** Strokes one channel of a finding's own samples. @param {ReturnType<typeof frame>} plot @param {Signal} signal @param {Int8Array} values @param {(value: number) => number} y */
  function stroke({ pen, pixelOf }, { start, step, unit }, values, y) {
    pen.beginPath();
    values.forEach((value, at) => pen.lineTo(pixelOf(start + step * at), y(unit * value)));
    pen.stroke();
  }

  /** @param {ReturnType<typeof frame>} plot */
  function drawMarks({ pen, height, span, pixelOf }) {
    /** @type {number[]} */
    const labelled = [];
    pen.textAlign = "center";
    for (const finding of view.marked) {
      const pixels = span(finding);
      if (!pixels) continue;
      Object.assign(pen, { fillStyle: colourOf(finding.label), globalAlpha: 0.16 });
      pen.fillRect(pixels[0], 0, pixels[1], height);
      pen.globalAlpha = 1;
      pen.fillRect(pixels[0], -3, pixels[1], 3);
      const [middle, text] = [pixels[0] + pixels[1] / 2, String(finding.id)];
      if (labelled.some((other) => Math.abs(middle - other) < 7 * text.length + 10)) continue;
      pen.fillText(text, middle, -9);
      labelled.push(middle);
    }
    if (view.printing) return;
    const chosen = view.chosen && span(view.chosen);
    Object.assign(pen, { strokeStyle: "#1b4f7d", fillStyle: "#c22e10", lineWidth: 1.5 });
    if (chosen) pen.strokeRect(chosen[0] - 1, 1, chosen[1] + 2, height - 2);
    if (view.pointed !== null) pen.fillRect(pixelOf(view.pointed), 0, 1, height);
  }

  function drawTrace() {
    const room = view.printing ? 340 : Math.min(Math.max(innerHeight - 520, 130), 340);
    const lane = Math.min(room / channels, 150);
    const plot = frame(canvasOf("#trace"), lane, DATA.channels, { hasAxis: false });
    const { pen, width, pixelOf } = plot;
    drawMarks(plot);
    const reduced = reduce(view.layer, width);
    const middles = reduced
      .map((pairs) => pairs.map(([low, high]) => (low + high) / 2).filter((x) => !isNaN(x)).sort((a, b) => a - b))
      .map((all) => (view.layer === layers.raw ? all[all.length >> 1] : 0));
    // The largest swing in view may reach into the lanes beside it, but never off the plot.
    let unitsPerLane = 0;
    reduced.forEach((pairs, at) => {
      const reach = Math.max(1.6, channels / 12);
      const [above, below] = [Math.min(at + 0.5, reach), Math.min(channels - at - 0.5, reach)];
      for (const [low, high] of pairs)
        if (!isNaN(low)) unitsPerLane = Math.max(unitsPerLane, (high - middles[at]) / above, (middles[at] - low) / below);
    });
    const y = (/** @type {number} */ at) => (/** @type {number} */ value) => lane * (at + 0.5 - (value - middles[at]) / (unitsPerLane || 1));

    // Where the overview's bins are wider than a few pixels, they are pale, and findings show their own samples.
    const isReduced = DATA.overview.bin > (1.5 * (DATA.along[1] - DATA.along[0])) / DATA.rows;
    const isCoarse = isReduced && pixelOf(view.along[0] + DATA.overview.bin) > 3;
    Object.assign(pen, { strokeStyle: isCoarse ? "rgba(140, 153, 166, .3)" : "#1b2430", lineWidth: 0.7, lineJoin: "round" });
    reduced.forEach((pairs, at) => {
      pen.beginPath();
      // Where cleaning left fewer samples than rows, the line goes on; the grey shows true gaps.
      pairs.forEach((pair, x) => isNaN(pair[0]) || [pair[x % 2], pair[1 - (x % 2)]].forEach((value) => pen.lineTo(x, y(at)(value))));
      pen.stroke();
    });
    pen.strokeStyle = "#1b2430";
    for (const { signal } of isCoarse && view.layer === layers.cleaned ? DATA.findings.filter(plot.span) : [])
      if (signal) for (const { name, values } of samplesOf(signal)) stroke(plot, signal, values, y(DATA.channels.indexOf(name)));
    plot.greyOut();
    const binning = isCoarse ? ` Pale bands are the range in each ${Number(DATA.overview.bin.toPrecision(2))} ${DATA.unit}.` : "";
    element("#scale").textContent = `Channels are ${Number(unitsPerLane.toPrecision(2))} apart, in the recording's unit.${binning}`;
  }

  /** A finding's own samples, with their noise. @param {Finding} finding */
  function drawSignal(finding) {
    const signals = (finding.parts.length ? finding.parts : [finding]).flatMap((it) => it.signal ?? []);
    canvasOf("#signal").hidden = signals.length === 0;
    if (signals.length === 0) return;
    const ends = signals.flatMap((it) => [it.start, it.start + it.step * samplesOf(it)[0].values.length]);
    const [peak, height] = [127 * Math.max(...signals.map((it) => it.unit)), 96];
    const title = `${signals[0].channels[0][0]} ±${Number(peak.toPrecision(2))}`;
    const plot = frame(canvasOf("#signal"), height, [title], { along: [Math.min(...ends), Math.max(...ends)], top: 2 });
    const [from, length] = plot.span(finding) ?? [0, 0];
    plot.pen.fillStyle = "#edf4fb";
    plot.pen.fillRect(from, 0, length, height);
    for (const signal of signals)
      for (const [at, { values }] of [...samplesOf(signal).entries()].reverse()) {
        Object.assign(plot.pen, at ? { strokeStyle: "#b5bdc6", lineWidth: 0.6 } : { strokeStyle: "#1b2430", lineWidth: 1.1 });
        stroke(plot, signal, values, (value) => (height / 2) * (1 - value / peak));
      }
  }

  function drawMap() {
    const lane = Math.max(Math.min(Math.floor(150 / channels), 24), 2);
    const { pen, width, greyOut } = frame(canvasOf("#map"), lane);
    const sizes = reduce(layers.cleaned, width).map((pairs) => pairs.map(([low, high]) => Math.max(-low, high) || 0));
    const largest = Math.max(...sizes.map((row) => Math.max(...row)), Number.MIN_VALUE);
    const shades = Array.from({ length: 65 }, (_, at) => `hsl(212 65% ${98 - (80 * at) / 64}%)`);
    sizes.forEach((row, at) =>
      row.forEach((size, x) => {
        pen.fillStyle = shades[Math.round(64 * (size / largest) ** 0.75)];
        pen.fillRect(x, at * lane, 1, lane);
      }),
    );
    greyOut();
  }

  /** The smallest defect that would have shown, as a height, with what wasn't assessed in grey. */
  function drawCoverage() {
    const { pen, width, height, span } = frame(canvasOf("#coverage"), 22, ["coverage"], { top: 2 });
    const least = DATA.least_signal;
    const sorted = DATA.coverage.map((stretch) => stretch[2]).sort((a, b) => a - b);
    const top = Math.max(3 * (sorted[sorted.length >> 1] ?? 0), 1.2 * (least ?? 0)) || 1;
    for (const [from, to, smallest] of DATA.coverage) {
      const pixels = span({ along: [from, to] });
      const tall = height * Math.min(smallest / top, 1);
      pen.fillStyle = least === null ? "#56b4e9" : smallest > least ? "#e69f00" : "#009e73";
      if (pixels) pen.fillRect(pixels[0], height - tall, pixels[1], tall);
    }
    pen.fillStyle = "rgb(150, 154, 158)";
    for (const pixels of DATA.not_assessed.map(span)) if (pixels) pen.fillRect(pixels[0], 0, pixels[1], height);
    pen.fillStyle = "#1b2430";
    if (least !== null) pen.fillRect(0, height * (1 - least / top), width, 0.7);
    element("#coverage-note").textContent =
      `Coverage is the smallest amplitude that would have shown on every channel, from 0 to ${Number(top.toPrecision(2))}. ` +
      (least === null
        ? "There is no reference to say whether that is small enough."
        : "Above the line, in orange, the smallest defect that counts might not have shown.") +
      " Grey was not assessed on some channel.";
  }

  /** What other scripts draw in the same view. @type {((marked: Marked[]) => void)[]} */
  const more = [];

  function draw() {
    drawTrace();
    drawCoverage();
    drawMap();
    more.forEach((drawOne) => drawOne(view.marked));
    element("#trace-notes").textContent = `${element("#scale").textContent} ${element("#coverage-note").textContent}`;
  }

  /** Sets the view to some stretch, but to no less than 40 rows. @param {number} from @param {number} to */
  function setView(from, to) {
    const [first, last] = DATA.along;
    const length = Math.min(Math.max(to - from, (40 * (last - first)) / DATA.rows), last - first);
    const start = Math.min(Math.max((from + to - length) / 2, first), last - length);
    view.along = [start, start + length];
  }

  /** @param {number} factor @param {number} shift As a share of the view. */
  function move(factor, shift) {
    const length = view.along[1] - view.along[0];
    const middle = view.along[0] + length * (0.5 + shift);
    setView(middle - (length * factor) / 2, middle + (length * factor) / 2);
    draw();
  }

  /** It is told a place that was clicked, and how far four pixels reach. @type {(at: number, reach: number) => void} */
  let pointed = () => {};
  for (const canvas of document.querySelectorAll("canvas:not(#signal)")) {
    if (!(canvas instanceof HTMLCanvasElement)) continue;
    const perPixel = () => (view.along[1] - view.along[0]) / (canvas.clientWidth - LEFT - RIGHT);
    const placeAt = (/** @type {number} */ x) => Math.min(view.along[0] + perPixel() * Math.max(x - LEFT, 0), view.along[1]);
    let start = NaN;
    canvas.onpointerdown = (event) => {
      start = event.offsetX;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointerup = ({ offsetX }) => {
      if (Math.abs(offsetX - start) <= 8) return pointed((view.pointed = placeAt(offsetX)), 4 * perPixel());
      setView(placeAt(Math.min(start, offsetX)), placeAt(Math.max(start, offsetX)));
      draw();
    };
    canvas.ondblclick = () => move(Number.MAX_SAFE_INTEGER, 0);
  }
  /** @type {Record<string, [number, number]>} */
  const KEYS = { "+": [0.5, 0], "=": [0.5, 0], "-": [2, 0], ArrowLeft: [1, -0.25], ArrowRight: [1, 0.25] };
  element("#desk").addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
    if (key in KEYS && !ctrlKey && !metaKey && /** @type {HTMLElement} */ (target).matches("tr, canvas")) move(...KEYS[key]);
  });
  element("#zoom-in").onclick = () => move(0.4, 0);
  element("#zoom-out").onclick = () => move(2.5, 0);
  element("#zoom-all").onclick = () => move(Number.MAX_SAFE_INTEGER, 0);
  for (const name of /** @type {const} */ (["raw", "cleaned"]))
    element(`input[value=${name}]`).onchange = () => ((view.layer = layers[name]), draw());
  addEventListener("resize", draw);
  addEventListener("beforeprint", () => (Object.assign(view, { printing: true, along: DATA.along }), draw()));
  addEventListener("afterprint", () => ((view.printing = false), draw()));

  return {
    frame,
    more,
    drawSignal,
    /** Draws all plots, with these findings. @param {Marked[]} marked @param {?Finding} chosen */
    mark: (marked, chosen) => (Object.assign(view, { marked, chosen }), draw()),
    /** From the next drawing on. @param {number[]} along */
    lookAt: ([from, to]) => setView(from - 3 * (to - from), to + 3 * (to - from)),
    /** The place that was last clicked if that is in view, and else the middle. */
    pointedAt: () => {
      const [from, to] = view.along;
      return view.pointed !== null && from <= view.pointed && view.pointed <= to ? view.pointed : (from + to) / 2;
    },
    onPoint: (/** @type {typeof pointed} */ listener) => (pointed = listener),
  };
})();
