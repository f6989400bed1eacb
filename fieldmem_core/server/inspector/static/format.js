// Dates, in the zone of the space, and numbers.

let timeZone = "UTC";

export const setZone = (zone) => (timeZone = zone);

const toDate = (at) => new Date(typeof at === "number" ? at * 1000 : at);

export const day = (at) => toDate(at).toLocaleDateString("en-GB", { timeZone, dateStyle: "medium" });
export const hour = (at) => toDate(at).toLocaleTimeString("en-GB", { timeZone, timeStyle: "short" });
export const percent = (fraction) => `${Math.round(100 * fraction)}%`;
export const counted = (count, one, many) => `${count.toLocaleString("en-GB")} ${count === 1 ? one : many}`;
