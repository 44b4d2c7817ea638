// The buttons that copy or save a text.
{
  /** @param {HTMLElement} button */
  const textOf = (button) => {
    const named = document.getElementById(button.dataset.text ?? "");
    return (named ?? button.closest(".copyable")?.querySelector(".text"))?.textContent ?? "";
  };

  /**
   * Over plain HTTP a page has no clipboard. If the older way fails too, the text stays on show.
   * @param {string} text
   */
  const copyBySelecting = (text) => {
    const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("by-hand"));
    const area = /** @type {HTMLTextAreaElement} */ (dialog.querySelector("textarea"));
    area.value = text;
    dialog.showModal();
    area.select();
    const isCopied = document.execCommand("copy");
    if (isCopied) dialog.close();
    return isCopied;
  };

  /** @param {HTMLElement} button */
  const copy = async (button) => {
    try {
      await navigator.clipboard.writeText(textOf(button));
    } catch {
      if (!copyBySelecting(textOf(button))) return;
    }
    button.textContent = "Copied";
    setTimeout(() => button.replaceChildren("Copy"), 1500);
  };

  /** @param {HTMLElement} button */
  const save = (button) => {
    const href = URL.createObjectURL(new Blob([textOf(button)]));
    Object.assign(document.createElement("a"), { href, download: button.dataset.name }).click();
  };

  addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    if (target.matches(".copy")) copy(target);
    if (target.matches(".save")) save(target);
  });
}
