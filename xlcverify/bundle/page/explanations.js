// A row of "certify": its rules, its changes and its attribution.

function howMany(row, shown, total) {
  if (!isSettled(row, /^complete$/) || !row.complete)
    return ` (${grouped(shown)} shown; there may be others)`;
  return total > shown
    ? ` (the ${grouped(shown)} shortest of ${grouped(total)}; results.jsonl has all)`
    : "";
}

function rulesPart(row) {
  const isCounted = row.counted && isSettled(row, /^ffa$/);
  const extent = isCounted
    ? ` (a shortest of ${grouped(row.count)}, which were counted and not stored)`
    : howMany(row, row.axps.length, row.axp_count);
  const rules =
    row.axps.length > 0
      ? numbered(
          row.axps.map(rule => ruleText(row, rule)),
          "rule",
        )
      : make("p", "None was found.");
  return part(
    row,
    /^(axp-(sufficient|minimal)|rules)$/,
    ["Rules that each force ", decisionText(row), extent],
    rules,
  );
}

function changesPart(bundle, row) {
  const title = ["Changes that each give ", otherDecision(bundle, row)];
  if (row.cxps.length === 0) {
    const isConstant = row.axps[0]?.length === 0;
    return part(
      row,
      isConstant ? /^axp-sufficient$/ : /^cxp-flips$/,
      title,
      make("p", isConstant ? "Nothing in the domain can change this decision." : "None was found."),
    );
  }
  const namesClass = bundle.model.classes.length > 2 && !("versus" in row);
  const changes = row.cxps.map((features, place) => {
    const witness = row.witnesses?.[place];
    const text = changeText(bundle, row, features, witness ? witness.changes : row.changes);
    return [text, witness && namesClass && [", to get ", decision(witness.prediction)]];
  });
  return part(
    row,
    /^cxp-(flips|minimal)$/,
    [title, howMany(row, row.cxps.length, row.cxp_count)],
    numbered(changes, "change"),
  );
}

function likelyRulePart(row) {
  const title = [
    "A short rule that gives ",
    decisionText(row),
    ` in ${precisionText(row)} of cases`,
  ];
  return part(row, /^(precision|paxp-rules)$/, title, make("div", ruleText(row, row.explanation)));
}

function attributionTitle(row) {
  if (!row.exact) {
    return typeof row.margin === "number"
      ? `Attribution, estimated to ±${figure(row.margin, 2)}`
      : "Attribution, with no error bound";
  }
  return isSettled(row, /^ffa$/)
    ? `Attribution, exact over ${plural(row.count, "rule")}`
    : "Attribution, as claimed";
}

function attributionPart(row) {
  const shares = Object.entries(row.ffa_exact || row.ffa || {});
  const items = shares.map(([name, share]) => ({
    name,
    end: typeof share === "string" ? floatOf(share) : share,
    text: shareText(share),
  }));
  items.sort((one, other) => other.end - one.end);
  return items.length > 0 && part(row, /^ffa$/, attributionTitle(row), bars(items, "feature"));
}

function explanationsOf(bundle, row) {
  const left = make(
    "div",
    rulesPart(row),
    changesPart(bundle, row),
    row.explanation && likelyRulePart(row),
  );
  return make("div.columns", left, make("div", attributionPart(row)));
}
