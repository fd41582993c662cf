// Copying, menus, filters, dropped files and shortcuts. Every listener is on the
// document, so that a live update loses none.

const on = (type, listener) => document.addEventListener(type, listener, true);
const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];

let toastTimer;

function toast(text) {
  find("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (find("#toast").textContent = ""), 4000);
}

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Plain HTTP from another machine has no Clipboard API.
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  if (!document.execCommand("copy")) throw new Error("refused");
}

on("click", ({ target }) => {
  findAll(".drop[open]").forEach((menu) => (menu.open = menu.contains(target)));
  const source = target.closest("[data-copy]")?.dataset.copy;
  if (source) {
    copy(document.getElementById(source).textContent).then(
      () => toast("Copied"),
      () => toast("The browser did not allow copying"),
    );
  }
  if (target.closest("[data-help]")) find("#help").showModal();
});

on("toggle", ({ target }) => target.open && target.querySelector("textarea")?.focus());

// Arrow keys change a closed list on some systems, so only a pointer's choice is sent at once.
let pointing = false;
on("pointerdown", () => (pointing = true));
on("keydown", () => (pointing = false));

on("change", ({ target }) => {
  if (target.matches("[type=file]") || (pointing && target.matches(".filters select"))) target.form.requestSubmit();
  if (target.matches("#shortcuts")) localStorage.setItem("shortcuts", target.checked ? "on" : "off");
});

on("submit", ({ target }) => target.querySelector("[type=file]") && toast("Reading…"));

function postFiles({ items, files }) {
  const input = find("[type=file]");
  if (!input) return toast("To post a file, drop it on the list of runs");
  if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) return toast("That is a folder. Drop the files in it instead");
  input.files = files;
  input.form.requestSubmit();
}

for (const type of ["dragover", "dragleave", "drop"]) {
  on(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") postFiles(event.dataTransfer);
  });
}

function step(by) {
  const rows = findAll(".rows .title");
  rows[Math.max(0, rows.indexOf(document.activeElement) + by)]?.focus();
}

const shortcuts = find("#shortcuts");
if (shortcuts) shortcuts.checked = localStorage.getItem("shortcuts") !== "off";

let prefix = "";

on("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") {
    findAll(".drop[open] > summary").forEach((summary) => {
      summary.parentElement.open = false;
      summary.focus();
    });
    if (target.matches("[type=search]")) target.blur();
    return;
  }
  const modified = event.ctrlKey || event.metaKey;
  if (key === "Enter" && modified && target.matches("textarea")) return target.form.requestSubmit();
  // A dialog that has just closed keeps the focus until the next frame.
  const typing = target.closest("input, textarea, select, dialog") && !target.closest("dialog:not([open])");
  if (!shortcuts?.checked || modified || event.altKey || typing) return;
  const keys = prefix + key;
  prefix = keys === "g" ? "g " : "";
  const control = findAll("[data-key]").find((element) => element.dataset.key === keys);
  if (control?.matches("input")) control.focus();
  else if (control) control.click();
  else if (keys === "j" || keys === "k") step(keys === "j" ? 1 : -1);
  else if (keys === "?") find("#help").showModal();
  else return;
  event.preventDefault();
});
