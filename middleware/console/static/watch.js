// Watching: other clients' dialogs on /v1/events.

import { Dialog } from "./dialog.js";
import { $ } from "./dom.js";
import { page, redraw, show } from "./page.js";

const MAX_DIALOGS = 30;

const lastHeard = new WeakMap(); // by dialog

export const watch = {
  name: "watch",
  path: "v1/events",
  id: "", // of the one dialog to watch; empty for all
  query: () => ({ dialog: watch.id }),
  enter() {
    $("watched").value = watch.id;
    page.steering = null;
    for (const id of page.watched.keys()) if (watch.id && id !== watch.id) page.watched.delete(id);
    show(page.watched.values().next().value ?? new Dialog(watch.id));
  },
  leave() {
    for (const dialog of page.watched.values()) dialog.partial = null;
  },
  onEvent(event) {
    if (event.dialog === undefined) return;
    const { watched } = page;
    if (!watched.has(event.dialog)) watched.set(event.dialog, new Dialog(event.dialog));
    const dialog = watched.get(event.dialog);
    dialog.take(event);
    lastHeard.set(dialog, performance.now());
    if (watched.size === 1) page.dialog = dialog;
    if (watched.size > MAX_DIALOGS) {
      const unseen = [...watched.values()].filter((other) => other !== page.dialog);
      watched.delete(unseen.reduce((a, b) => (lastHeard.get(a) <= lastHeard.get(b) ? a : b)).id);
    }
    redraw();
  },
};
