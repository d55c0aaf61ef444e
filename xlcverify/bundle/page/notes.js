// What a reader must know before relying on a record: breaches, refutations, open claims and warnings.

function breachText(bundle, row, policy, { rule, share, flip }) {
  if (flip) {
    const outcome = "versus" in row ? otherDecision(bundle, row) : decision(flip.prediction);
    return [
      "To get ",
      outcome,
      ", ",
      changeText(bundle, row, Object.keys(flip.changes), flip.changes, flip.derived),
      ".",
    ];
  }
  if (share) {
    const [part, whole] = ratioOf(share);
    const holders = String((BigInt(row.count) * part) / whole);
    return [
      named(policy.feature),
      ` is needed by ${grouped(holders)} of the ${plural(row.count, "rule")}. They were counted, and are not stored.`,
    ];
  }
  if (policy.feature === undefined)
    return [`The shortest rule has ${plural(rule.length, "condition")}: `, ruleText(row, rule)];
  return [
    "This rule forces ",
    decisionText(row),
    ", and would not without ",
    named(policy.feature),
    ": ",
    ruleText(row, rule, policy.feature),
  ];
}

function policyNotes(bundle, row) {
  if ("error" in row) {
    return (
      bundle.policies.length > 0 && make("p.note.open", "Every policy is undecided on this row.")
    );
  }
  return row.rulings.map((ruling, place) => {
    const policy = bundle.policies[place];
    if (ruling.status === "kept") return null;
    const cause = "What it rests on is not confirmed.";
    const text = ruling.status === "breached" ? breachText(bundle, row, policy, ruling) : cause;
    return make(
      `div.note.${ruling.status}.${STATUS_LOOKS[ruling.status]}`,
      make("b", "Policy ", named(policy.name), ` is ${ruling.status}. `),
      text,
    );
  });
}

function whatWouldSettle(obligations, timeout) {
  const longer = `Run it again with a longer --timeout${timeout ? ` than ${timeout} s` : ""}.`;
  const advice = obligations
    .filter(own => !own.detail.startsWith("it rests on"))
    .map(({ claim, detail }) => {
      if (claim === "action-edge")
        return "Try the change on the estimator itself, or run it again with that column immutable.";
      if (/^an (estimate|approximation)/.test(detail)) {
        return `Only an exact count of the rules would. ${longer} If many features matter, no time may be enough.`;
      }
      if (/budget|too many|in time| [0-9.e+-]+ s\b/.test(detail)) return longer;
      return "A longer --timeout may not, since the cause above is no lack of time.";
    });
  return [...new Set(advice.length > 0 ? advice : [longer])].join(" ");
}

function obligationText({ claim, detail, counterexample }) {
  const cells = Object.entries(counterexample?.point || {}).map(([name, cell]) => [
    named(name),
    " is ",
    cellValue(cell),
  ]);
  return [
    `${detail} (${claim})`,
    cells.length > 0 && make("div", "Counterexample: ", inlineList(cells, "cell")),
  ];
}

function verdictNote(record, timeout) {
  const withStatus = status => (record.obligations || []).filter(own => own.status === status);
  const list = (title, found) =>
    found.length > 0 && [make("h4", title), bullets(found.map(obligationText))];
  if (record.verdict === "certified") return null;
  if (record.verdict === "refuted") {
    return make(
      "div.note.bad",
      list("Refuted. Rely on nothing in this row", withStatus("refuted")),
      list("Not confirmed", withStatus("unknown")),
    );
  }
  const confirmed = withStatus("confirmed").filter(own => !own.claim.endsWith("-distinct"));
  return make(
    "div.note.open",
    list("Not confirmed", withStatus("unknown")),
    list("Confirmed", confirmed) || make("h4", "Nothing was confirmed"),
    make("h4", "What would settle it"),
    make("p", whatWouldSettle(withStatus("unknown"), timeout)),
  );
}

function warningNotes(record) {
  return record.warnings.map(text => make("p.note.open", `Warning: ${text}`));
}

function rowCells(bundle, row) {
  const details = folded("The row's cells", () =>
    table(
      ["Column", "Cell"],
      bundle.columns.map((name, place) => [name, cellValue(row.cells[place])]),
    ),
  );
  details.classList.add("screen-only");
  return details;
}

// A breach comes first, and the verdict beside it is then not green.
function rowCard(bundle, row) {
  const name = [`Row ${row.row}`, "id" in row && [" (id ", named(row.id), ")"]];
  const look = lookOf(row);
  if ("error" in row) {
    return make(
      `article.${look}`,
      make("h3", name, badge("open", "not read")),
      make("p", row.error),
      policyNotes(bundle, row),
    );
  }
  const status = ["breached", "undecided"].find(own => hasRuling(row, own));
  const verdict =
    status && row.verdict === "certified"
      ? badge("plain", "explanation certified")
      : badge(VERDICT_LOOKS[row.verdict], row.verdict);
  return make(
    `article.${look}`,
    make(
      "h3",
      name,
      ": ",
      decisionText(row),
      status && badge(STATUS_LOOKS[status], `policy ${status}`),
      verdict,
    ),
    policyNotes(bundle, row),
    verdictNote(row, bundle.options.timeout),
    row.reasons ? reasonsOf(bundle, row) : explanationsOf(bundle, row),
    warningNotes(row),
    rowCells(bundle, row),
  );
}
