// A row of "reasons": its top reasons, how much they explain, and what would change the decision.

const RANKS = {
  gap: "distance from the best value for the other decision",
  ffa: "attribution",
  shortfall: "shortfall against the reference table's mean",
};

function rankingPart(row) {
  const items = row.reasons.map(reason =>
    make(
      "li",
      (reason.code || reason.text) && [named(reasonWords(reason)), " "],
      make("code", reason.condition),
    ),
  );
  const none = make(
    "p",
    row.sufficient
      ? "There are none, since nothing in the domain can change this decision."
      : "No feature alone counts towards this decision.",
  );
  return part(
    row,
    /^(ranking|reason-rules|ffa)$/,
    `Top reasons, by ${RANKS[row.rank]}`,
    items.length > 0 ? make("ol", items) : none,
  );
}

function guaranteePart(row) {
  const claims = /^(reasons-sufficient|addition-smallest|reason-rules)$/;
  if (row.sufficient && row.reasons.length === 0) return null;
  if (row.sufficient) {
    return part(
      row,
      claims,
      "How much they explain",
      make("p", "They guarantee ", decisionText(row), ", whatever the other features are."),
    );
  }
  if (row.reasons.length === 0) {
    return part(
      row,
      claims,
      "What a guarantee needs",
      make("p", "These conditions together guarantee ", decisionText(row), ":"),
      make("div", ruleText(row, row.addition)),
    );
  }
  const total = row.reasons.length + row.addition.length;
  const share =
    row.precision &&
    make(
      "p",
      "With these reasons alone, ",
      precisionText(row),
      " of cases get ",
      decisionText(row),
      ".",
    );
  return [
    share && part(row, /^precision$/, "How much they explain", share),
    part(
      row,
      claims,
      "What else a guarantee needs",
      make(
        "p",
        `The reasons are ${grouped(row.reasons.length)} of ${plural(total, "condition")} that together guarantee `,
        decisionText(row),
        ". It also needs:",
      ),
      make("div", ruleText(row, row.addition)),
    ),
  ];
}

function actionPart(bundle, row) {
  const { action } = row;
  const other = otherDecision(bundle, row);
  const edited = Object.entries(action.edited || {}).map(([name, text]) =>
    folded(["What ", named(name), " then reads"], () => cellValue(text)),
  );
  const said = (title, ...body) => part(row, /^action-/, title, make("div", body), edited);
  if (action.outcome === "change") {
    const moves = Object.entries(action.changes).map(([name, cell]) =>
      moveText(name, bundle.places.has(name) ? action.before[name] : undefined, cell),
    );
    return said(
      ["The fewest changes that give ", other, hasRounding(bundle.model) && ", clear of rounding"],
      movesText(moves, action.derived),
    );
  }
  if (action.outcome === "deletion") {
    const words = Object.values(action.deleted).flat();
    return said(
      ["One way to get ", other],
      movesText(words.map(word => ["delete every ", cellValue(word)])),
    );
  }
  const title = ["What would give ", other];
  if (action.outcome === "undecided")
    return said(title, "No change was found, though there may be one.");
  return said(
    title,
    action.outcome === "borderline"
      ? "No allowed change does, by more than the float model's rounding error."
      : "No allowed change does.",
  );
}

function reasonsOf(bundle, row) {
  return make(
    "div.columns",
    make("div", rankingPart(row), actionPart(bundle, row)),
    make("div", guaranteePart(row)),
  );
}
