// The index's table. Rows are built a screenful at a time, so the size of the run hardly shows.
// The filters live in the address, so that a view can be linked to. The reader's place lives in the
// history, so that Back returns to it.

/** @typedef {{pass: string, verdict: string, lost: boolean, blame: string, checked: string?, proof: string?, tag: string[], known: string?, group: number?}} StoredKind */
/** @typedef {{group: number, id: string, section: string, label: string, text: string}} Cause */
/** @typedef {[name: string, kind: number, lengths: string, size: number | null, page: string | null, filter: string | null]} StoredRow */
/** @typedef {[file: string, target: string, command: string | null, rows: StoredRow[]]} Batch */
/** @typedef {StoredKind & {cause?: string, section?: string, about?: string, rank: number, text: string}} Kind */
/** @typedef {{batch: Batch, stored: StoredRow, kind: Kind, text: string}} Row */
/** @typedef {{built: number, scroll: number, focus: number, open: boolean[]}} Place */

addEventListener("DOMContentLoaded", () => {
  const STEP = 200;
  const MENUS = /** @type {const} */ (["tag", "verdict", "pass", "blame", "proof", "checked"]);
  const FACETS = /** @type {const} */ ([...MENUS, "cause", "section"]);

  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const form = /** @type {HTMLFormElement} */ (byId("filters"));
  /** @param {string} name */
  const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
  const names = () => /** @type {HTMLElement[]} */ ([...byId("rows").querySelectorAll(".name")]);
  const sections = [...document.querySelectorAll("details")];
  const showsPasses = document.getElementById("passes") !== null;

  /** @type {{batches: Batch[], kinds: StoredKind[], causes: Cause[]}} */
  const data = JSON.parse(byId("data").textContent ?? "");
  const ranks = new Map(data.causes.map((cause, rank) => [cause.group, rank]));
  /** @type {Kind[]} */
  const kinds = data.kinds.map((kind) => {
    const rank = ranks.get(kind.group ?? -1) ?? ranks.size;
    const cause = data.causes.at(rank);
    const words = [kind.verdict, kind.pass, kind.known, ...kind.tag, cause?.text];
    const text = words.join(" ").toLowerCase();
    return { ...kind, cause: cause?.id, section: cause?.section, about: cause?.text, rank, text };
  });
  /** @type {Row[]} */
  const rows = data.batches.flatMap((batch) =>
    batch[3].map((stored) => {
      const text = `${stored[0]} ${batch[0]} ${batch[1]}`.toLowerCase();
      return { batch, stored, kind: kinds[stored[1]], text };
    }),
  );
  /** Within a cause the smallest is first, as its pages are numbered. @param {Row} row */
  const size = (row) => (row.kind.cause ? (row.stored[3] ?? Number.MAX_VALUE) : 0);
  rows.sort((a, b) => a.kind.rank - b.kind.rank || size(a) - size(b));

  let filters = new URLSearchParams();
  let matching = rows;
  let built = 0;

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

  /** A message, with what it has between backticks set as code. @param {string} text */
  const prose = (text) => text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? element("code", "", part) : part));

  /** @param {Row} row */
  function renderName({ batch: [, , command], stored: [name, , , , page, filter] }) {
    const link = element(page ? "a" : "button", "name", name);
    if (page) {
      link.setAttribute("href", `functions/${page}#${new URLSearchParams({ index: `${filters}` })}`);
      return link;
    }
    link.ariaExpanded = "false";
    link.addEventListener("click", () => {
      const wasOpen = link.ariaExpanded === "true";
      link.ariaExpanded = `${!wasOpen}`;
      if (wasOpen) return link.closest("tr")?.nextElementSibling?.remove();
      const why = document.importNode(/** @type {HTMLTemplateElement} */ (byId("no-page")).content, true);
      // Another folder, so that the command does not replace this report.
      why.querySelector("code")?.append(`${command} ${filter ?? `--filter '^${name}$'`} --out difftest-function`);
      if (!command) why.querySelector(".copyable")?.remove();
      link.closest("tr")?.after(why);
    });
    return link;
  }

  /** @param {Row} row */
  function render(row) {
    const { kind, batch, stored } = row;
    const [tone, label] = kind.lost ? ["doubtful", "lost fold"] : [kind.verdict, kind.verdict];
    const tags = [...kind.tag.map((tag) => (tag === label ? kind.verdict : tag)), ...(kind.known ? [kind.known] : [])];
    const cause = element("div", "about", ...prose(kind.about ?? ""));
    return element(
      "tr",
      "",
      element("td", "", element("span", `pill ${tone}`, label)),
      element("td", "", renderName(row), ...tags.flatMap((tag) => [" ", element("span", "tag", tag)]), cause),
      ...(showsPasses ? [element("td", "", kind.pass)] : []),
      element("td", "", batch[0], element("div", "", batch[1].replace(/-m\w+=/g, ""))),
      element("td", "blamed", kind.blame),
      element("td", "checked", kind.proof === "proved" ? kind.proof : (kind.checked ?? "")),
      element("td", "number", stored[2]),
    );
  }

  /** @param {number} count */
  function buildUpTo(count) {
    for (const row of matching.slice(built, count)) byId("rows").append(render(row));
    built = Math.min(Math.max(built, count), matching.length);
    byId("more").hidden = built === matching.length;
  }

  /** @param {URLSearchParams} wanted */
  function rowsWith(wanted) {
    const facets = FACETS.filter((facet) => wanted.has(facet));
    /** @param {Kind} kind */
    const fits = (kind) => facets.every((facet) => [kind[facet]].flat().includes(wanted.get(facet)));
    const fitting = new Set(kinds.filter(fits));
    const terms = (wanted.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    return rows.filter(
      ({ kind, text }) => fitting.has(kind) && terms.every((it) => text.includes(it) || kind.text.includes(it)),
    );
  }

  /** A value that this run lacks is offered too when the address has it, so that it shows no rows. */
  function fillMenus() {
    for (const facet of MENUS) {
      const present = [...new Set(kinds.flatMap((kind) => kind[facet] || []))].sort();
      const values = new Set([...present, ...filters.getAll(facet)]);
      field(facet).replaceChildren(field(facet).children[0], ...[...values].map((it) => new Option(it)));
      field(facet).value = filters.get(facet) ?? "";
      field(facet).hidden = !filters.has(facet) && (facet === "pass" ? !showsPasses : values.size === 0);
    }
    field("q").value = filters.get("q") ?? "";
  }

  function nameCause() {
    const id = filters.get("cause");
    const cause = data.causes.find((it) => it.id === id);
    const section = filters.has("section") ? `${filters.get("section")}, ` : "";
    const name = cause ? `${section}${cause.label}: ${cause.text}` : `${id}, which this run does not have`;
    byId("cause").replaceChildren(...(id ? ["with the cause ", element("strong", "", ...prose(name))] : []));
  }

  /** For an empty table: each filter without which it would have rows. */
  function waysOut() {
    return [...filters].flatMap(([name, value]) => {
      const others = new URLSearchParams([...filters].filter((it) => it[0] !== name));
      const count = rowsWith(others).length;
      const link = element("a", "tag", `${count.toLocaleString("en")} without “${value}”`);
      link.setAttribute("href", `#${others}`);
      return count > 0 ? [" ", link] : [];
    });
  }

  function showRows() {
    matching = rowsWith(filters);
    const [some, all] = [matching, rows].map((list) => list.length.toLocaleString("en"));
    byId("shown").textContent = `${some} of ${all}`;
    nameCause();
    byId("none").hidden = matching.length > 0;
    if (matching.length === 0) byId("none").replaceChildren("No function matches.", ...waysOut());
    byId("rows").replaceChildren();
    built = 0;
    buildUpTo(STEP);
  }

  function savePlace() {
    const focus = [...document.querySelectorAll("a, button.name")].indexOf(document.activeElement ?? document.body);
    /** @type {Place} */
    const place = { built, scroll: scrollY, focus, open: sections.map((it) => it.open) };
    history.replaceState(place, "");
  }

  /** @param {Place} place */
  function restorePlace({ built, scroll, focus, open }) {
    buildUpTo(built);
    for (const [at, section] of sections.entries()) section.open = open[at] ?? section.open;
    const focused = document.querySelectorAll("a, button.name")[focus];
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
    scrollTo(0, scroll);
  }

  /** @param {string | null} page The row to go to, if the table has it. */
  function goToTable(page) {
    const at = page ? matching.findIndex((row) => row.stored[4] === page) : -1;
    if (at >= built) buildUpTo(at + STEP);
    byId("all").scrollIntoView();
    (names()[at] ?? byId("status")).focus();
  }

  function readAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    filters = new URLSearchParams([...address].filter(([name, value]) => value && ["q", ...FACETS].includes(name)));
    fillMenus();
    showRows();
    if (history.state) restorePlace(history.state);
    else if (location.href.includes("#")) goToTable(address.get("at"));
  }

  function writeAddress() {
    history.replaceState(null, "", `#${filters}`);
    showRows();
  }

  form.addEventListener("input", ({ target }) => {
    const { name, value } = /** @type {HTMLInputElement} */ (target);
    if (value) filters.set(name, value);
    else filters.delete(name);
    writeAddress();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    names()[0]?.focus();
  });
  byId("clear").addEventListener("click", () => {
    filters = new URLSearchParams();
    fillMenus();
    writeAddress();
  });
  byId("more").addEventListener("click", () => {
    const first = built;
    buildUpTo(built + STEP);
    names()[first].focus();
  });
  addEventListener("click", (event) => {
    savePlace();
    const href = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : null;
    if (!href?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // The browser would do nothing for the address that it already shows.
    event.preventDefault();
    history[href === location.hash ? "replaceState" : "pushState"](null, "", href);
    readAddress();
  });
  addEventListener("keydown", (event) => {
    const step = { j: 1, k: -1 }[event.key];
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    if (!step || focused.matches("input, select, textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
    const next = Math.max(0, names().indexOf(focused) + step);
    if (next === built) buildUpTo(built + STEP);
    names()[next]?.focus();
  });
  // A browser allows only so many changes of its history, and a key that is held scrolls often.
  let pendingSave = 0;
  addEventListener("scroll", () => {
    clearTimeout(pendingSave);
    pendingSave = setTimeout(savePlace, 200);
  });
  addEventListener("popstate", readAddress);
  history.scrollRestoration = "manual";
  readAddress();
});
