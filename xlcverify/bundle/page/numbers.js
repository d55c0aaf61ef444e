// Numbers as text. An exact one is rounded once, in integers.

const GROUPING = new Intl.NumberFormat("en");

// A count may be text with hundreds of digits.
function grouped(count) {
  const digits = String(count);
  return digits.length > 21
    ? `over ${digits[0]}.${digits.slice(1, 3)}e${digits.length - 1}`
    : GROUPING.format(BigInt(digits));
}

function plural(count, noun) {
  const many = noun.endsWith("y") ? `${noun.slice(0, -1)}ies` : `${noun}s`;
  return `${grouped(count)} ${String(count) === "1" ? noun : many}`;
}

// Of "p/q", or of a float from 0 to 1.
function ratioOf(share) {
  if (typeof share === "string") return share.split("/").map(BigInt);
  return [BigInt(share.toFixed(100).replace(".", "")), 10n ** 100n];
}

// The nearest float to a number of the model file, for drawing and for short figures.
function floatOf(text) {
  const [numerator, denominator] = text.split("/");
  if (denominator === undefined) return Number(text);
  const [top, bottom] = [numerator, denominator].map(own => String(BigInt(own)));
  const [one, other] = [top, bottom].map(digits => Math.max(0, digits.length - 100));
  return (Number(`${top}e-${one}`) / Number(`${bottom}e-${other}`)) * 10 ** (one - other);
}

function figure(number, digits = 3) {
  const size = Math.abs(number);
  if (size >= 1e7) return number.toExponential(digits - 1);
  return size >= 1000
    ? GROUPING.format(Math.round(number))
    : String(Number(number.toPrecision(digits)));
}

// A bound or an edge, in full unless it is longer than any float.
function numberText(text) {
  return text.length > 24 ? `≈${floatOf(text)}` : text;
}

// Three decimals. Only 0 shows as 0.000, and only 1 as 1.000.
function shareText(share) {
  const [part, whole] = ratioOf(share);
  const thousandths = Number((2000n * part + whole) / (2n * whole));
  if (thousandths === 0 && part > 0n) return "< 0.001";
  if (thousandths === 1000 && part < whole) return "> 0.999";
  return (thousandths / 1000).toFixed(3);
}

// A record's precision, rounded outward.
function precisionText(record) {
  const [lower, upper] = record.precision.map(end => ratioOf(record.precision_exact ?? end));
  const least = (10000n * lower[0]) / lower[1];
  const most = (10000n * upper[0] + upper[1] - 1n) / upper[1];
  const [low, high] = [least, most].map(hundredths => `${Number(hundredths) / 100}%`);
  return low === high ? `exactly ${low}` : `${low} to ${high}`;
}
