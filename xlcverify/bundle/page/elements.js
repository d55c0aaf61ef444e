// Building the page. Strings only ever become text nodes, so users' text is never parsed as markup.

const SHOWN_BARS = 12;
const MOST_UNFOLDED_IN_PRINT = 200;
const unfolders = new WeakMap();

function byId(id) {
  return document.getElementById(id);
}

// The spec is a tag with any classes and an id, as in "p.note.bad" or "div#rows".
// Children may be nested lists, and those that are false, null or undefined are left out.
function make(spec, ...children) {
  const [kind, id] = spec.split("#");
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  if (id) node.id = id;
  if (classes.length) node.className = classes.join(" ");
  for (const child of children.flat(Infinity)) {
    if (child) node.append(child);
  }
  return node;
}

function withAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function link(target, ...children) {
  return withAttributes(make("a", children), { href: `#${target}` });
}

function bullets(items) {
  return make(
    "ul",
    items.filter(Boolean).map(item => make("li", item)),
  );
}

function badge(look, text) {
  return [" ", make(`span.badge.${look}`, text)];
}

function between(separator, items) {
  return items.flatMap((item, place) => (place ? [separator, item] : [item]));
}

function named(name) {
  return make("bdi", name);
}

// A name that the model lacks could look like one that it has, so all but ASCII is also spelt out.
function spelt(name) {
  const plain = name.replace(/[^ -~]/gu, own => `\\u{${own.codePointAt(0).toString(16)}}`);
  return [make("bdi.value", `“${name}”`), plain !== name && `, spelt ${plain}`];
}

function decision(label) {
  return make("bdi.decision", label);
}

// A cell of a row, so that it stands apart from the sentence around it.
function cellValue(cell) {
  if (cell === null) return make("span.absent", "missing");
  return make("bdi.value", /^-?[0-9][0-9.e+/-]*$/.test(cell) ? cell : `“${cell}”`);
}

function table(headings, lines) {
  const heads = headings.map(text => withAttributes(make("th", text), { scope: "col" }));
  const rows = lines.map(cells =>
    make(
      "tr",
      cells.map(cell => make("td", cell)),
    ),
  );
  return make("table", make("thead", make("tr", heads)), make("tbody", rows));
}

// What is inside is built when it is first opened.
function folded(label, build) {
  const details = make("details", make("summary", label));
  function unfold() {
    if (details.children.length === 1) details.append(make("div", build()));
  }
  details.addEventListener("toggle", unfold);
  unfolders.set(details, unfold);
  return details;
}

// The first few items, and all the others behind one click.
function firstAndRest(items, shown, noun, draw) {
  if (items.length <= shown + 1) return [draw(items, 0)];
  const rest = items.slice(shown);
  const details = folded(`Show ${plural(rest.length, `more ${noun}`)}`, () => draw(rest, shown));
  if (rest.length <= MOST_UNFOLDED_IN_PRINT) details.classList.add("printed");
  return [draw(items.slice(0, shown), 0), details];
}

// Returns those that it opened.
function unfoldForPrint() {
  const opened = [];
  let closed;
  while ((closed = document.querySelectorAll("details.printed:not([open])")).length) {
    for (const details of closed) {
      unfolders.get(details)();
      details.open = true;
      opened.push(details);
    }
  }
  return opened;
}

// Each bar has a name, a text, and the shares of its track at which it starts and ends.
function bars(items, noun) {
  function bar({ name, text, start = 0, end, colour }) {
    const fill = make("div.fill");
    fill.style.marginLeft = `${100 * start}%`;
    fill.style.width = `${100 * (end - start)}%`;
    if (colour) fill.style.background = colour;
    return [make("span", name), make("div.track", fill), make("span", text)];
  }
  return firstAndRest(items, SHOWN_BARS, noun, some => make("div.bars", some.map(bar)));
}
