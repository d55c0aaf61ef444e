// The first screen: what was asked, what holds, what failed, what is open, and what is assumed.

// The findings are lists of items: "asked", "holds", "failed", "open" and "assumed".
function summarySection(headline, findings, check) {
  function box(id, title, look, items) {
    const shown = items.filter(Boolean);
    const body =
      shown.length > 0 ? firstAndRest(shown, 6, "item", bullets) : make("p.quiet", "Nothing.");
    return make(`div.box.${shown.length > 0 ? look : "plain"}#${id}`, make("h2", title), body);
  }
  const look = findings.failed.some(Boolean)
    ? "bad"
    : findings.open.some(Boolean)
      ? "open"
      : "good";
  return make(
    "section#summary",
    make(`p.${look}#headline`, headline),
    make("div#asked", make("h2", "What was asked"), findings.asked),
    make(
      "div.thirds",
      box("holds", "What holds", "good", findings.holds),
      box("failed", "What failed", "bad", findings.failed),
      box("open", "What is open", "open", findings.open),
    ),
    make(
      "div.columns",
      make("div#assumed", make("h2", "What is assumed"), bullets(findings.assumed)),
      make("div#checking", make("h2", "How to check this page"), check),
    ),
  );
}

// "outcome" says how the command ends for such a bundle, and "unchecked" is what it takes on trust.
function howToCheck(bundle, ownFiles, outcome, unchecked) {
  return [
    make("p", "In the bundle's folder, run: ", make("code", "python -I check.py .")),
    make(
      "p",
      `It works every claim out again, and confirms that report.html shows just those. ${outcome} Only your own files show that this is your model, and that nothing was left out. For that, add `,
      make("code", ownFiles),
    ),
    make(
      "p",
      "First compare check.py's SHA-256 with the one from ",
      make("code", "xlcverify --version"),
      `. What check.py does not check is ${unchecked}.`,
    ),
    make(
      "p.quiet",
      "It prints this model fingerprint: ",
      make("span#fingerprint", bundle.fingerprint),
    ),
  ];
}

function askedOfRows(bundle) {
  const { options, records, policies } = bundle;
  const rows = plural(records.length, "row");
  const question =
    "rank" in options
      ? `For each of ${rows}: up to ${plural(options.top, "reason")} for its decision, how much they explain, and what would change it.`
      : `For each of ${rows}: the rules that force its decision, the changes that alter it, and how much each feature matters.`;
  const reading = ["decimal", "missing_text", "sheet"].filter(key => key in options);
  return [
    make(
      "p",
      question,
      options.delta &&
        ` Also a short rule that holds in a share of at least ${options.delta} of cases.`,
      "versus" in options && [
        " Every claim is about the decision beating ",
        decision(options.versus),
        ", and says nothing of other classes.",
      ],
      "selection" in options &&
        ` The rows are among those numbered ${options.selection} in their table.`,
      typeof options.class === "string" && [
        " Rows whose decision is not ",
        decision(options.class),
        " were left out.",
      ],
      reading.map(key => [
        ` The table was read with the ${key.replace("_", " ")} `,
        cellValue(options[key]),
        ".",
      ]),
    ),
    policies.length > 0 &&
      firstAndRest(
        policies.map(own => ["Policy ", make("b", own.name), ": ", own.meaning]),
        4,
        "policy",
        bullets,
      ),
  ];
}

function whatCertifiedMeans(bundle) {
  const { options, records } = bundle;
  if ("rank" in options) {
    const margin = hasRounding(bundle.model) ? " by more than the float model's rounding" : "";
    const isLoose = records.some(row => ["deletion", "undecided"].includes(row.action?.outcome));
    return [
      "The decision is the model's, and the reasons rank highest.",
      "The reasons, with any further conditions that are shown, guarantee the decision.",
      options.distribution && "The share of cases is as stated.",
      `The change is allowed and works${margin}, and fewer would not. Or no allowed change does.`,
      isLoose &&
        "But where words to delete are given as one way, fewer may do. Where none were found, nothing is claimed.",
    ];
  }
  const counted = records.filter(row => row.counted && row.verdict === "certified").length;
  return [
    "The decision is the model's.",
    "Each rule forces it and each change alters it, with nothing to spare.",
    "No rule is missing from the count, so the attribution is exact.",
    options.delta && "The short rule holds in the stated share of cases.",
    counted > 0 && [
      filterLink({ verdict: "counted" }, plural(counted, "row")),
      " had too many rules to list. They were counted, and are not stored.",
    ],
  ];
}

