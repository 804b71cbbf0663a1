// From what the form holds to SnQL, in the syntax for people.

/** @import { Table, Value } from "./server.js" */
/** @import { Aggregate, Filter } from "./state.js" */

/**
 * @typedef {{select: string[], by?: string[], where?: string[], order?: string, limit?: number}}
 *   Clauses
 */

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const NOT_FINITE = new Map([["NaN", "nan"], ["Infinity", "inf"], ["-Infinity", "-inf"]]);
const KEYWORD = new RegExp("^(and|array|as|asc|between|by|desc|distinct|false|from|granularity|" +
	"group|having|in|is|like|limit|match|not|null|offset|or|order|sample|select|totals|true|" +
	"where)$", "i");

export const OPERATORS = ["=", "!=", ">", ">=", "<", "<=", "contains", "lacks", "matches", "in",
	"not in", "is null", "is not null"];

/** Each with the function that it calls. */
export const AGGREGATES = new Map(Object.entries({
	count: "count", sum: "sum", avg: "avg", min: "min", max: "max", distinct: "uniq",
	p50: "quantile(0.5)", p75: "quantile(0.75)", p90: "quantile(0.9)", p95: "quantile(0.95)",
	p99: "quantile(0.99)",
	custom: "", // its column aggregates by itself, as "apdex(duration, 300)" does
}));

/** @param {string} text */
export const quote = text => `'${text.replace(/[\\']/g, "\\$&")}'`;

/** @param {string} text */
export const name = text =>
	/^[a-z_][\w.]*$/i.test(text) && !KEYWORD.test(text) ? text : `\`${text.replace(/`/g, "``")}\``;

/** "1, 2" as ["1", "2"]. @param {string} text */
export const splitList = text => text.split(",").map(item => item.trim()).filter(Boolean);

/** @param {Table} table @param {string} column */
const typeOf = (table, column) => table.columns.find(c => c.name === column)?.type ?? "";

/** Whether it is a key of text, as "tags[os]" is. @param {Table} table @param {string} column */
function holdsText(table, column) {
	const values = column.replace(/\[[^\]]*\]$/, ".value");
	return values !== column && /String/.test(typeOf(table, values));
}

/** @param {Table} table @param {string} column */
export function kindOf(table, column) {
	const declared = table.columns.find(c => c.name === column);
	return declared?.kind ?? (holdsText(table, column) ? "text" : "any");
}

/** Text that names no column is an expression. @param {Table} table @param {string} text */
export const expression = (table, text) =>
	table.columns.some(column => column.name === text) ? name(text) : text;

/** An array is grouped and measured by its elements. @param {Table} table @param {string} column */
export function scalar(table, column) {
	const whole = expression(table, column);
	return kindOf(table, column) === "array" ? `arrayJoin(${whole})` : whole;
}

/**
 * A column as a number.  Arithmetic has a key of mixed types read as one.
 * @param {Table} table @param {string} column
 */
export const number = (table, column) =>
	kindOf(table, column) === "any" ? `((${scalar(table, column)}) + 0)` : scalar(table, column);

