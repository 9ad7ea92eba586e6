// The panels beside the transcript. They show the turn that is picked, or what is being said.

import { renderLatency, renderTimeline } from "./charts.js";
import { $, fill, h, meter } from "./dom.js";
import { renderGraph } from "./graph.js";
import { markedText } from "./transcript.js";

const drawnFrom = new Map(); // by panel

/** Drawing a panel again for nothing would lose a click or a selection in it. */
function changed(panel, ...inputs) {
  const before = drawnFrom.get(panel);
  drawnFrom.set(panel, inputs);
  return !before || inputs.some((input, at) => input !== before[at]);
}

function domainRow(candidate, event, steering) {
  const { name, score, selected, because = [] } = candidate;
  const pinned = steering?.pinned === name;
  const pin = { "aria-label": `Pin ${name}`, title: pinned ? "Release" : "Pin", "aria-pressed": pinned };
  return h(
    selected ? "li.selected" : "li",
    { title: candidate.group && `In the group ${candidate.group}` },
    h("span.name", {}, name, selected && h("span.unseen", {}, name === event.domain ? ", chosen" : ", selected")),
    h("span.detail", { title: because.join(", ") }, because.join(", ")),
    h("span.score", {}, score?.toFixed(2) ?? ""),
    meter(score ?? 0),
    steering &&
      h(
        "button.icon",
        { ...pin, "data-key": name, onclick: () => steering.pin(pinned ? null : name) },
        h("svg", {}, h("use", { href: "#i-pin" })),
      ),
  );
}

function renderDomains(event, steering) {
  const ranked = event?.domains ?? [];
  const others = (steering?.domains ?? []).filter((name) => !ranked.some((candidate) => candidate.name === name));
  const rows = [...ranked, ...others.map((name) => ({ name }))];
  fill($("domains"), rows.map((candidate) => domainRow(candidate, event, steering)));
  const known = event || steering?.domains;
  $("domains").dataset.empty = known ? "No domains. Start the server with --domains DIR." : "How well each domain fits.";
  const verdict = ranked.length && !event.domain ? "none fits" : "";
  $("verdict").textContent = steering?.pinned ? `pinned to ${steering.pinned}` : verdict;
}

function renderVocabulary(dialog, event) {
  const terms = event?.vocabulary ?? [];
  const isDomain = (name) => event.domains.some((candidate) => candidate.name === name);
  const best = Math.max(...terms.map((term) => term.weight), 1e-9);
  const groups = new Map();
  for (const term of terms) groups.set(term.topic, [...(groups.get(term.topic) ?? []), term]);
  const chip = ({ term, weight }) => h("li", { "--share": weight / best, title: `Weight ${weight.toFixed(2)}` }, term);
  fill(
    $("vocabulary"),
    [...groups].map(([topic, group]) =>
      h(
        "div.tinted",
        { ...dialog.tint(topic), "--count": group.length },
        h("h3", { title: topic }, isDomain(topic) ? `${topic} domain` : topic),
        h("ul", {}, group.map(chip)),
      ),
    ),
  );
}

/** `steering` is {domains, pinned, pin}, or null for a dialog that is only watched. */
export function renderPanels(dialog, steering, pick) {
  const event = dialog.turn?.event;
  const shown = dialog.live ?? event;
  $("shown").textContent = dialog.live ? "hearing…" : event ? `utterance ${event.number}` : "";
  $("show-event").disabled = !event;
  if (changed("graph", shown)) {
    $("sentence").replaceChildren(...(shown ? markedText(dialog, shown) : []));
    renderGraph(dialog, shown);
  }
  if (changed("domains", event, steering?.domains, steering?.pinned)) renderDomains(event, steering);
  if (changed("vocabulary", event)) renderVocabulary(dialog, event);
  if (changed("charts", event, dialog.turns, innerWidth)) {
    renderTimeline(dialog, pick);
    renderLatency(dialog);
  }
}
