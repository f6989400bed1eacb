// Dates, in the zone of the space; numbers; and the direction of a text.

let formats = formatsIn("UTC");

function formatsIn(timeZone) {
  const format = (options) => new Intl.DateTimeFormat("en-GB", { timeZone, ...options });
  return { timeZone, day: format({ dateStyle: "medium" }), hour: format({ timeStyle: "short" }) };
}

export function setZone(zone) {
  if (zone !== formats.timeZone) formats = formatsIn(zone);
}

export const day = (at) => formats.day.format(new Date(at));
export const hour = (at) => formats.hour.format(new Date(at));
export const moment = (at) => `${day(at)}, ${hour(at)}`;
export const percent = (fraction) => `${Math.round(100 * fraction)}%`;
export const number = (count) => count.toLocaleString("en-GB");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

const RIGHT_TO_LEFT = /[\p{Script=Hebrew}\p{Script=Arabic}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}]/u;

// By most of its words. A browser goes by the first letter, which may be that of a Latin name.
export function direction(text) {
  if (!RIGHT_TO_LEFT.test(text)) return "ltr";
  const words = text.match(/[\p{L}\p{M}]+/gu) ?? [];
  const rightToLeft = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  return 2 * rightToLeft >= words.length ? "rtl" : "ltr";
}
