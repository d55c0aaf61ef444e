// Rules and changes in words. A rule is conditions joined by "and", and a change is an instruction.

const SHOWN_PARTS = 20;

function ruleText(row, features, marked) {
  if (features.length === 0) return "No condition is needed.";
  const conditions = features.map(name =>
    make("code", name === marked ? make("b", row.conditions[name]) : row.conditions[name]),
  );
  return firstAndRest(conditions, SHOWN_PARTS, "condition", (some, start) => [
    start > 0 && "and ",
    between(" and ", some),
  ]);
}

function moveText(column, before, after) {
  if (before === undefined) return ["make ", cellValue(column), ` occur ${plural(after, "time")}`];
  return ["change ", named(column), " from ", cellValue(before), " to ", cellValue(after)];
}

function movesText(moves, derived) {
  const following = Object.entries(derived || {}).map(([name, cell]) => [
    "; ",
    named(name),
    " then becomes ",
    cellValue(cell),
  ]);
  return [
    firstAndRest(moves, SHOWN_PARTS, "change", (some, start) => [
      start > 0 && "and ",
      between(", and ", some),
    ]),
    following,
  ];
}

// Cells are by column, so a link may have several. A feature with no cell is only named.
function changeText(bundle, row, features, cells, derived) {
  const moves = features.flatMap(feature => {
    const columns = (bundle.policies.length === 0 && bundle.linkedColumns.get(feature)) || [
      feature,
    ];
    const stated = columns.filter(column => column in cells);
    if (stated.length === 0) return [["vary ", named(feature)]];
    const moved = stated.filter(column => cells[column] !== cellOf(bundle, row, column));
    return moved.map(column => moveText(column, cellOf(bundle, row, column), cells[column]));
  });
  return movesText(moves, derived);
}

// What a change of decision leads to. Against one rival, a third class may be the one that wins.
function otherDecision(bundle, row) {
  const { classes } = bundle.model;
  if (classes.length === 2) return decision(classes.find(label => label !== row.prediction));
  return "versus" in row
    ? [decision(row.versus), " ahead of ", decision(row.prediction)]
    : "another class";
}

function decisionText(row) {
  return [decision(row.prediction), "versus" in row && [" rather than ", decision(row.versus)]];
}

// A part of a row. It is marked unless the claims that match the pattern are confirmed.
function part(row, claims, title, ...body) {
  if (isSettled(row, claims)) return make("div.block", make("h4", title), body);
  return make("div.block.unconfirmed", make("h4", title, badge("open", "not confirmed")), body);
}

function numbered(items, noun) {
  return firstAndRest(items, 3, noun, (some, start) =>
    withAttributes(
      make(
        "ol",
        some.map(item => make("li", item)),
      ),
      { start: start + 1 },
    ),
  );
}
