import { h, svg } from "../dom.js";

/** `points` are [progress, loss] pairs in order. The axis starts at zero, so a small fall looks small. */
export function lossCurve(points) {
  const losses = points.map(([, loss]) => loss).filter(Number.isFinite);
  if (losses.length < 2) return null;
  const top = Math.max(...losses) || 1;
  const line = losses.map((loss, step) => `${(100 * step) / (losses.length - 1)},${100 * (1 - loss / top)}`).join(" ");
  // One batch says little, so each end is the mean of a fifth of them.
  const fifth = Math.ceil(losses.length / 5);
  const mean = (some) => (some.reduce((sum, loss) => sum + loss) / fifth).toFixed(2);
  const caption = `Training loss went from ${mean(losses.slice(0, fifth))} to ${mean(losses.slice(-fifth))}`;
  return h(
    "figure.curve",
    h("div.axis", { "aria-hidden": "true" }, h("span", top.toFixed(1)), h("span", "0")),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": caption },
      svg("polygon", { points: `0,100 ${line} 100,100` }),
      svg("polyline", { points: line }),
    ),
    h("figcaption.muted", caption),
  );
}
