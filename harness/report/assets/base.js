// What every page does: the switch between light and dark, and the copy buttons.
{
  const style = document.documentElement.style;

  const toggleTheme = () => {
    const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    style.colorScheme = (style.colorScheme || systemTheme) === "dark" ? "light" : "dark";
    localStorage.setItem("difftest-theme", style.colorScheme);
  };

  /** @param {Element} button */
  const copyCommand = async (button) => {
    const command = button.closest("tr")?.querySelector("code");
    if (!command) return;
    // Served over plain HTTP a page has no clipboard, and the selection is ready for Ctrl-C.
    getSelection()?.selectAllChildren(command);
    await navigator.clipboard.writeText(command.textContent ?? "");
    button.textContent = "Copied";
    setTimeout(() => button.replaceChildren("Copy"), 1500);
  };

  addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    if (target.id === "theme") toggleTheme();
    if (target.matches(".copy")) copyCommand(target);
  });

  // Last, because a sandboxed page may have no storage.
  style.colorScheme = localStorage.getItem("difftest-theme") ?? "";
}
