// What every claim on the page takes as given.

const SHOWN_DECLARATIONS = 4;
const TEXT_DOMAINS = {
  deletions: "Words can only be deleted, so a rule's words are enough whatever else is deleted.",
  "lower counts":
    "No term occurs more often than in the row's own document, so a rule holds after any deletion that raises no count. " +
    "A change lowers counts one by one, and may match no edit of the text.",
  "any counts":
    "Each known term may occur up to as often as in the data or in the row's document, each on its own.",
};
const CONSTRAINTS = {
  immutable: "may not change",
  rise_only: "may only rise",
  fall_only: "may only fall",
};

function declarationsOf(bundle) {
  const { model } = bundle;
  const limits = [
    ...(model.links || []).map(linkText),
    ...(model.exclude || []).map(exclusionText),
  ];
  const setAside =
    "The model's links and exclusions are set aside, since they could hide a feature from a policy. " +
    "So a change shown here may be one that they rule out.";
  return [
    ...(limits.length > 0 && bundle.policies?.length > 0 ? [setAside] : limits),
    ...Object.entries(model.derived || {}).map(([name, formula]) => [
      named(name),
      ` is no feature: it is always ${formulaText(formula)}, and moves with that.`,
    ]),
    ...(model.suspected || []).map(own => [
      "The import noted ",
      cellValue(own.finding),
      ". No claim takes that into account.",
    ]),
  ];
}

function modelAssumptions(bundle) {
  const { model } = bundle;
  const declarations = declarationsOf(bundle);
  const tie =
    model.classes.length > 2
      ? "Of the classes with the highest score, the first wins."
      : [
          "A score of exactly 0 gives ",
          decision(model.classes[Number(model.tie === "positive")]),
          ".",
        ];
  const hasText = model.features.some(feature => feature.kind === "text");
  const error = hasRounding(model) ? floatOf(model.rounding_error) : 0;
  const rounding = ` The float model that it came from is within about ${error.toExponential(1)} of its score${hasText ? ", for a row of up to 100 terms" : ""}.`;
  return [
    [
      "The classifier is the one in model.json. Nothing here says that it is accurate or fair. ",
      tie,
      error > 0 && rounding,
    ],
    [
      "Features vary independently over ",
      link("model", "their domains"),
      ", including combinations that never occur",
      declarations.length > 0
        ? [", but for this:", firstAndRest(declarations, SHOWN_DECLARATIONS, "statement", bullets)]
        : ".",
    ],
  ];
}

function distributionText(name) {
  if (name === "uniform") return "uniform over their domains.";
  return [
    "each is spread as in a table that its author calls ",
    cellValue(name.replace("marginals of ", "")),
    ".",
  ];
}

function rowAssumptions(bundle) {
  const { options, records } = bundle;
  const textDomain = records.find(row => row.text_domain)?.text_domain;
  const warned = records.filter(row => row.warnings?.length > 0).length;
  const constraints = Object.entries(CONSTRAINTS).filter(([key]) => options[key]?.length > 0);
  return [
    ...modelAssumptions(bundle),
    textDomain &&
      `A row's features are the terms of its documents, and their values are counts. ${TEXT_DOMAINS[textDomain]}`,
    options.distribution && [
      "In a share of cases, the free features are independent, and ",
      distributionText(options.distribution),
    ],
    "rank" in options &&
      "An allowed change stays in the domain, and is never to a missing value, a special code or an unlisted category.",
    ...constraints.map(([key, words]) => [
      `These ${words}: `,
      between(", ", options[key].map(named)),
      ".",
    ]),
    ...(options.unused || []).map(name => [
      "The model never uses ",
      named(name),
      ", so that cannot breach a policy. Other columns may still carry the same information.",
    ]),
    typeof options.wording === "string" &&
      "The reasons' codes and texts are the author's own. Nothing here says that they are apt, or meet any law.",
    warned > 0 && [
      filterLink({ verdict: "warned" }, `${plural(warned, "row")} with a warning`),
      ". A row outside the domain widens it for itself, and a close call may go the other way in floats.",
    ],
  ];
}
