// Putting the page together.

function titleOf(bundle) {
  const model = bundle.names.model ?? `model ${bundle.fingerprint.slice(0, 8)}`;
  if (!bundle.options) return `Properties of ${model}`;
  const rows = bundle.names.rows ?? plural(bundle.records.length, "row");
  return `${"rank" in bundle.options ? "Reasons for the decisions" : "Decisions"} of ${model} on ${rows}`;
}

function headerOf(bundle, contents) {
  const version = name => /^[0-9][0-9a-z.+]{0,24}$/.exec(bundle.versions[name])?.[0] ?? "(unknown)";
  const software = `Written by xlcverify ${version("xlcverify")}, with Z3 ${version("z3-solver")} and PySAT ${version("python-sat")}`;
  const links = Object.entries(contents).map(([id, text]) => link(id, text));
  return make(
    "header",
    make("h1", titleOf(bundle)),
    make("nav.quiet", links, make("span", software)),
  );
}

function showRows(bundle) {
  ruleOnRows(bundle);
  const list = new RowList(bundle);
  const summary = summaryOfRows(bundle);
  summary.append(list.noticeForSummary());
  const contents = { overview: "Overview", model: "The model", rows: "Rows" };
  document.body.append(
    headerOf(bundle, contents),
    make("main", summary, overviewSection(bundle), modelSection(bundle), list.element),
  );

  function arrive() {
    list.followAddress();
    if (location.hash.startsWith("#rows?")) list.element.scrollIntoView();
  }
  arrive();
  addEventListener("popstate", arrive);
  addEventListener("pageshow", event => event.persisted && list.followAddress());
  addEventListener("beforeprint", () => list.showForPrint());
  addEventListener("afterprint", () => list.show());

  // No element has a filter's address for its id, so the browser would not move the focus.
  summary.addEventListener("click", event => {
    if (!event.target.closest('a[href^="#rows?"]')) return;
    setTimeout(() => list.element.querySelector("h2").focus());
  });
}

function showProperties(bundle) {
  const contents = { properties: "Properties", model: "The model" };
  document.body.append(
    headerOf(bundle, contents),
    make("main", summaryOfProperties(bundle), propertiesSection(bundle), modelSection(bundle)),
  );
}

function showBundle() {
  const bundle = readBundle(byId("data").textContent);
  document.title = titleOf(bundle);
  if (bundle.options) showRows(bundle);
  else showProperties(bundle);

  let opened = [];
  addEventListener("beforeprint", () => (opened = unfoldForPrint()));
  addEventListener("afterprint", () => opened.forEach(details => (details.open = false)));
}

// Half a page could be taken for the whole, so a failure leaves only a message.
addEventListener("DOMContentLoaded", () => {
  try {
    showBundle();
  } catch (error) {
    document.body.replaceChildren(
      make(
        "p.note.bad",
        `This page could not be shown (${error}). Run python -I check.py . in its folder.`,
      ),
    );
    throw error;
  }
});
