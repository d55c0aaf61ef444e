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

// From what was asked and from the model, both of which are checked. check.py prints the like.
function limitsOf(bundle, { asked }) {
  const { model } = bundle;
  const isOrder = asked.kind === "increasing" || asked.kind === "decreasing";
  const hasText = model.features.some(feature => feature.kind === "text");
  const absent =
    asked.kind === "independent" && !hasText
      ? asked.columns.filter(name => !bundle.places.has(name))
      : [];
  const isConstrained = model.links?.length > 0 || model.exclude?.length > 0;
  return [
    asked.where.length > 0
      ? "The cases in the model's domain that meet the property's own conditions."
      : "The cases in the model's domain.",
    asked.kind === "same" &&
      "But only those that the other model takes too. check.py names the columns in which their domains differ.",
    asked.kind === "same" &&
      `The other model is in other-${asked.other}.json. To hold it to your own, give check.py --same-as FILE.`,
    isOrder && [
      "Missing values, special codes and other values of ",
      named(asked.column),
      " with no place in its order are left out.",
    ],
    isOrder &&
      model.classes.length > 2 && [
        "The score for ",
        decision(asked.class),
        " here means its lead over each other class.",
      ],
    absent.length > 0 && ["The model has no column ", between(" or ", absent.map(spelt)), "."],
    isConstrained &&
      (asked.kind === "independent"
        ? "Links and exclusions are set aside."
        : "Only what the links and exclusions allow."),
    hasText &&
      "A term is covered up to its most, or else 1,000 times, or 20 if it is counted by its logarithm.",
  ];
}

function propertyCard(bundle, record, place) {
  const look = VERDICT_LOOKS[record.verdict];
  const unknown = unsettledOf(record).filter(own => own.status === "unknown");
  const objections = record.counterexample
    ? []
    : unsettledOf(record).filter(own => own.status === "refuted");
  const domain =
    record.domain.length > 0 &&
    make(
      "div.block",
      make("h4", "The domain, in the run's words", badge("plain", "not checked by check.py")),
      bullets(record.domain),
    );
  return make(
    `article.${look}#property-${place + 1}`,
    make("h3", `${place + 1}. `, named(record.property), badge(look, outcomeOf(record))),
    "name" in record && make("p.quiet", "Its name: ", named(record.name)),
    record.verdict === "inconclusive" && verdictNote(record),
    objections.length > 0 && make("div.note.bad", bullets(objections.map(obligationText))),
    record.verdict === "refuted" &&
      unknown.length > 0 &&
      make("div.note.open", make("h4", "Not confirmed"), bullets(unknown.map(obligationText))),
    make(
      "div.columns",
      record.counterexample && counterexampleOf(record.counterexample, record.asked),
      make(
        "div",
        measuresOf(record),
        make("div.block.covers", make("h4", "What it covers"), bullets(limitsOf(bundle, record))),
        domain,
      ),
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
      `Whether the model has ${plural(records.length, "property")}. Each is about all the cases that it covers, as stated below, and not a sample of rows.`,
    ),
    holds: those("certified"),
    failed: those("refuted"),
    open: those("inconclusive"),
    assumed: [
      ...modelAssumptions(bundle),
      "Nothing is claimed beyond the bounds. Each property says what else it leaves out or sets aside.",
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
    "names and versions, the words of warnings, or what is marked so below",
  );
  return summarySection(
    `${grouped(findings.holds.length)} of ${plural(records.length, "property")} proved${rest}.`,
    findings,
    check,
  );
}

function propertiesSection(bundle) {
  return make(
    "section#properties",
    make("h2", "Properties"),
    bundle.records.map((record, place) => propertyCard(bundle, record, place)),
  );
}
