// Keeps the page connected, in the mode that its address names.

import { $ } from "./dom.js";
import { Link } from "./link.js";
import { notify, page, setStatus } from "./page.js";
import { talk } from "./talk.js";
import { watch } from "./watch.js";

const TOKEN_KEY = "aboutness-token";

const address = new URL(location.href);
let token = address.searchParams.get("token") ?? sessionStorage.getItem(TOKEN_KEY);
let mode = null;
let link = null;

function enter(newMode) {
  mode?.leave();
  link?.close();
  mode = newMode;
  document.body.dataset.mode = mode.name;
  for (const each of [talk, watch]) $(each.name).setAttribute("aria-pressed", each === mode);
  address.searchParams.delete("token"); // keep it out of bookmarks and screenshots
  if (mode === watch) address.searchParams.set("watch", watch.id);
  else address.searchParams.delete("watch");
  history.replaceState(null, "", address);
  setStatus("closed", "Connecting");
  link = new Link(mode.path, mode.query(), token, onEvent, onState);
  mode.enter(link);
}

function onEvent(event) {
  if (event.type === "error") notify(`The server says: ${event.message}`);
  mode.onEvent(event);
}

function onState(state, reason) {
  if (state === "open") {
    setStatus(state, mode === watch ? "Watching" : "Connected");
    notify();
    if (token) sessionStorage.setItem(TOKEN_KEY, token);
    return;
  }
  mode.leave();
  if (state === "unauthorized") {
    setStatus(state, "Needs a token");
    $("login-reason").textContent = token
      ? "That token is not known. Try another."
      : "Give the one that it was started with. You will see only that token’s dialogs.";
    $("login").showModal();
  } else {
    setStatus(state, "Reconnecting");
    if (reason) notify(`The server says: ${reason}`);
  }
}

$("talk").onclick = () => enter(talk);
$("watch").onclick = () => enter(watch);
$("filter").onsubmit = (submit) => {
  submit.preventDefault();
  watch.id = $("watched").value.trim();
  enter(watch);
};
$("login").onsubmit = () => {
  token = $("token").value.trim();
  $("token").value = "";
  enter(mode);
};
$("show-event").onclick = () => {
  $("event").querySelector("pre").textContent = JSON.stringify(page.dialog.turn.event, null, 2);
  $("event").showModal();
};

watch.id = address.searchParams.get("watch") ?? "";
enter(address.searchParams.has("watch") ? watch : talk);
