for (const button of document.querySelectorAll("[data-copy]")) {
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(button.dataset.copy);
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser refused to copy";
    }
    setTimeout(() => (button.textContent = label), 1500);
  });
}

const filter = document.getElementById("filter");
filter.hidden = false;
filter.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const message of document.querySelectorAll("[data-unmatched]")) {
    const entries = [...message.parentElement.querySelectorAll("[data-filtered]")];
    for (const entry of entries) {
      const text = entry.textContent.toLowerCase();
      entry.hidden = !words.every((word) => text.includes(word));
      // A match may be in the folded part.
      if (entry.matches("details")) entry.open = filter.value.trim() !== "" && !entry.hidden;
    }
    message.hidden = entries.length === 0 || entries.some((entry) => !entry.hidden);
  }
});
