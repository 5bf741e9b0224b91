export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** What a write did, such as "12 added, 1 removed". */
export function changeCounts(change) {
  const kinds = ["added", "replaced", "removed"].filter((kind) => change[kind]);
  return kinds.map((kind) => `${change[kind].toLocaleString("en")} ${kind}`).join(", ") || "Nothing changed";
}
