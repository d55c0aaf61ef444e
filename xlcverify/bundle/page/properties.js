// A bundle of properties: questions about every case of the model's domain at once.

const OUTCOMES = { certified: "holds", refuted: "fails", inconclusive: "open" };
const SWINGS = {
  independent: "The largest swing in score",
  increasing: "The largest fall in score",
  decreasing: "The largest rise in score",
  same: "The largest difference in score",
  rule: "The furthest that the score is on the wrong side",
};

function scoreFigure(text) {
  return figure(floatOf(text), 6);
}

function counterexampleOf(example, asked) {
  const [first, second] = example.rows;
  const subjects =
    asked.kind === "same" ? ["This model", asked.other_name] : ["This case", "With the change"];
  const cells = Object.entries(first).map(([name, cell]) => [name, cellValue(cell)]);
  const moved = second ? Object.keys(first).filter(name => second[name] !== first[name]) : [];
  const outcomes = example.predictions.map((label, place) => [
    subjects[place],
    label,
    example.scores[place].map(scoreFigure).join(", "),
  ]);
  return make(
    "div.block.counterexample",
    make("h4", "A counterexample, to try on your own estimator"),
    firstAndRest(cells, SHOWN_VALUES, "column", some => table(["Column", "This case"], some)),
    second &&
      make(
        "div",
        "Then ",
        movesText(moved.map(name => moveText(name, first[name], second[name]))),
        ".",
      ),
    table(["For", "Decision", "Score"], outcomes),
  );
}

function measuresOf(record) {
  const { swing, affected, breaks, terms, counterexample } = record;
  const [least, most] = swing ? [swing.least, swing.most].map(scoreFigure) : [];
  const sentences = [
    swing &&
      `${SWINGS[record.asked.kind]} is ${least === most ? least : `between ${least} and ${most}`}.`,
    affected &&
      `It fails at ${grouped(affected.rows.length)} of the ${plural(affected.covered, "row")} of the data that it is about.`,
    typeof counterexample?.data_row === "number" &&
      `The counterexample starts from row ${counterexample.data_row} of the data.`,
  ].filter(Boolean);
  const lines = (headings, all) =>
    firstAndRest(all, SHOWN_BARS, "line", some => table(headings, some));
  const tables = [
    breaks &&
      lines(
        ["The order breaks from", "to", "by"],
        breaks.map(own => [own.before, own.after, scoreFigure(own.by)]),
      ),
    terms &&
      lines(
        ["The terms differ in", "between", "and", "by"],
        terms.map(own => [own.column, ...own.between.map(cellValue), scoreFigure(own.by)]),
      ),
  ].filter(Boolean);
  if (sentences.length + tables.length === 0) return null;
  return make(
    "div.block",
    make("h4", "By how much", badge("plain", "not checked by check.py")),
    sentences.map(own => make("p", own)),
    tables,
  );
}

function propertyCard(record, place) {
  const look = VERDICT_LOOKS[record.verdict];
  const unknown = unsettledOf(record).filter(own => own.status === "unknown");
  const objections = record.counterexample
    ? []
    : unsettledOf(record).filter(own => own.status === "refuted");
  const domain =
    record.domain.length > 0 &&
    make(
      "div.block",
      make("h4", "The domain, in the run's words", badge("plain", "check.py prints its own")),
      bullets(record.domain),
    );
  return make(
    `article.${look}#property-${place + 1}`,
    make("h3", `${place + 1}. `, named(record.property), badge(look, outcomeOf(record))),
    "name" in record && make("p.quiet", "Its name: ", named(record.name)),
    record.asked.kind === "same" &&
      make("p.quiet", `The other model is in other-${record.asked.other}.json.`),
    record.verdict === "inconclusive" && verdictNote(record),
    objections.length > 0 && make("div.note.bad", bullets(objections.map(obligationText))),
    record.verdict === "refuted" &&
      unknown.length > 0 &&
      make("div.note.open", make("h4", "Not confirmed"), bullets(unknown.map(obligationText))),
    make(
      "div.columns",
      record.counterexample && counterexampleOf(record.counterexample, record.asked),
      make("div", measuresOf(record), domain),
    ),
    warningNotes(record),
  );
}

// Without a counterexample it is the proof that was refuted, and nothing is known of the property.
function outcomeOf(record) {
  return record.verdict === "refuted" && !record.counterexample
    ? "proof rejected"
    : OUTCOMES[record.verdict];
}

function summaryOfProperties(bundle) {
  const { records } = bundle;
  function those(verdict) {
    const items = records.map((record, place) => {
      const note = outcomeOf(record) === "proof rejected" && " (its proof was rejected)";
      return (
        record.verdict === verdict && [link(`property-${place + 1}`, named(record.property)), note]
      );
    });
    return items.filter(Boolean);
  }
  const findings = {
    asked: make(
      "p",
      `Whether the model has ${plural(records.length, "property")}. Each is about every case in the model's domain, and not a sample of rows.`,
    ),
    holds: those("certified"),
    failed: those("refuted"),
    open: those("inconclusive"),
    assumed: [
      ...modelAssumptions(bundle),
      "Nothing is claimed beyond the bounds. A property's own domain says what else it leaves out or sets aside.",
    ],
  };
  const counts = [
    ["failed", "failed"],
    ["open", "left open"],
  ].filter(([key]) => findings[key].length > 0);
  const rest = counts.map(([key, word]) => `, ${grouped(findings[key].length)} ${word}`).join("");
  const outcome =
    counts.length > 0
      ? "It confirms each counterexample, and ends with NOT ACCEPTED, since not every property holds."
      : "It should end with ACCEPTED.";
  const check = howToCheck(
    bundle,
    "--model FILE",
    outcome,
    "names, the words of warnings, or what is marked so below",
  );
  return summarySection(
    `${grouped(findings.holds.length)} of ${plural(records.length, "property")} proved${rest}.`,
    findings,
    check,
  );
}

function propertiesSection(bundle) {
  return make("section#properties", make("h2", "Properties"), bundle.records.map(propertyCard));
}
