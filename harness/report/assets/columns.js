// A selection stays in the column where it began, and is copied as that column's lines.
{
  /** @param {Node | null | undefined} node */
  const cellOf = (node) => {
    const element = node instanceof Element ? node : node?.parentElement;
    const cell = element?.closest(".compare tbody tr:not(.fold) td");
    return cell instanceof HTMLTableCellElement ? cell : null;
  };

  /** @param {Element} cell */
  const lineOf = (cell) => {
    const parts = [...cell.childNodes].filter((it) => !(it instanceof Element && it.matches(".note")));
    return parts.map((part) => part.textContent).join("").replace(/\n$/, "");
  };

  addEventListener("mousedown", ({ target, shiftKey }) => {
    const cell = target instanceof Node && !shiftKey ? cellOf(target) : null;
    cell?.closest("table")?.setAttribute("data-column", `${cell.cellIndex}`);
  });

  document.addEventListener("copy", (event) => {
    const selection = getSelection();
    const first = cellOf(selection?.anchorNode);
    if (!selection || !first || first === cellOf(selection.focusNode)) return;
    const column = `tbody td:nth-child(${first.cellIndex + 1}):not(.absent)`;
    const cells = [...(first.closest("table")?.querySelectorAll(column) ?? [])];
    // Collapsed lines count, since the text would be wrong without them.
    const selected = cells.filter((cell) => selection.getRangeAt(0).intersectsNode(cell));
    event.clipboardData?.setData("text/plain", selected.map((cell) => `${lineOf(cell)}\n`).join(""));
    event.preventDefault();
  });
}
