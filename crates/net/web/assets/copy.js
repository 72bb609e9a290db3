// The button beside a text to copy.

document.addEventListener("click", async ({ target }) => {
  const button = target.closest?.("[data-copied]");
  if (!button) return;
  const text = button.parentElement.querySelector("pre");
  try {
    await navigator.clipboard.writeText(text.textContent);
  } catch {
    // A page that came by plain HTTP from another machine has no `navigator.clipboard`.
    getSelection().selectAllChildren(text);
    if (!document.execCommand("copy")) return;
  }
  button.dataset.name ??= button.textContent;
  button.textContent = button.dataset.copied;
  setTimeout(() => (button.textContent = button.dataset.name), 2000);
});
