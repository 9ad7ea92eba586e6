// The graph from an utterance's senses to its topics. The nodes are ordinary elements, and the edges follow them.

import { topicOf } from "./dialog.js";
import { $, fill, h, meter } from "./dom.js";

const MAX_SENSES = 8;

let edges = []; // {from, to, path}

/** One node for each title, level with its topics so that few edges cross. Of too many, those with a topic stay. */
function sensesShown(event) {
  const all = [...new Map(event.senses.map((sense) => [sense.title, sense])).values()];
  const leads = (sense) => event.topics.some((topic) => topic.because[0] === sense.title);
  const worth = (sense) => sense.score + (leads(sense) ? 2 : topicOf(event, sense) ? 1 : 0);
  const best = new Set([...all].sort((a, b) => worth(b) - worth(a)).slice(0, MAX_SENSES));
  const height = (sense) => {
    const places = event.topics.flatMap((topic, place) => (topic.because.includes(sense.title) ? [place] : []));
    return places.length ? places.reduce((a, b) => a + b) / places.length : event.topics.length;
  };
  return [[...best].sort((a, b) => height(a) - height(b)), all.length - best.size];
}

function node(kind, name, properties, ...children) {
  const lighting = { onpointerenter: light, onpointerleave: light, onfocus: light, onblur: light };
  return h(`li.node.${kind}.tinted`, { tabindex: 0, "data-key": kind + name, ...lighting, ...properties }, ...children);
}

/** Dims all but the node under the pointer or the focus, and its neighbours. */
function light() {
  const graph = $("graph");
  const centre = graph.querySelector(".node:hover") ?? graph.querySelector(".node:focus");
  const near = edges.filter((edge) => edge.from === centre || edge.to === centre);
  const lit = new Set([centre, ...near.flatMap(Object.values)]);
  for (const part of graph.querySelectorAll(".node, path")) part.classList.toggle("dim", !!centre && !lit.has(part));
}

function drawEdges() {
  const origin = $("graph").getBoundingClientRect();
  const point = (element, side) => {
    const box = element.getBoundingClientRect();
    return [box[side] - origin.left, box.top + box.height / 2 - origin.top];
  };
  for (const { from, to, path } of edges) {
    const [[x1, y1], [x2, y2]] = [point(from, "right"), point(to, "left")];
    const middle = (x1 + x2) / 2;
    path.setAttribute("d", `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`);
  }
}

export function renderGraph(dialog, event) {
  edges = [];
  if (!event) return fill($("graph"), []);
  if (!event.senses.length && !event.topics.length) {
    return fill($("graph"), [h("p.nothing", {}, "These words name nothing in particular.")]);
  }
  const [senses, more] = sensesShown(event);
  const senseNodes = new Map(
    senses.map((sense) => [
      sense.title,
      node(
        "sense",
        sense.title,
        { title: sense.uri, ...dialog.tint(topicOf(event, sense)) },
        h("span.name", {}, sense.title),
        h("span.detail", {}, `“${sense.text}”`),
        h("span.score", {}, sense.score.toFixed(2)),
      ),
    ]),
  );
  const best = Math.max(...event.topics.map((topic) => topic.score), 1e-9);
  const topicNodes = event.topics.map((topic) => {
    const tint = { ...dialog.tint(topic.label), "--share": topic.score / best };
    const to = node(
      "topic",
      topic.label,
      { title: topic.uri, ...tint },
      h("span.name", {}, topic.label),
      h("span.score", {}, topic.score.toFixed(2)),
      meter(topic.score / best),
      topic.because.length > 0 && h("span.unseen", {}, `because of ${topic.because.join(", ")}`),
    );
    for (const from of topic.because.map((title) => senseNodes.get(title))) {
      if (from) edges.unshift({ from, to, path: h("path.tinted", tint) }); // the best on top
    }
    return to;
  });
  fill($("graph"), [
    h("svg", { "aria-hidden": true }, edges.map((edge) => edge.path)),
    h("ul", { "aria-label": "Senses" }, [...senseNodes.values()], more > 0 && h("li.more", {}, `and ${more} more`)),
    h("ul", { "aria-label": "Topics" }, topicNodes),
  ]);
  drawEdges();
}

new ResizeObserver(drawEdges).observe($("graph"));
