// A function's page keeps its view and its line in the address, with the index's filters.
{
  /** @param {string} id */
  const input = (id) => /** @type {HTMLInputElement | null} */ (document.getElementById(id));
  /** @param {string} selector */
  const links = (selector) => /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll(selector)]);
  const address = () => new URLSearchParams(location.hash.slice(1));
  const view = () => (input("raw")?.checked ? "raw" : "normalized");

  /** @param {string | null} line */
  const addressOf = (line) => {
    const next = address();
    next.set("view", view());
    next.delete("all");
    next.delete("line");
    if (input("expand")?.checked) next.set("all", "1");
    if (line) next.set("line", line);
    return `#${next}`;
  };

  /** Marks the address's line, and returns its row. */
  const markLine = () => {
    const line = address().get("line");
    document.querySelector(".current")?.classList.remove("current");
    const numbers = links(`table.${view()} tbody th a`);
    const withoutLine = addressOf(null);
    for (const number of numbers) number.href = `${withoutLine}&line=${number.textContent}`;
    const row = numbers.find((number) => number.textContent === line)?.closest("tr");
    row?.classList.add("current");
    return row;
  };

  /** @param {string | null} line */
  const writeAddress = (line) => {
    history.replaceState(null, "", addressOf(line));
    markLine();
  };

  const carryFilters = () => {
    const index = address().get("index");
    if (index === null) return;
    for (const step of links(".step[href]")) step.hash = `${new URLSearchParams({ index })}`;
    const back = new URLSearchParams(index);
    back.set("at", location.pathname.slice(location.pathname.lastIndexOf("/") + 1));
    for (const up of links("#up")) up.hash = `${back}`;
  };

  const readAddress = () => {
    carryFilters();
    const [expand, chosen] = [input("expand"), input(address().get("view") ?? "")];
    if (expand) expand.checked = address().has("all");
    if (chosen?.name === "view") chosen.checked = true;
    const row = markLine();
    const fold = row?.closest(".collapsed")?.querySelector("input");
    if (fold) fold.checked = true;
    row?.scrollIntoView({ block: "center" });
  };

  addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement && target.closest(".toolbar"))) return;
    // The views number their lines apart.
    writeAddress(target.name === "view" ? null : address().get("line"));
  });
  addEventListener("click", (event) => {
    if (!(event.target instanceof Element) || event.ctrlKey || event.metaKey) return;
    const number = event.target.closest(".compare tbody tr")?.querySelector("th a");
    const isSelecting = event.target !== number && !getSelection()?.isCollapsed;
    if (!number || isSelecting) return;
    event.preventDefault();
    writeAddress(number.textContent);
  });
  addEventListener("hashchange", readAddress);
  readAddress();
}
