// The bundle, as the part "page_data" of check.py packs it.

// The first item describes the bundle, and each later one is a row or a property.
function readBundle(text) {
  const strings = [];

  function unpacked(value) {
    if (typeof value === "number") return strings[value];
    if (typeof value === "string") strings.push(value);
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map(unpacked);
    if ("number" in value) return value.number;
    // With no prototype, a feature may be called anything.
    const object = Object.create(null);
    for (let place = 0; place < value.pairs.length; place += 2) {
      const key = unpacked(value.pairs[place]);
      object[key] = unpacked(value.pairs[place + 1]);
    }
    return object;
  }

  const [head, ...records] = JSON.parse(text).map(unpacked);
  const places = new Map(head.columns.map((name, place) => [name, place]));
  // Documents are no features, though one of their terms may have their column's name.
  for (const feature of head.model.features) {
    if (feature.kind === "text") places.delete(feature.name);
  }
  const links = (head.model.links || []).map(link => [joined(link.columns), link.columns]);
  return { ...head, records, places, linkedColumns: new Map(links) };
}

// The name of a link from its columns, or the label of a combination from its cells.
function joined(cells) {
  function word(cell) {
    if (cell === null) return "missing";
    return cell === "" || cell === "missing" || /^ |[",]/.test(cell) ? JSON.stringify(cell) : cell;
  }
  return `(${cells.map(word).join(", ")})`;
}

// Undefined for a feature that is no column, such as a term of a document.
function cellOf(bundle, row, column) {
  return row.cells[bundle.places.get(column)];
}

function hasRounding(model) {
  return "rounding_error" in model && floatOf(model.rounding_error) > 0;
}

function verdictOf(record) {
  return "error" in record ? "error" : record.verdict;
}
