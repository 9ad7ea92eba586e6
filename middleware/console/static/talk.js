// Talking: the page's own dialog on /v1/stream, fed by the keyboard, the microphone or files.

import { sendFile, sendMicrophone } from "./audio.js";
import { Dialog } from "./dialog.js";
import { $ } from "./dom.js";
import { notify, page, redraw, show } from "./page.js";

const random = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(36).slice(-5);

let dialog = new Dialog(new URLSearchParams(location.search).get("dialog") || `console-${random()}`);
let link = null;
let audio = null; // what is being sent: {stop, heard, flushed}
let takesAudio = false;
let lastTyped = "";
const steering = { domains: null, pinned: null, pin };

/** What `main` needs of a mode. */
export const talk = {
  name: "talk",
  path: "v1/stream",
  query: () => ({ dialog: dialog.id }),
  enter(newLink) {
    link = newLink;
    page.steering = steering;
    show(dialog);
  },
  leave() {
    audio?.stop.abort();
    audio?.flushed();
    dialog.partial = null;
    allowAudio(false);
  },
  onEvent(event) {
    if (event.type === "ready") {
      steering.domains = event.domains;
      allowAudio(event.speech);
      if (steering.pinned) pin(steering.pinned); // the server may be a new one
    } else if (event.type === "flushed") {
      dialog.partial = null;
      audio?.flushed();
    } else if (event.code === "unknown_domain") {
      steering.pinned = null;
    } else if (event.code === "text_too_long") {
      $("text").value ||= lastTyped;
    }
    if (event.type === "utterance" && audio) audio.heard++;
    dialog.take(event);
    redraw();
  },
};

function allowAudio(allowed) {
  takesAudio = allowed;
  $("microphone").disabled = $("choose").disabled = !allowed;
  $("text").placeholder = allowed ? "Speak or type…" : "Type an utterance…";
}

function send(message) {
  const sent = link.send(message);
  notify(sent ? "" : "There is no connection to the server just now.");
  return sent;
}

function say(text) {
  lastTyped = text;
  dialog.pick(dialog.turns.at(-1));
  $("scroller").scrollTop = $("scroller").scrollHeight;
  return send({ type: "text", text });
}

function pin(domain) {
  if (send({ type: "context", domain })) steering.pinned = domain;
  redraw();
}

/** Runs one source of audio at a time, up to the server's last word on it. False if it was stopped. */
async function hear(activity, source, ifSilent) {
  const current = (audio = { stop: new AbortController(), heard: 0 });
  const flushed = new Promise((resolve) => (current.flushed = resolve));
  const { signal } = current.stop;
  Object.assign($("activity"), { textContent: activity, hidden: false });
  dialog.pick(dialog.turns.at(-1));
  try {
    if (await source(signal)) await flushed;
    if (!current.heard && !signal.aborted) notify(ifSilent);
  } catch (error) {
    notify(error.message);
  }
  audio = null;
  $("activity").hidden = true;
  return !signal.aborted;
}

async function hearFiles(files) {
  if (!takesAudio) return notify("Recordings need the Talk tab, and a server that takes speech.");
  if (audio) return notify("Wait for the recording to end, or stop the microphone.");
  notify();
  for (const file of files) {
    const source = (signal) => sendFile(link, file, signal);
    if (!(await hear(`Hearing ${file.name}`, source, `No speech was heard in ${file.name}.`))) return;
  }
}

$("microphone").onclick = async ({ currentTarget: button }) => {
  if (audio) return audio.stop.abort();
  notify();
  button.setAttribute("aria-pressed", true);
  const onLevel = (level) => button.style.setProperty("--level", level);
  await hear("Listening. A pause ends each utterance.", (signal) => sendMicrophone(link, signal, onLevel));
  button.setAttribute("aria-pressed", false);
};

$("composer").onsubmit = (submit) => {
  submit.preventDefault();
  if ($("text").value.trim() && say($("text").value)) $("text").value = "";
};

for (const sample of document.querySelectorAll(".sample")) {
  sample.onclick = (click) => {
    say(sample.textContent);
    if (!click.pointerType) $("text").focus(); // the button is about to go
  };
}

$("reset").onclick = () => {
  if (!send({ type: "reset" })) return;
  steering.pinned = null;
  show((dialog = new Dialog(dialog.id)));
};

$("choose").onclick = () => $("file").click();
$("file").onchange = ({ target }) => {
  hearFiles([...target.files]);
  target.value = "";
};

addEventListener("dragover", (drag) => {
  if (!drag.dataTransfer.types.includes("Files")) return;
  drag.preventDefault();
  $("drop").hidden = false;
});
$("drop").ondragleave = () => ($("drop").hidden = true);
addEventListener("drop", (drop) => {
  $("drop").hidden = true;
  if (!drop.dataTransfer.files.length) return;
  drop.preventDefault();
  hearFiles([...drop.dataTransfer.files]);
});
