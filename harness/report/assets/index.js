// The index's table. Only one screenful of rows is ever built, so the size of the run hardly shows.
// The filters live in the address, so that a filtered view can be linked to.

/** @typedef {{pass: string, verdict: string, blame: string, checked: string, tag: string[], cause: string, rank: number}} Kind */
/** @typedef {[name: string, kind: number, instructions: string, page?: string]} StoredRow */
/** @typedef {{batches: [file: string, target: string, rows: StoredRow[]][], kinds: Kind[]}} Data */
/** @typedef {{file: string, target: string, stored: StoredRow, kind: Kind, text: string}} Row */

addEventListener("DOMContentLoaded", () => {
  const STEP = 200;
  const FACETS = /** @type {const} */ (["verdict", "pass", "blame", "checked", "tag", "cause"]);

  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const form = /** @type {HTMLFormElement} */ (byId("filters"));
  /** @param {string} name */
  const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

  /** @type {Data} */
  const { batches, kinds } = JSON.parse(byId("data").textContent ?? "");
  /** @type {Row[]} */
  const rows = batches.flatMap(([file, target, stored]) =>
    stored.map((row) => {
      const text = `${row[0]} ${file} ${target}`.toLowerCase();
      return { file, target, stored: row, kind: kinds[row[1]], text };
    }),
  );
  rows.sort((a, b) => a.kind.rank - b.kind.rank);
  let matching = rows;
  const showsPasses = document.getElementById("passes") !== null;

  /**
   * @param {string} tag
   * @param {string} className
   * @param {(Node | string)[]} children Strings become text, never markup.
   */
  function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  }

  /** @param {Row} row */
  function render({ file, target, stored: [name, , instructions, page], kind }) {
    const link = element(page ? "a" : "span", "name", name);
    if (page) link.setAttribute("href", `functions/${page}`);
    return element(
      "tr",
      "",
      element("td", "", element("span", `pill ${kind.verdict}`, kind.verdict)),
      element("td", "", link, ...kind.tag.map((tag) => element("span", "tag", tag))),
      ...(showsPasses ? [element("td", "", kind.pass)] : []),
      ...[file, target.replace(/-m\w+=/g, ""), kind.blame, kind.checked].map((text) => element("td", "", text)),
      element("td", "number", instructions),
    );
  }

  function showMore() {
    const shown = byId("rows").childElementCount;
    byId("rows").append(...matching.slice(shown, shown + STEP).map(render));
    byId("more").hidden = shown + STEP >= matching.length;
  }

  function filter() {
    const facets = FACETS.filter((facet) => field(facet).value);
    const wanted = new Set(
      kinds.filter((kind) => facets.every((it) => [kind[it]].flat().includes(field(it).value))),
    );
    const terms = field("q").value.toLowerCase().split(" ").filter(Boolean);
    matching = rows.filter((row) => wanted.has(row.kind) && terms.every((it) => row.text.includes(it)));
    const [some, all] = [matching, rows].map((list) => list.length.toLocaleString("en"));
    byId("shown").textContent = `${some} of ${all}${field("cause").value ? ", with one cause" : ""}`;
    byId("rows").replaceChildren();
    showMore();
  }

  function readAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    for (const name of ["q", ...FACETS]) field(name).value = address.get(name) ?? "";
    filter();
    if (location.hash) byId("all").scrollIntoView();
  }

  function writeAddress() {
    const set = ["q", ...FACETS].map((name) => [name, field(name).value]).filter((it) => it[1]);
    filter();
    history.replaceState(null, "", `#${new URLSearchParams(set)}`);
  }

  for (const facet of FACETS.filter((it) => it !== "cause")) {
    const values = [...new Set(kinds.flatMap((kind) => kind[facet]))].filter(Boolean).sort();
    field(facet).append(...values.map((value) => new Option(value)));
    field(facet).hidden = values.length === 0 || (facet === "pass" && !showsPasses);
  }
  form.addEventListener("input", writeAddress);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("more").addEventListener("click", showMore);
  byId("clear").addEventListener("click", () => {
    for (const name of ["q", ...FACETS]) field(name).value = "";
    writeAddress();
  });
  addEventListener("hashchange", readAddress);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === field("q")) return;
    event.preventDefault();
    field("q").focus();
  });
  readAddress();
});
