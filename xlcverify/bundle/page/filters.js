// Which rows are shown. The address holds the choice, so Back, Forward and a reload all restore it.

const NO_FILTER = { search: "", verdict: "", decision: "", policy: "", size: "25", page: "1" };
const PAGE_SIZES = ["25", "100", "500"];

function addressOf(filter) {
  const chosen = Object.entries(filter).filter(([key, value]) => value !== NO_FILTER[key]);
  return `rows?${new URLSearchParams(chosen)}`;
}

function filterLink(filter, text) {
  return link(addressOf(filter), text);
}

// For each list of the controls: its label, and its choices as [value, text, test].
function choicesOf(bundle) {
  const verdicts = [
    ...Object.keys(VERDICT_LOOKS).map(verdict => [
      verdict,
      verdict === "error" ? "not read" : verdict,
      row => verdictOf(row) === verdict,
    ]),
    ["counted", "counted", row => row.counted && row.verdict === "certified"],
    ["warned", "with a warning", row => row.warnings?.length > 0],
  ];
  const decisions = bundle.model.classes.map((label, place) => [
    String(place),
    label,
    row => row.prediction === label,
  ]);
  const policies = bundle.policies.flatMap((policy, place) =>
    Object.keys(STATUS_LOOKS).map(status => [
      `${place}-${status}`,
      `${policy.name}: ${status}`,
      row => row.rulings[place].status === status,
    ]),
  );
  const lists = {
    verdict: {
      label: "Verdict",
      choices: verdicts.filter(([, , test]) => bundle.records.some(test)),
    },
    decision: { label: "Decision", choices: decisions },
  };
  return policies.length > 0 ? { ...lists, policy: { label: "Policy", choices: policies } } : lists;
}

// An address that names a choice which this page lacks is read without it.
function filterIn(address, lists) {
  const filter = { ...NO_FILTER };
  const stated = new URLSearchParams(address.replace(/^[^?]*\??/, ""));
  const isValid = {
    search: () => true,
    size: value => PAGE_SIZES.includes(value),
    page: value => /^[1-9][0-9]{0,9}$/.test(value),
  };
  for (const [key, list] of Object.entries(lists))
    isValid[key] = value => list.choices.some(([own]) => own === value);
  for (const [key, test] of Object.entries(isValid)) {
    if (stated.has(key) && test(stated.get(key))) filter[key] = stated.get(key);
  }
  return filter;
}

function searchText(bundle, row) {
  const failing = row.rulings.map(
    (own, place) => own.status !== "kept" && `${bundle.policies[place].name} is ${own.status}`,
  );
  const shownRules = [
    ...(row.axps || []),
    ...Object.values(row.forbidden || {}),
    row.explanation || [],
    row.addition || [],
  ];
  const texts = [
    row.id,
    verdictOf(row),
    row.prediction,
    row.error && `not read ${row.error}`,
    ...failing,
    ...[...new Set(shownRules.flat())].map(name => row.conditions[name]),
    ...(row.reasons || []).flatMap(reason => [reasonWords(reason), reason.condition]),
    ...new Set((row.cxps || []).flat()),
    ...Object.keys(row.action?.changes || {}),
    ...(row.cells || []),
    ...(row.warnings || []),
    ...unsettledOf(row).map(own => own.detail),
  ];
  return texts.filter(Boolean).join("\n").toLowerCase();
}

// "Row 237" and "#237" find that row. "237" finds it first, then a row with that id, and then any with that text.
function searched(bundle, rows, words) {
  const query = words.trim().toLowerCase();
  if (!query) return rows;
  const [, prefix, digits] = query.match(/^(row\s*#?|#)?\s*([0-9][0-9,]*)$/) || [];
  const byNumber = rows.filter(row => row.row === Number(digits?.replaceAll(",", "")));
  if (prefix) return byNumber;
  const byOwnId = rows.filter(row => row.id?.toLowerCase() === query);
  const byText = rows.filter(row => (row.searchText ??= searchText(bundle, row)).includes(query));
  return [...new Set([...byNumber, ...byOwnId, ...byText])];
}

function chosenIn(lists, filter) {
  const chosen = Object.entries(lists).map(([key, list]) => [
    list.label,
    list.choices.find(([value]) => value === filter[key]),
  ]);
  return chosen
    .filter(([, choice]) => choice)
    .map(([label, [, text, test]]) => ({ label, text, test }));
}

function matchingRows(bundle, lists, filter) {
  const chosen = chosenIn(lists, filter);
  return searched(
    bundle,
    bundle.records.filter(row => chosen.every(({ test }) => test(row))),
    filter.search,
  );
}

function filterText(lists, filter) {
  const parts = chosenIn(lists, filter).map(
    ({ label, text }) => `${label.toLowerCase()} “${text}”`,
  );
  if (filter.search.trim()) parts.push(`search “${filter.search.trim()}”`);
  return parts.length > 0 ? `Filter: ${parts.join(", ")}.` : "No filter is set.";
}