/** @param {Table} table @param {string} column */
function elementKind(table, column) {
	return /^Array\(.*(String|UUID)/.test(typeOf(table, column)) ? "text" : kindOf(table, column);
}

/**
 * A typed value.  Where the column's type does not tell, quotes keep a number text.
 * @param {Table} table @param {string} column @param {string} text
 */
export function literal(table, column, text) {
	const kind = elementKind(table, column);
	if (kind === "time")
		return `toDateTime(${quote(text.trim())})`;
	if (kind === "text")
		return quote(text);
	if (NUMBER.test(text.trim()) || /^(true|false)$/.test(text))
		return text.trim();
	if (kind === "number")
		throw new Error(`the column “${column}” holds numbers, and “${text}” is not one`);
	return quote(text.replace(/^'(.*)'$/s, "$1"));
}

/**
 * The filter that selects a cell's value.
 * @param {Table} table @param {string} column @param {Value} value
 * @returns {Filter}
 */
export function filterFor(table, column, value) {
	const text = String(value), kind = elementKind(table, column);
	if (value === null)
		return { column, operator: "is null", value: "" };
	const misleads = typeof value === "string" && kind !== "text" &&
		(NUMBER.test(text.trim()) || NOT_FINITE.has(text) || /^(true|false|'.*')$/s.test(text));
	return { column, operator: "=", value: misleads ? `'${text}'` : text };
}

/** A negative filter keeps rows that have no value. @param {Table} table @param {Filter} filter */
export function condition(table, { column, operator, value }, left = expression(table, column)) {
	const one = (text = value) => literal(table, column, text);
	const list = () => `tuple(${splitList(value).map(item => one(item)).join(", ")})`;
	const isArray = kindOf(table, column) === "array";
	const isString = /String/.test(typeOf(table, column)) || holdsText(table, column);
	const text = isArray || isString ? left : `toString(${left})`;
	const pattern = quote(`%${value.replace(/[\\%_]/g, "\\$&")}%`);
	const orNull = (/** @type {string} */ test) =>
		isArray || !mayBeNull(table, column) ? test : `(${test} OR ${left} IS NULL)`;

	if (operator === "=" && NOT_FINITE.has(value) && elementKind(table, column) !== "text")
		return `toString(${left}) = '${NOT_FINITE.get(value)}'`;
	switch (operator) {
	case "=": case ">": case ">=": case "<": case "<=":
		return `${left} ${operator} ${one()}`;
	case "!=":
		return orNull(`${left} != ${one()}`);
	case "contains":
		return `${text} LIKE ${pattern}`;
	case "lacks":
		return orNull(`${text} NOT LIKE ${pattern}`);
	case "matches":
		return isArray ? `arrayExists(x -> match(toString(x), ${quote(value)}), ${left})`
			: `match(${text}, ${quote(value)})`;
	case "in":
		return `${left} IN ${list()}`;
	case "not in":
		return orNull(`${left} NOT IN ${list()}`);
	case "is null": case "is not null":
		return `${left} ${operator.toUpperCase()}`;
	default:
		throw new Error(`there is no operator “${operator}”`);
	}
}

/** @param {Table} table @param {string} column */
function mayBeNull(table, column) {
	return !/^(LowCardinality\()?(String|U?Int\d|Float\d|UUID|Date)/.test(typeOf(table, column));
}

/**
 * The condition that a row is in one of these groups.
 * @param {Table} table @param {string[]} groups @param {Value[][]} keys
 */
export function inGroups(table, groups, keys) {
	const isIn = (/** @type {Value[]} */ key) => groups.map((column, i) =>
		condition(table, filterFor(table, column, key[i]), scalar(table, column))).join(" AND ");
	return `(${keys.map(isIn).join(" OR ")})`;
}

/** @param {Table} table @param {Aggregate} aggregate */
export function measure(table, aggregate) {
	const call = AGGREGATES.get(aggregate.name);
	if (call === undefined)
		throw new Error(`there is no aggregate “${aggregate.name}”`);
	if (!aggregate.column && call !== "count")
		throw new Error(`choose a column for “${aggregate.name}”`);
	const argument = aggregate.column && expression(table, aggregate.column);
	return call ? `${call}(${argument})` : argument;
}

/**
 * A name for a result's column that hides none of the table's.
 * @param {Table} table @param {string} wish
 */
export function freeName(table, wish) {
	while (table.columns.some(column => column.name === wish))
		wish += "_";
	return wish;
}

/**
 * @param {string} source
 * @param {Clauses} clauses
 */
export function query(source, { select, by = [], where = [], order, limit }) {
	return [
		`MATCH ${source}`,
		`SELECT ${select.join(", ")}`,
		by.length && `BY ${by.join(", ")}`,
		where.length && `WHERE ${where.join(" AND ")}`,
		order && `ORDER BY ${order}`,
		limit && `LIMIT ${limit}`,
	].filter(Boolean).join("\n");
}
