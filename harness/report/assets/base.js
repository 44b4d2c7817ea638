// What every page does: the switch between light and dark, and the keys.
{
  const style = document.documentElement.style;

  const toggleTheme = () => {
    const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    style.colorScheme = (style.colorScheme || systemTheme) === "dark" ? "light" : "dark";
    localStorage.setItem("difftest-theme", style.colorScheme);
  };

  addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.id === "theme") toggleTheme();
  });

  // A key works the element that names it.
  addEventListener("keydown", (event) => {
    const isTyping = document.activeElement?.matches("[type=search], select, textarea");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const element = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
    if (!(element instanceof HTMLElement)) return;
    event.preventDefault();
    element.focus();
    element.click();
  });

  try {
    style.colorScheme = localStorage.getItem("difftest-theme") ?? "";
  } catch {
    // A sandboxed page has no storage, and keeps the system's theme.
  }
}
