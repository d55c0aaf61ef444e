// What the certified rows of each decision have in common. No other row enters these charts.

function reasonWords(reason) {
  return [reason.code, reason.text || reason.feature].filter(Boolean).join(" ");
}

function sharesOfReasons(row) {
  return [...new Set(row.reasons.map(reasonWords))].map(words => [words, 1]);
}

function sharesOfFeatures(row) {
  return Object.entries(row.ffa_exact).map(([name, share]) => [name, floatOf(share)]);
}

function meanBars(rows, sharesOf, noun) {
  const sums = new Map();
  for (const row of rows) {
    for (const [name, share] of sharesOf(row)) sums.set(name, (sums.get(name) || 0) + share);
  }
  const ranked = [...sums].sort((one, other) => other[1] - one[1]);
  return bars(
    ranked.map(([name, sum]) => ({
      name,
      end: sum / rows.length,
      text: shareText(sum / rows.length),
    })),
    noun,
  );
}

function overviewSection(bundle) {
  const ofReasons = "rank" in bundle.options;
  const certified = bundle.records.filter(row => row.verdict === "certified");
  const leftOut = bundle.records.length - certified.length;
  const decided = new Set(certified.map(row => row.prediction));
  const charts = bundle.model.classes
    .filter(label => decided.has(label))
    .map(label => {
      const rows = certified.filter(row => row.prediction === label);
      const chart = ofReasons
        ? meanBars(rows, sharesOfReasons, "reason")
        : meanBars(rows, sharesOfFeatures, "feature");
      return make("div.block", make("h3", named(label), `, ${plural(rows.length, "row")}`), chart);
    });
  const meaning = ofReasons
    ? "The share of the certified rows that give each reason."
    : "A feature's attribution (FFA) is the share of a row's rules that need it. These are its means over the certified rows.";
  const heading = [
    make("h2", ofReasons ? "How often each reason is given" : "Which features matter"),
    make("p.quiet", meaning, leftOut > 0 && ` That leaves out ${plural(leftOut, "row")}.`),
  ];
  return make(
    "section#overview",
    make("div.block", heading, make("div.columns", charts.slice(0, 2))),
    make("div.columns", charts.slice(2)),
  );
}
