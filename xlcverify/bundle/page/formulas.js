// A curved term's formula as a function of floats. It is parsed, never run, and serves only for drawing.

// By bisection of the normal distribution function, whose tail is from Abramowitz and Stegun, 26.2.17.
function probit(share) {
  function tail(z) {
    const t = 1 / (1 + 0.2316419 * z);
    const series = [1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.31938153];
    return (
      (Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI)) *
      series.reduce((sum, own) => (sum + own) * t, 0)
    );
  }
  let [low, high] = [0, 8];
  for (let step = 0; step < 40; step++) {
    const middle = (low + high) / 2;
    if (tail(middle) > Math.min(share, 1 - share)) low = middle;
    else high = middle;
  }
  return share < 0.5 ? -low : low;
}

const CURVE_FUNCTIONS = { log: Math.log, sqrt: Math.sqrt, exp: Math.exp, probit };
const CURVE_OPERATORS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
};

// The grammar and the precedence are Python's.
function curveOf(formula) {
  const tokens = formula.match(/[0-9.]+(?:[eE][+-]?[0-9]+)?|[a-z]+|\*\*|\S/g);
  let place = 0;

  function chain(signs, operand) {
    let result = operand();
    while (signs.includes(tokens[place])) {
      const [operate, left, right] = [CURVE_OPERATORS[tokens[place++]], result, operand()];
      result = x => operate(left(x), right(x));
    }
    return result;
  }

  function sum() {
    return chain(["+", "-"], () => chain(["*", "/"], signed));
  }

  function signed() {
    if (tokens[place] !== "-" && tokens[place] !== "+") return power();
    const [sign, operand] = [tokens[place++] === "-" ? -1 : 1, signed()];
    return x => sign * operand(x);
  }

  function power() {
    const base = atom();
    if (tokens[place] !== "**") return base;
    place++;
    const exponent = signed();
    return x => base(x) ** exponent(x);
  }

  function atom() {
    const token = tokens[place++];
    if (token === "x") return x => x;
    if (token === "(") {
      const inner = sum();
      place++;
      return inner;
    }
    if (!Object.hasOwn(CURVE_FUNCTIONS, token)) return () => Number(token);
    const argument = atom();
    return x => CURVE_FUNCTIONS[token](argument(x));
  }

  return sum();
}

// The formula of a derived column or a joint term, which the model file holds as nested lists.
function formulaText(formula, isInner = false) {
  if (typeof formula === "string") return formula;
  let text;
  if (!Array.isArray(formula)) {
    if (!("is" in formula)) return formula.column;
    text = `1 if ${formula.column} is “${formula.is}”, else 0`;
  } else if (/^[a-z]/.test(formula[0])) {
    return `${formula[0]}(${formula
      .slice(1)
      .map(own => formulaText(own))
      .join(", ")})`;
  } else {
    text = formula
      .slice(1)
      .map(own => formulaText(own, true))
      .join(` ${formula[0]} `);
  }
  return isInner ? `(${text})` : text;
}
