// The values that a feature can take, and the limits that a model puts on their combinations.

const SHOWN_VALUES = 30;

function inputsOf(feature, model) {
  return feature.inputs || model.inputs || "decimal";
}

// A bound is a value that the feature can take. So a float is shown as the shortest text that is read as it.
function boundText(text, inputs) {
  if (inputs === "decimal" || text.length <= 9) return numberText(text);
  const number = floatOf(text);
  if (inputs === "float64") return String(number);
  const shorter = Array.from({ length: 9 }, (_, digits) => Number(number.toPrecision(digits + 1)));
  return String(shorter.find(own => Math.fround(own) === number) ?? number);
}

// The next number above this one that the feature can take. Among decimals there is none, so it is itself.
function nextValue(number, feature, model) {
  const inputs = inputsOf(feature, model);
  let next = number;
  if (inputs !== "decimal") {
    const floats =
      inputs === "float32" ? new Float32Array([number + 0]) : new Float64Array([number + 0]);
    const step = number < 0 ? -1 : 1;
    if (inputs === "float32") new Int32Array(floats.buffer)[0] += step;
    else new BigInt64Array(floats.buffer)[0] += BigInt(step);
    next = floats[0];
  }
  return feature.integer ? Math.max(number + 1, next) : next;
}

// Pieces with no value between them are one interval.
function intervalsOf(feature, model) {
  const isFloat32 = inputsOf(feature, model) === "float32";
  const read = text => (isFloat32 ? Math.fround(floatOf(text)) : floatOf(text));
  const intervals = [];
  for (const { lower, upper } of feature.pieces || [feature]) {
    const last = intervals.at(-1);
    const end = last && read(last.upper);
    const next = last && nextValue(end, feature, model);
    if (last && next > end && next >= read(lower)) last.upper = upper;
    else intervals.push({ lower, upper });
  }
  return intervals;
}

function inlineList(items, noun, separator = ", ") {
  return firstAndRest(items, SHOWN_VALUES, noun, some => between(separator, some));
}

function ordinaryValues(feature, model) {
  const number = feature.integer ? "whole number" : "number";
  if (feature.kind === "text") return `documents, in which ${plural(feature.size, "term")} count`;
  if (feature.kind === "categorical") return plural(feature.size, "category");
  if (feature.kind === "category") return inlineList(feature.categories.map(cellValue), "category");
  if (feature.kind === "number") return `any ${number}`;
  if (feature.kind === "binned")
    return `any ${number}, in ${plural(feature.weights.length, "bin")}`;
  const inputs = inputsOf(feature, model);
  const intervals = intervalsOf(feature, model).map(
    own => `${boundText(own.lower, inputs)} to ${boundText(own.upper, inputs)}`,
  );
  return [`${number}s from `, inlineList(intervals, "interval", ", and from ")];
}

// Beside trees, "missing" and "other" are true or false. Otherwise they are weights.
function domainOf(feature, model) {
  const codes = Object.keys(feature.special || {});
  const parts = [
    ordinaryValues(feature, model),
    feature.other && "any unlisted category",
    codes.length > 0 && `the codes ${codes.join(", ")}`,
    feature.missing_codes?.length > 0 && `${feature.missing_codes.join(", ")} as missing`,
    feature.missing && "missing",
  ];
  return between("; ", parts.filter(Boolean));
}

function testText(column, test) {
  if (Array.isArray(test)) return [named(column), " is ", between(" or ", test.map(cellValue))];
  if ("not" in test) return [named(column), " is not ", between(" or ", test.not.map(cellValue))];
  const ends = [
    "lower" in test && `at least ${test.lower}`,
    "upper" in test && `at most ${test.upper}`,
  ];
  return [named(column), ` is ${ends.filter(Boolean).join(" and ") || "a number"}`];
}

function exclusionText(tests) {
  const parts = Object.entries(tests).map(([column, test]) => testText(column, test));
  return ["No case exists in which ", between(", and ", parts), "."];
}

function linkText({ columns, combinations }) {
  return [
    "The columns ",
    named(joined(columns)),
    ` are one feature, with ${plural(combinations.length, "combination")}.`,
  ];
}
