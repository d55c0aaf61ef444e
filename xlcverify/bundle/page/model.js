// The section in which the model itself can be read.

const SHOWN_FEATURES = 24;

function scoreText(model) {
  const parts =
    "trees" in model
      ? `one leaf of each of ${plural(model.trees, "tree")}`
      : "one term for each column";
  const sum = `a bias plus ${parts}${model.joint?.length ? ", and the joint terms below" : ""}`;
  if (model.classes.length > 2) {
    const biases = model.classes.map((label, place) => [
      decision(label),
      ` ${figure(floatOf(model.bias[place]))}`,
    ]);
    return [
      `Each class has a score, which is ${sum}. The highest wins. The biases are `,
      between(", ", biases),
      ".",
    ];
  }
  const [below, above] = model.classes.map(decision);
  return [
    `The score is ${sum}. The bias is ${figure(floatOf(model.bias))}. Above 0 the decision is `,
    above,
    ", and below 0 it is ",
    below,
    ".",
  ];
}

function legendOf(model) {
  return model.classes.map((label, place) => {
    const swatch = make("span.swatch");
    swatch.style.background = colourOf(place);
    return [swatch, decision(label)];
  });
}

function featureFigure(feature, model) {
  const formula = model.derived?.[feature.name];
  const isDerived = formula !== undefined;
  const domain = isDerived
    ? `computed as ${formulaText(formula)}; its effect is in the terms of those columns, or in a joint term`
    : domainOf(feature, model);
  const caption = make("figcaption", make("h3", feature.name), make("div.quiet.domain", domain));
  return make("figure", caption, !isDerived && !("trees" in model) && termPlot(feature, model));
}

function jointTerm(joint) {
  const edges = (joint.edges || []).map(numberText);
  const figures = weight =>
    termsOf(weight)
      .map(own => figure(own))
      .join(", ");
  const lines = joint.weights.map((weight, place) => {
    const ends = [
      place > 0 && `from ${edges[place - 1]}`,
      place < edges.length && `below ${edges[place]}`,
    ];
    return [
      ends.filter(Boolean).join(", ") || "any",
      figures(weight),
      joint.offsets ? figures(joint.offsets[place]) : "0",
    ];
  });
  if (joint.missing) lines.push(["missing", "0", figures(joint.missing)]);
  const rows = firstAndRest(lines, SHOWN_BARS, "line", some =>
    table(["Its value", "Times", "Plus"], some),
  );
  return make(
    "figure",
    make("figcaption", make("h3", formulaText(joint.formula)), make("div.quiet", "a joint term")),
    rows,
  );
}

function linkFigure({ columns, combinations }) {
  const lines = combinations.map(cells => cells.map(cellValue));
  const caption = make(
    "figcaption",
    make("h3", joined(columns)),
    make("div.quiet", "linked columns, and their combinations"),
  );
  return make(
    "figure",
    caption,
    firstAndRest(lines, SHOWN_BARS, "combination", some => table(columns, some)),
  );
}

function modelSection(bundle) {
  const { model, columns } = bundle;
  const hasTerms = !("trees" in model);
  const grid = draw => some =>
    make(
      "div.terms",
      some.map(own => draw(own, model)),
    );
  const figures = (items, noun, draw) =>
    items?.length > 0 && firstAndRest(items, SHOWN_FEATURES, noun, grid(draw));
  const guide = hasTerms
    ? "Each picture shows what a column adds to the score, on a scale of its own. It is drawn in floats, and its figures are rounded."
    : "Trees have no term for a single column, so only each column's domain is shown.";
  return make(
    "section#model",
    make("h2", "The model"),
    make("p", scoreText(model)),
    make("p.quiet", guide, hasTerms && model.classes.length > 2 && legendOf(model)),
    figures(model.features, "column", featureFigure),
    columns.length > model.features.length &&
      make(
        "p.quiet",
        `model.json has ${plural(columns.length - model.features.length, "further column")}.`,
      ),
    figures(model.joint, "joint term", jointTerm),
    figures(model.links, "link", linkFigure),
    model.exclude?.length > 0 &&
      firstAndRest(model.exclude.map(exclusionText), SHOWN_FEATURES, "exclusion", bullets),
  );
}
