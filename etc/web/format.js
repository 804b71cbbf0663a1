// Values as people read them.  All times are UTC.

/** @import { Value } from "./server.js" */

const UNITS = Object.entries({ d: 86400, h: 3600, m: 60, s: 1 });

/** "90s", "5m" or "1d". @param {number} seconds */
export function duration(seconds) {
	const [letter, size] = UNITS.find(([, size]) => seconds % size === 0) ?? ["s", 1];
	return `${seconds / size}${letter}`;
}

/** "2026-01-31T12:30:59". @param {number} time in Unix seconds */
export const isoTime = time => new Date(time * 1000).toISOString().slice(0, 19);

/** "2026-01-31 12:30:59". @param {number} time */
export const dateTime = time => isoTime(time).replace("T", " ");

/** The Unix time in a cell. @param {Value} cell */
export const unixTime = cell => Date.parse(String(cell)) / 1000;

/** @param {string} type ClickHouse's */
export const isNumeric = type => /^(\w+\()*(U?Int|Float|Decimal)/.test(type) && !isNested(type);

/** @param {string} type */
export const isTime = type => /^(\w+\()*Date/.test(type) && !isNested(type);

/** @param {string} type */
const isNested = type => /Array|Map|Tuple/.test(type);

const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const large = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/** A measure, rounded, and with its thousands marked. @param {Value} value */
export function amount(value) {
	if (typeof value !== "number" && typeof value !== "bigint")
		return plain(value);
	return (Math.abs(Number(value)) < 1000 ? small : large).format(value);
}

/** For an axis: "1.5M". @param {number} value */
export const compact = value => short.format(value);

/** With a capital first, unless it starts with a name such as "a_b". @param {string} text */
export const sentence = text => text.replace(/^[a-z](?=[a-z]* )/, first => first.toUpperCase());

/** "1 row", "2 rows". @param {number} count @param {string} noun */
export const counted = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * A value in full, as an id must be.
 * @param {Value} value
 * @returns {string}
 */
export function plain(value) {
	if (Array.isArray(value))
		return `[${value.map(plain).join(", ")}]`;
	if (value && typeof value === "object")
		return `{${Object.entries(value).map(([k, v]) => `${k}: ${plain(v)}`).join(", ")}}`;
	return String(value);
}

/** "+12%", or nothing if the two cannot be compared. @param {Value} now @param {Value} before */
export function change(now, before) {
	const ratio = (Number(now) - Number(before)) / Math.abs(Number(before));
	if (now === null || before === null || !Number.isFinite(ratio))
		return "";
	return ratio.toLocaleString("en", { style: "percent", signDisplay: "exceptZero" });
}
