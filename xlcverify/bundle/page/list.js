// The list of rows, with its controls and pages.

const MOST_PRINTED_ROWS = 500;

class RowList {
  constructor(bundle) {
    this.bundle = bundle;
    this.lists = choicesOf(bundle);
    this.filter = { ...NO_FILTER };
    this.controls = new Map();
    this.showing = withAttributes(make("span.quiet#showing"), { role: "status" });
    this.cards = make("div#cards");
    this.notices = [make("p#print-notice"), make("p")];
    this.pagers = [this.pager(""), this.pager("-below")];
    this.element = make(
      "section#rows",
      withAttributes(make("h2", "Rows"), { tabindex: -1 }),
      this.notices[0],
      make("div#controls", this.fields()),
      make("div.pager", this.pagers[0], this.showing),
      this.cards,
      make("div.pager", this.pagers[1]),
    );
  }

  fields() {
    const search = withAttributes(make("input#search"), {
      type: "search",
      placeholder: "A row's number or id, a verdict, or words of a rule",
    });
    const selects = Object.entries(this.lists).map(([key, { label, choices }]) => {
      const options = choices.map(([value, text]) => new Option(text, value));
      return this.field(key, label, make(`select#${key}`, new Option("Any", ""), options));
    });
    const size = make(
      "select#size",
      PAGE_SIZES.map(own => new Option(own, own)),
    );
    return [
      this.field("search", "Search", search),
      selects,
      this.field("size", "Rows on a page", size),
    ];
  }

  // A browser must not restore a control by itself, or it could disagree with the list.
  field(key, label, control) {
    control.setAttribute("autocomplete", "off");
    control.addEventListener(key === "search" ? "input" : "change", () =>
      this.go({ [key]: control.value, page: "1" }, key === "search" && this.filter.search !== ""),
    );
    this.controls.set(key, control);
    return make("label", label, control);
  }

  pager(suffix) {
    return ["Previous", "Next"].map((label, place) => {
      const button = make(`button#${label.toLowerCase()}${suffix}`, label);
      button.addEventListener("click", () => this.turn(place));
      return button;
    });
  }

  // A button at the end stays in the tab order, so that focus is not lost.
  turn(place) {
    const button = this.pagers[0][place];
    if (button.getAttribute("aria-disabled") === "true") return;
    this.go({ page: String(this.page + (place ? 1 : -1)) }, false);
    this.element.scrollIntoView();
    button.focus({ preventScroll: true });
  }

  go(changes, replaces) {
    this.filter = { ...this.filter, ...changes };
    this.show();
    const address = `#${addressOf(this.filter)}`;
    if (replaces) history.replaceState(null, "", address);
    else history.pushState(null, "", address);
  }

  followAddress() {
    this.filter = filterIn(location.hash, this.lists);
    for (const [key, control] of this.controls) control.value = this.filter[key];
    this.show();
  }

  show() {
    this.matching = matchingRows(this.bundle, this.lists, this.filter);
    const size = Number(this.filter.size);
    const pages = Math.max(1, Math.ceil(this.matching.length / size));
    this.page = Math.min(Number(this.filter.page), pages);
    for (const [previous, next] of this.pagers) {
      previous.setAttribute("aria-disabled", this.page === 1);
      next.setAttribute("aria-disabled", this.page === pages);
    }
    this.draw((this.page - 1) * size, size);
  }

  draw(first, count) {
    const rows = this.matching.slice(first, first + count);
    const total = this.bundle.records.length;
    const among = this.matching.length < total ? ` that match, out of ${grouped(total)}` : "";
    const range = `${grouped(first + 1)} to ${grouped(first + rows.length)} of ${plural(this.matching.length, "row")}${among}.`;
    this.cards.replaceChildren(...rows.map(row => rowCard(this.bundle, row)));
    this.showing.textContent = rows.length > 0 ? `Showing ${range}` : "No row matches.";

    const isWhole = rows.length === total;
    const extent = isWhole
      ? `This print has all ${plural(total, "row")}.`
      : `This print has only ${rows.length > 0 ? range : "the summary and the model."}`;
    const advice =
      rows.length < this.matching.length
        ? ` To print others, show ${MOST_PRINTED_ROWS} rows on a page, and print each page.`
        : "";
    for (const notice of this.notices) {
      notice.textContent = `${extent} ${filterText(this.lists, this.filter)}${advice}`;
      notice.className = `print-only note ${isWhole ? "plain" : "open"}`;
    }
  }

  // The first page of a print says how much of the list follows.
  noticeForSummary() {
    return this.notices[1];
  }

  showForPrint() {
    if (this.matching.length <= MOST_PRINTED_ROWS) this.draw(0, MOST_PRINTED_ROWS);
  }
}