// For each status, how many rows have it.
function policyCounts(bundle, place) {
  const counts = { breached: 0, undecided: 0, kept: 0 };
  for (const row of bundle.records) counts[row.rulings[place].status]++;
  return counts;
}

function headlineOfRows(bundle, verdicts) {
  const total = bundle.records.length;
  const words = { refuted: "refuted", error: "not read", inconclusive: "inconclusive" };
  const others = Object.keys(words).filter(verdict => verdicts[verdict] > 0);
  const rest = others.map(verdict => `, ${grouped(verdicts[verdict])} ${words[verdict]}`).join("");
  const policies = bundle.policies.map((policy, place) => {
    const counts = policyCounts(bundle, place);
    const failing = ["breached", "undecided"].filter(status => counts[status] > 0);
    const outcome = failing
      .map(status => `${status} on ${plural(counts[status], "row")}`)
      .join(" and ");
    const cause = policy.unused.length > 0 && [
      " (the model has no column ",
      between(" or ", policy.unused.map(spelt)),
      ")",
    ];
    const text = ["Policy ", named(policy.name), ` is ${outcome || "kept"}`, cause, ". "];
    return { text, gravity: counts.breached > 0 ? 2 : Number(counts.undecided > 0) };
  });
  const gravestFirst = policies
    .sort((one, other) => other.gravity - one.gravity)
    .map(own => own.text);
  return [
    gravestFirst,
    `${grouped(verdicts.certified)} of ${plural(total, "row")} certified${rest}.`,
  ];
}

function summaryOfRows(bundle) {
  const total = bundle.records.length;
  const verdicts = { certified: 0, inconclusive: 0, refuted: 0, error: 0 };
  for (const row of bundle.records) verdicts[verdictOf(row)]++;

  function rowsThatAre(verdict, ...rest) {
    return (
      verdicts[verdict] > 0 && [filterLink({ verdict }, plural(verdicts[verdict], "row")), rest]
    );
  }

  function policiesThatAre(status) {
    return bundle.policies.map((policy, place) => {
      const count = policyCounts(bundle, place)[status];
      const isShown = status === "kept" ? count === total : count > 0;
      const rows = filterLink(
        { policy: `${place}-${status}` },
        `${grouped(count)} of ${plural(total, "row")}`,
      );
      return isShown && [make("b", policy.name), ` is ${status} on `, rows, "."];
    });
  }

  const findings = {
    asked: askedOfRows(bundle),
    holds: [
      rowsThatAre(
        "certified",
        " certified, in exact arithmetic:",
        bullets(whatCertifiedMeans(bundle)),
      ),
      ...policiesThatAre("kept"),
    ],
    failed: [
      ...policiesThatAre("breached"),
      rowsThatAre("refuted", " refuted: a claim is false. Rely on nothing in such a row."),
    ],
    open: [
      ...policiesThatAre("undecided"),
      rowsThatAre(
        "inconclusive",
        " inconclusive. Each says what is confirmed, and what would settle the rest.",
      ),
      rowsThatAre("error", " could not be read. Nothing is known of such a row."),
    ],
    assumed: rowAssumptions(bundle),
  };
  const outcome = [
    verdicts.certified === total
      ? "It should end with ACCEPTED."
      : "It ends with NOT ACCEPTED, since not every row is certified.",
    bundle.policies.length > 0 && "It prints its own ruling on each policy.",
  ];
  const unchecked = `the names of files and versions of software, or the words of warnings${typeof bundle.options.wording === "string" ? " and of reasons" : ""}`;
  const check = howToCheck(
    bundle,
    "--model FILE --rows FILE",
    outcome.filter(Boolean).join(" "),
    unchecked,
  );
  return summarySection(headlineOfRows(bundle, verdicts), findings, check);
}
