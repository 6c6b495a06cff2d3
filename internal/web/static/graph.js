// The graph, its slider, and the panel of a thought.

import { $, go } from "./live.js";

const main = $("session");
const viewport = $("viewport");
const slider = $("slider");
let zoom = 1; // At 1 the text has its full size.
let clickedInGraph = false;
let shown = $("side").dataset.thought;

function scale() {
  const svg = viewport.firstElementChild;
  const { width, height } = svg.viewBox.baseVal;
  svg.setAttribute("width", width * zoom);
  svg.setAttribute("height", height * zoom);
}

// zoomBy keeps the middle of the view where it is. A factor of 0 fits the width.
function zoomBy(factor) {
  const x = (viewport.scrollLeft + viewport.clientWidth / 2) / viewport.scrollWidth;
  const y = (viewport.scrollTop + viewport.clientHeight / 2) / viewport.scrollHeight;
  const fitting = (viewport.clientWidth - 2) / viewport.firstElementChild.viewBox.baseVal.width;
  zoom = factor ? Math.min(3, Math.max(0.1, zoom * factor)) : Math.min(1, fitting);
  scale();
  viewport.scrollTo(x * viewport.scrollWidth - viewport.clientWidth / 2, y * viewport.scrollHeight - viewport.clientHeight / 2);
}

// centre scrolls the graph, and not the page, to a thought.
function centre(thought) {
  if (!thought) return;
  const box = thought.getBoundingClientRect();
  const view = viewport.getBoundingClientRect();
  viewport.scrollBy(box.x + box.width / 2 - view.x - view.width / 2, box.y + box.height / 2 - view.y - view.height / 2);
}

// keepInPlace holds the selected thought still while an update moves the layout under it.
let anchor;
const selected = () => viewport.querySelector(".selected");
function noteAnchor() {
  const box = selected()?.getBoundingClientRect();
  const view = viewport.getBoundingClientRect();
  anchor = box && { x: box.x - view.x, y: box.y - view.y };
}
function keepInPlace() {
  const before = anchor;
  noteAnchor();
  if (before && anchor) viewport.scrollBy(anchor.x - before.x, anchor.y - before.y);
}
viewport.addEventListener("scroll", noteAnchor);

document.addEventListener("updated", ({ detail }) => {
  scale();
  if (!detail.stale) slider.value = main.dataset.at;
  const thought = $("side").dataset.thought;
  if (thought === shown) {
    keepInPlace();
  } else if (thought) {
    if (!clickedInGraph) centre(selected());
    $("side").scrollTop = 0;
    $("side").focus({ preventScroll: true });
    $("side").scrollIntoView({ block: "nearest" });
  } else {
    $(shown)?.focus();
  }
  shown = thought;
  noteAnchor();
});

slider.addEventListener("input", () => {
  const query = new URLSearchParams(location.search);
  if (slider.value === slider.max) query.delete("at");
  else query.set("at", slider.value);
  go(query.size ? `?${query}` : "", true);
});

let dragged = 0;
viewport.addEventListener("pointerdown", () => (dragged = 0));
viewport.addEventListener("dragstart", (event) => event.preventDefault());
viewport.addEventListener("pointermove", (event) => {
  if (event.pointerType !== "mouse" || event.buttons !== 1) return;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  viewport.scrollBy(-event.movementX, -event.movementY);
});
viewport.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomBy(Math.exp(-event.deltaY / 400));
}, { passive: false });
viewport.addEventListener("keydown", (event) => {
  const factor = { "+": 1.25, "=": 1.25, "-": 0.8, 0: 0 }[event.key];
  if (factor !== undefined && !event.ctrlKey && !event.metaKey) zoomBy(factor);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && $("close")?.click());
document.addEventListener("click", (event) => {
  const { dataset } = event.target;
  if (dataset.zoom) zoomBy(Number(dataset.zoom));
  if ("newest" in dataset) centre([...viewport.querySelectorAll(".thought")].toSorted(byNumber).at(-1));
  if (dataset.copy) navigator.clipboard.writeText($(dataset.copy).textContent);
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  clickedInGraph = viewport.contains(link);
  if (!clickedInGraph || dragged < 5 || event.detail === 0) go(link.getAttribute("href"));
});

function byNumber(a, b) {
  return a.id.localeCompare(b.id, "en", { numeric: true });
}

scale();
centre(selected() ?? viewport.querySelector(".thought"));
noteAnchor();
