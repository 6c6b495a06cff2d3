// Forms are posted from here, so that a refusal loses nothing that was typed.

import { $, go, parse, refresh } from "./live.js";

// settleMilliseconds is how long a new page or form ignores taps. One that comes sooner was meant for what was there.
const settleMilliseconds = 800;

setTimeout(() => document.body.classList.remove("settling"), settleMilliseconds);

const drafts = new Map(); // The text of each field, by its id.
const picks = new Map(); // The choice for each question, by the question's id.
let losses = []; // What became of the reader's answers. These stay until the reader closes them.

// complain shows the losses, and a message that stays until the next form is sent.
function complain(message) {
  const text = [...losses, message].filter(Boolean).join("\n");
  $("trouble").firstElementChild.textContent = text;
  $("trouble").hidden = !text;
}

$("trouble").lastElementChild.addEventListener("click", () => {
  losses = [];
  complain("");
});

document.addEventListener("signedout", () => complain($("trouble").dataset.signedOut));

async function refusal(response) {
  const message = (await parse(response)).getElementById("message")?.textContent;
  return message ?? $("trouble").dataset[response.status === 403 ? "signedOut" : "unreached"];
}

// post sends a form, and reports whether the browser is leaving for another page.
async function post(form, body) {
  const fields = [...form.querySelectorAll("textarea[id], fieldset[id]")];
  const response = await fetch(form.action, { method: "POST", body });
  if (response.ok && new URL(response.url).pathname !== location.pathname) {
    location.assign(response.url);
    return true;
  }
  // The server's refusal of a round names each answer that was lost. The others were stored.
  const isPartlyLost = response.status === 409 && form.matches(".question");
  if (response.ok || isPartlyLost) {
    for (const { id } of fields) {
      drafts.delete(id);
      picks.delete(id);
    }
  }
  if (!response.ok) {
    const message = await refusal(response);
    if (isPartlyLost) losses.push(message);
    complain(isPartlyLost ? "" : message);
    if (response.status === 409) await refresh();
    return false;
  }
  complain("");
  const query = new URLSearchParams(location.search);
  query.delete("at");
  await go(query.size ? `?${query}` : "", true);
  if (form.matches(".question")) scrollTo(0, 0); // What comes next is at the top, and a round can be long.
  return false;
}

let posting = 0;

// A form is inert until the page shows what it did, so a second tap does nothing.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (form.inert || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  form.inert = true;
  posting++;
  const leaving = await post(form, body).catch(() => complain($("trouble").dataset.unreached));
  posting--;
  form.inert = Boolean(leaving);
  reportLosses();
});

// A browser may bring a page back as it was left, with its form still inert.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

document.addEventListener("input", ({ target }) => {
  if (target.matches("textarea[id]")) drafts.set(target.id, target.value);
  const choice = target.matches(".words textarea") ? target.previousElementSibling : target;
  if (!choice.matches(".question input")) return;
  if (choice.type === "radio") choice.checked = true;
  picks.set(choice.closest("fieldset").id, choice.value);
});

// reportLosses tells the reader of each pick and text whose question or step has been settled elsewhere.
function reportLosses() {
  const { at, last } = document.querySelector("main").dataset;
  if (at !== last || posting) return;
  const before = losses.length;
  for (const id of picks.keys()) {
    if ($(id)) continue;
    picks.delete(id);
    const stands = $(`stands-${id}`);
    if (stands) losses.push(stands.textContent);
    if (stands?.dataset.text === drafts.get(`text-${id}`)?.trim()) drafts.delete(`text-${id}`);
    reportDraft(`text-${id}`);
  }
  for (const id of drafts.keys()) if (!$(id)) reportDraft(id);
  if (losses.length > before) complain("");
}

function reportDraft(id) {
  if (drafts.get(id)) losses.push(`${$("trouble").dataset.typed} ${drafts.get(id)}`);
  drafts.delete(id);
}

document.addEventListener("updated", ({ detail }) => {
  for (const form of detail.added.filter((element) => element.matches("form.question"))) {
    form.inert = true;
    setTimeout(() => (form.inert = false), settleMilliseconds);
  }
  for (const radio of document.querySelectorAll(".question [type=radio]")) {
    if (picks.get(radio.closest("fieldset").id) === radio.value) radio.checked = true;
  }
  for (const [id, text] of drafts) {
    if ($(id) && !$(id).value) $(id).value = text;
  }
  reportLosses();
});
