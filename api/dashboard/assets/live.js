// Keeps a page current: the server says when, and the page is loaded again and
// patched in place, so that focus, scroll and what is being typed all stay.

const { here, live } = document.body.dataset;
const pulse = document.getElementById("pulse");
const PAGE_SIZE = 50;
const REST_MS = 500;

// Unlike fetch, XMLHttpRequest parses a document without the script handling markup as text.
function load(url) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("GET", url);
    request.responseType = "document";
    request.timeout = 30_000;
    request.onloadend = () => resolve(request);
    request.send();
  });
}

const alike = (a, b) => a.nodeName === b.nodeName && a.id === b.id && a.getAttribute?.("name") === b.getAttribute?.("name");

// A draft is a form that someone has begun to fill in. It stays as they saw it, even if the page no longer has it.
const isBegun = (field) => field === document.activeElement || field.value !== field.defaultValue;
const FIELDS = "textarea, [method=post] input:not([type=hidden], [type=file])";
const holdsDraft = (node) => [...(node.querySelectorAll?.(FIELDS) ?? [])].some(isBegun);

function patch(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = wanted.nodeValue;
    return;
  }
  if (node.matches("input:not([type=hidden]), textarea, select:focus, [name=once]")) return;
  if (node.matches("form") && (holdsDraft(node) || node.closest(".drop[open]"))) return;
  for (const name of new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const spare = [...node.childNodes];
  const children = [...wanted.childNodes].map((child) => {
    const i = spare.findIndex((old) => alike(old, child));
    if (i < 0) return child;
    const [kept] = spare.splice(i, 1);
    patch(kept, child);
    return kept;
  });
  spare.filter((child) => !holdsDraft(child)).forEach((child) => child.remove());
  // Moving a node would take the focus from it, so those that are kept for their drafts are stepped over.
  let next = node.firstChild;
  for (const child of children) {
    while (spare.includes(next)) next = next.nextSibling;
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
}

const statusOf = (page) => page.getElementById("status")?.textContent;

let refreshing = false;
let stale = false;

async function refresh() {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  while (stale) {
    stale = false;
    const { status, response, responseURL } = await load(here);
    if (status === 200 && new URL(responseURL).pathname === "/sign-in") {
      // Sending a draft leads to the sign-in page too, and keeps what was typed.
      if (!holdsDraft(document)) return location.assign(responseURL);
      show("Signed out");
    } else if ((status === 200 || status === 404) && response?.getElementById("page")) {
      const focused = document.activeElement;
      if (statusOf(document) !== statusOf(response)) document.getElementById("notice")?.remove();
      patch(document.getElementById("page"), response.getElementById("page"));
      if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
    }
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
  }
  refreshing = false;
}

function show(state) {
  pulse.textContent = pulse.dataset.state = state;
  pulse.hidden = false;
}

let stream;
let paused = false;

// A hidden tab lets its stream go: a browser has only six connections to a server.
function listen() {
  stream?.close();
  if (paused) show("Paused");
  if (paused || document.hidden) return;
  const opened = (stream = new EventSource(live));
  opened.onopen = () => show("Live");
  opened.onmessage = refresh;
  opened.onerror = () => {
    show("Reconnecting");
    if (opened.readyState !== EventSource.CLOSED) return;
    refresh();
    setTimeout(() => stream === opened && listen(), 5000);
  };
}

// The server searches for a bounded time, and says where to go on from.
async function searchOn() {
  const rows = document.getElementById("rows");
  for (let link; (link = document.getElementById("search-on")) && rows.children.length < PAGE_SIZE; ) {
    const label = link.textContent;
    link.textContent = "Searching further back…";
    const { response } = await load(link.href);
    link.textContent = label;
    if (!response?.getElementById("rows")) return;
    rows.append(...[...response.getElementById("rows").children].filter((row) => !document.getElementById(row.id)));
    if (!new URLSearchParams(location.search).has("before")) response.getElementById("newest")?.remove();
    document.getElementById("pager").replaceWith(response.getElementById("pager"));
  }
}

// Reloading then neither sends a form again nor repeats its notice.
history.replaceState(null, "", here + location.hash);

// A page that Back restores would have stale filters, and forms that were already sent.
addEventListener("pageshow", ({ persisted }) => persisted && !holdsDraft(document) && location.reload());

if (document.getElementById("search-on")) {
  searchOn();
} else if (live) {
  listen();
  document.addEventListener("visibilitychange", listen);
  pulse.addEventListener("click", () => {
    paused = !paused;
    listen();
  });
}
