// What was confirmed of a row, and the policies' rulings that follow. check.py prints the same rulings.

const STATUS_LOOKS = { breached: "bad", undecided: "open", kept: "good" };
const VERDICT_LOOKS = { refuted: "bad", error: "open", inconclusive: "open", certified: "good" };

// A certified row carries no obligations here, since all of them are confirmed.
function unsettledOf(record) {
  return (record.obligations || []).filter(own => own.status !== "confirmed");
}

// Whether the record is not what the oracles confirmed, or not what was stored.
function isDisowned(row) {
  return unsettledOf(row).some(own => own.claim === "record" || own.claim === "bundle");
}

function hasConfirmed(row, ...claims) {
  if (row.verdict === "certified") return true;
  const isConfirmed = claim =>
    row.obligations.some(own => own.claim === claim && own.status === "confirmed");
  return !isDisowned(row) && claims.every(isConfirmed);
}

// Whether the claims that match were made, and all confirmed. Nothing in a refuted row counts as that.
function isSettled(row, pattern) {
  if (row.verdict !== "inconclusive") return row.verdict === "certified";
  const found = row.obligations.filter(own => pattern.test(own.claim));
  return found.length > 0 && found.every(own => own.status === "confirmed");
}

function isListWhole(row) {
  return row.complete && hasConfirmed(row, "complete");
}

// The data has a shortest rule that holds each forbidden feature, if any rule does.
function ruleOnForbid(row, name) {
  const rule = row.forbidden[name];
  if (rule && hasConfirmed(row, "axp-sufficient", "axp-minimal"))
    return { status: "breached", rule };
  const isCounted = row.counted && hasConfirmed(row, "ffa");
  if (isCounted && name in row.ffa_exact) return { status: "breached", share: row.ffa_exact[name] };
  return { status: !rule && (isCounted || isListWhole(row)) ? "kept" : "undecided" };
}

function ruleOnSize(row, most) {
  const [rule] = row.axps;
  if (!rule) return { status: "undecided" };
  if (rule.length <= most)
    return { status: hasConfirmed(row, "axp-sufficient") ? "kept" : "undecided" };
  return isListWhole(row) || hasConfirmed(row, "axp-smallest")
    ? { status: "breached", rule }
    : { status: "undecided" };
}

function ruleOnFlip(row) {
  if (!row.no_flip || !hasConfirmed(row, "no-flip")) return { status: "undecided" };
  return row.no_flip.flips ? { status: "breached", flip: row.no_flip } : { status: "kept" };
}

// Each has its name as in the options, its meaning, and the function that rules on a row.
function policiesOf(options) {
  const unused = names => names.filter(name => (options.unused || []).includes(name));
  const policies = options.forbid.map(name => ({
    unused: unused([name]),
    name: `forbid ${name}`,
    feature: name,
    meaning: ["No rule that forces a row's decision may need ", named(name), "."],
    ruleOn: row => (unused([name]).length > 0 ? { status: "kept" } : ruleOnForbid(row, name)),
  }));
  if (options.max_size !== null) {
    policies.push({
      unused: [],
      name: `max-size ${options.max_size}`,
      meaning: [`Each row must have a rule of at most ${plural(options.max_size, "condition")}.`],
      ruleOn: row => ruleOnSize(row, options.max_size),
    });
  }
  if (options.no_flip) {
    policies.push({
      unused: unused(options.no_flip),
      name: `no-flip ${options.no_flip.join(",")}`,
      meaning: [
        "Changing only ",
        between(", ", options.no_flip.map(named)),
        " must never alter a row's decision.",
      ],
      ruleOn: ruleOnFlip,
    });
  }
  return policies;
}

// Gives each row its rulings, in the policies' order. A row that was not read leaves every policy undecided.
function ruleOnRows(bundle) {
  bundle.policies = policiesOf(bundle.options);
  for (const row of bundle.records) {
    row.rulings = bundle.policies.map(policy =>
      "error" in row ? { status: "undecided" } : policy.ruleOn(row),
    );
  }
}

function hasRuling(row, status) {
  return row.rulings.some(ruling => ruling.status === status);
}

function lookOf(row) {
  if (hasRuling(row, "breached") || row.verdict === "refuted") return "bad";
  return hasRuling(row, "undecided") ? "open" : VERDICT_LOOKS[verdictOf(row)];
}
