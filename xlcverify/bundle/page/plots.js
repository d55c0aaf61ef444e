// A feature's term, drawn against its column. With several classes there is one term for each.

const COLOURS = [
  "#2a5ea8",
  "#c2571a",
  "#1f7a4d",
  "#8a3fa0",
  "#a3252f",
  "#0f7d8a",
  "#7a6500",
  "#4d5868",
];
const PLOT = { width: 340, height: 130, left: 52, right: 10, top: 8, bottom: 20 };
const POINTS_ON_A_CURVE = 120;

function colourOf(place) {
  return COLOURS[place % COLOURS.length];
}

// A weight as one float for each score.
function termsOf(weight) {
  return [weight].flat().map(floatOf);
}

// A stroke is the points [x, terms] of one unbroken stretch.
function binStrokes(feature) {
  const edges = feature.edges.map(floatOf);
  const margin = (edges.at(-1) - edges[0]) / 6 || Math.abs(edges[0]) / 2 || 1;
  const ends = edges.length ? [edges[0] - margin, ...edges, edges.at(-1) + margin] : [0, 1];
  return feature.weights.map((weight, bin) =>
    [ends[bin], ends[bin + 1]].map(x => [x, termsOf(weight)]),
  );
}

function pieceStroke(piece, count, span, scores) {
  const [lower, upper] = [floatOf(piece.lower), floatOf(piece.upper)];
  const weights = piece.weights ? Object.entries(piece.weights) : [["x", piece.weight]];
  const parts = weights.map(([formula, weight]) => [curveOf(formula), termsOf(weight)]);
  const offsets = piece.offset ? termsOf(piece.offset) : Array(scores).fill(0);
  const steps = Math.max(1, Math.ceil((count * (upper - lower)) / span) || 1);
  return Array.from({ length: steps + 1 }, (_, step) => {
    const x = step === steps ? upper : lower + ((upper - lower) * step) / steps;
    const terms = offsets.map((offset, score) =>
      parts.reduce((sum, [curve, own]) => sum + own[score] * curve(x), offset),
    );
    return [x, terms];
  });
}

function strokesOf(feature, model) {
  if (feature.kind === "binned") return binStrokes(feature);
  const pieces = feature.pieces || [feature];
  const span = floatOf(pieces.at(-1).upper) - floatOf(pieces[0].lower);
  const count = feature.kind === "curved" ? POINTS_ON_A_CURVE : 1;
  return pieces.map(piece => pieceStroke(piece, count, span, termsOf(model.bias).length));
}

function drawn(tag, attributes, text = "") {
  const node = withAttributes(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
  );
  node.textContent = text;
  return node;
}

function extremes(numbers) {
  return numbers.reduce(
    ([least, most], own) => [Math.min(least, own), Math.max(most, own)],
    [Infinity, -Infinity],
  );
}

// From the numbers' range to the positions between two ends.
function scaleOf([least, most], start, end) {
  return number => start + (end - start) * (most > least ? (number - least) / (most - least) : 0.5);
}

// Those that do not crowd the one before. A label at either end of the axis stays inside the picture.
function ticksAt(numbers, xAt) {
  const ticks = [];
  let freeFrom = -Infinity;
  for (const number of numbers) {
    const text = figure(number, 4);
    const half = 3.3 * text.length;
    const x = Math.min(xAt(number), PLOT.width - half);
    if (x - half < freeFrom) continue;
    freeFrom = x + half + 6;
    ticks.push(drawn("text", { x, y: PLOT.height - 5, "text-anchor": "middle" }, text));
  }
  return ticks;
}

function linePlot(feature, model) {
  const strokes = strokesOf(feature, model);
  const xs = extremes(strokes.flat().map(([x]) => x));
  const ys = extremes(strokes.flat().flatMap(([, terms]) => terms));
  if (![xs[1] - xs[0], ys[1] - ys[0]].every(Number.isFinite))
    return make("p.quiet", "Its numbers are too large to draw.");

  const floor = PLOT.height - PLOT.bottom;
  const xAt = scaleOf(xs, PLOT.left, PLOT.width - PLOT.right);
  const yAt = scaleOf(ys, floor - 4, PLOT.top);
  const label = `The term of ${feature.name}, which lies from ${figure(ys[0])} to ${figure(ys[1])}`;
  const plot = drawn("svg", {
    viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
    role: "img",
    "aria-label": label,
  });
  plot.append(
    drawn("path", { class: "axis", fill: "none", d: `M${PLOT.left} 0V${floor}H${PLOT.width}` }),
  );
  for (const y of new Set(ys)) {
    plot.append(
      drawn("text", { x: PLOT.left - 5, y: yAt(y) + 4, "text-anchor": "end" }, figure(y)),
    );
  }
  plot.append(...ticksAt(feature.kind === "binned" ? feature.edges.map(floatOf) : xs, xAt));
  termsOf(model.bias).forEach((_, score) => {
    const position = ([x, terms]) => `${xAt(x).toFixed(1)} ${yAt(terms[score]).toFixed(1)}`;
    const path = strokes.map(points => `M${points.map(position).join("L")}`).join("");
    plot.append(drawn("path", { class: "curve", stroke: colourOf(score), d: path }));
  });
  return plot;
}

// Each case is a name and a weight. The bars grow from 0, to the left for a negative term.
function weightBars(cases, noun, model) {
  const all = cases.map(([name, weight]) => [name, termsOf(weight)]);
  const shareAt = scaleOf(extremes([0, ...all.flatMap(([, terms]) => terms)]), 0, 1);
  const items = all.flatMap(([name, terms]) =>
    terms.map((term, score) => ({
      name: terms.length > 1 ? [name, ", for ", decision(model.classes[score])] : name,
      text: figure(term),
      start: shareAt(Math.min(0, term)),
      end: shareAt(Math.max(0, term)),
      colour: colourOf(terms.length > 1 ? score : Number(term < 0)),
    })),
  );
  return bars(items, noun);
}

function binCases(feature) {
  const edges = feature.edges.map(numberText);
  const [from, upTo] = feature.closed === "right" ? ["above", "up to"] : ["from", "below"];
  return feature.weights.map((weight, bin) => {
    const ends = [
      bin > 0 && `${from} ${edges[bin - 1]}`,
      bin < edges.length && `${upTo} ${edges[bin]}`,
    ];
    return [ends.filter(Boolean).join(", ") || "any number", weight];
  });
}

function termPlot(feature, model) {
  const others = Object.entries(feature.special || {}).map(([code, weight]) => [
    `code ${code}`,
    weight,
  ]);
  if (feature.other) others.push(["(any other)", feature.other]);
  if (feature.missing) others.push(["(missing)", feature.missing]);
  if (feature.kind === "categorical" || feature.kind === "text") {
    const cases = Object.entries(feature.weights);
    const heaviness = ([, weight]) => Math.max(...termsOf(weight).map(Math.abs));
    if (feature.kind === "text") cases.sort((one, other) => heaviness(other) - heaviness(one));
    const isCut = cases.length < feature.size;
    return [
      weightBars([...cases, ...others], "weight", model),
      isCut &&
        make(
          "p.quiet",
          `These are the ${grouped(cases.length)} largest in size. model.json has the rest.`,
        ),
    ];
  }
  return [
    linePlot(feature, model),
    others.length > 0 && weightBars(others, "weight", model),
    feature.kind === "binned" &&
      folded("Each bin's term", () => weightBars(binCases(feature), "weight", model)),
  ];
}
