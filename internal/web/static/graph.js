// The graph, its slider, and the panel of a thought.

import { $, go } from "./live.js";

const main = $("session");
const viewport = $("viewport");
const slider = $("slider");
let zoom = 1; // At 1 the text has its full size.
let clickedInGraph = false;
let shown = $("side").dataset.thought;
let placed; // Where this script last left the view. If it is elsewhere now, the reader has moved it.

const position = () => `${viewport.scrollLeft} ${viewport.scrollTop}`;
const follows = () => new URLSearchParams(location.search).get("thought") === "newest";

// The graph follows the newest thought until the reader moves it. It then stays at the thought that it has.
function stopFollowingIfMoved() {
  const { pinned } = viewport.dataset;
  if (pinned && follows() && position() !== placed) go(pinned, true);
}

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
  placed = position();
}

const selected = () => viewport.querySelector(".selected");
const numberOf = (thought) => Number(thought.id.replace(/\D/g, ""));

// offset returns where a thought is, from the middle of the view.
function offset(thought) {
  const box = thought.getBoundingClientRect();
  const view = viewport.getBoundingClientRect();
  return { x: box.x + box.width / 2 - view.x - view.width / 2, y: box.y + box.height / 2 - view.y - view.height / 2 };
}

// centre scrolls the graph, and not the page, to a thought.
function centre(thought) {
  if (!thought) return;
  const { x, y } = offset(thought);
  viewport.scrollBy(x, y);
}

// nearest returns the thought for which distance is least.
function nearest(distance) {
  const measured = [...viewport.querySelectorAll(".thought")].map((thought) => [distance(thought), thought]);
  return measured.sort(([a], [b]) => a - b)[0]?.[1];
}

// The anchor is the thought that is held still while an update moves the layout. It is the selected one if that is
// in view, and otherwise the one in the middle.
let anchor;
document.addEventListener("updating", () => {
  stopFollowingIfMoved();
  const inView = selected() && Math.abs(offset(selected()).y) < viewport.clientHeight / 2;
  const thought = inView ? selected() : nearest((each) => Math.hypot(...Object.values(offset(each))));
  anchor = thought && { thought, ...offset(thought) };
});

function keepInPlace() {
  if (!anchor) return;
  if (anchor.thought.isConnected) {
    const now = offset(anchor.thought);
    viewport.scrollBy(now.x - anchor.x, now.y - anchor.y);
  } else {
    centre(nearest((thought) => Math.abs(numberOf(thought) - numberOf(anchor.thought))));
  }
}

function showThought() {
  const thought = $("side").dataset.thought;
  if (viewport.dataset.pinned) centre(selected());
  if (thought === shown) return;
  if (thought && shown && viewport.dataset.pinned) {
    $("side").scrollTop = 0; // An agent has brought this thought, so the focus and the page stay where they are.
  } else if (thought) {
    if (!clickedInGraph) centre(selected());
    $("side").scrollTop = 0;
    $("side").focus({ preventScroll: true });
    $("side").scrollIntoView({ block: "nearest" });
  } else if (document.activeElement !== slider) {
    $(shown)?.focus();
  }
  shown = thought;
}

document.addEventListener("updated", ({ detail }) => {
  scale();
  keepInPlace();
  if (!detail.stale) { // Otherwise the reader has gone on, and the page for that is on its way.
    slider.value = main.dataset.at;
    showThought();
  }
  placed = position();
});

viewport.addEventListener("scroll", stopFollowingIfMoved);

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
  const root = event.target.closest("[data-root]")?.dataset.root;
  if (root) centre($(root));
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  clickedInGraph = viewport.contains(link);
  if (clickedInGraph && dragged >= 5 && event.detail > 0) return;
  const again = [shown, "newest"].includes(new URLSearchParams(link.getAttribute("href")).get("thought"));
  if (again && !link.closest("#side")) shown = ""; // Its panel may be off the screen, so it is opened anew.
  go(link.getAttribute("href").replace(/\?$/, ""));
});

scale();
centre(selected() ?? viewport.querySelector(".thought"));
placed = position();
if (shown) $("side").scrollIntoView({ block: "nearest" });
