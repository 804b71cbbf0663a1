// The routes under /ui, and the session's pass that opens them.

/**
 * @typedef {null | boolean | number | bigint | string | object} Value
 * @typedef {"number" | "text" | "time" | "array" | "map" | "state" | "any"} Kind
 *   A state is that of an aggregate, in a rollup.  "any" is computed, or of mixed types.
 * @typedef {{name: string, type: string, kind: Kind, sample: boolean}} Column
 *
 * @typedef {object} Table
 * @property {string | null} time the column or expression for a row's time
 * @property {string[]} required columns that a query must confine to a list of values
 * @property {{name: string, time: string | null}[]} storages
 * @property {Column[]} columns
 *
 * @typedef {{schemaless: string[], own: string[], builtin: string[]}} Tables
 * @typedef {{since: number, until: number}} Range Unix times
 *
 * @typedef {object} Request what snuba-query takes as its operand and options
 * @property {string} query
 * @property {boolean} [mql]
 * @property {number} [since]
 * @property {number} [until]
 * @property {number} [interval]
 * @property {string[]} [projects]
 * @property {string[]} [orgs]
 *
 * @typedef {object} Result
 * @property {{name: string, type: string}[]} columns
 * @property {Value[][]} rows
 * @property {Value[]} [totals]
 * @property {number} read how many rows ClickHouse read
 */

// Unlike a cookie, this is not shared with the host's other ports, nor sent by other pages.
const PASS = "snuba-pass";

export const isLoggedIn = () => localStorage.getItem(PASS) !== null;

/** Tells the page that the session is over. */
export function logOut() {
	localStorage.removeItem(PASS);
	dispatchEvent(new Event("logout"));
}

function noAnswer() {
	return Promise.reject(new Error("the server does not answer. Is snuba-api running?"));
}

/** @param {Response} reply */
async function refusalIn(reply) {
	const refusal = await reply.json().catch(() => null);
	return new Error(refusal?.error?.message ?? `the server answered ${reply.status}`);
}

/**
 * @param {string} secret the token, or a link's pass
 * @param {string} wrong what to say if it is neither
 */
export async function logIn(secret, wrong) {
	// Text that no header can hold is a wrong secret too, and no fault of the network's.
	const headers = { Authorization: `Bearer ${secret.replace(/[^ -~]/g, "?")}` };
	const reply = await fetch("ui/login", { method: "POST", headers }).catch(noAnswer);
	if (!reply.ok)
		throw reply.status === 401 ? new Error(wrong) : await refusalIn(reply);
	localStorage.setItem(PASS, (await reply.json()).pass);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object | number} [body]
 * @param {AbortSignal} [signal]
 */
async function send(method, path, body, signal) {
	const headers = { Authorization: `Bearer ${localStorage.getItem(PASS)}` };
	const request = { method, headers, signal, body: JSON.stringify(body) };
	const reply = await fetch(`ui/${path}`, request).catch(noAnswer);
	if (reply.status === 401)
		logOut();
	if (!reply.ok)
		throw await refusalIn(reply);
	return reply;
}

/** @type {(...args: Parameters<typeof send>) => Promise<any>} */
export const call = async (...args) => (await send(...args)).json();

/**
 * JSON.parse() would round integers above 2^53, and refuse NaN and Infinity.  So those pass through
 * it as marked strings; every other string gets a mark too, so that none can pose as one.
 * @param {string} text
 */
function parseExactly(text) {
	const token = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|-?(?:\d[\d.e+-]*|Infinity)|NaN/g;
	const marked = text.replace(token, (word, colon) => {
		if (word.startsWith("\""))
			return colon ? word : `"s${word.slice(1)}`;
		if (!Number.isFinite(Number(word)))
			return `"f${word}"`;
		return /^-?\d+$/.test(word) && !Number.isSafeInteger(Number(word)) ? `"i${word}"` : word;
	});
	/** @type {Record<string, (text: string) => Value>} */
	const readers = { s: String, f: Number, i: BigInt };
	return JSON.parse(marked, (_, value) =>
		typeof value === "string" ? readers[value[0]](value.slice(1)) : value);
}

/**
 * The cause of its error is the query's text.
 * @param {Request} request
 * @param {AbortSignal} signal
 * @param {number} [limit] rows
 * @returns {Promise<Result>}
 */
export async function runQuery(request, signal, limit) {
	const reply = await send("POST", "query", { ...request, limit }, signal).catch(error => {
		throw new Error(error.message, { cause: request.query });
	});
	const { meta, data, totals, profile } = parseExactly(await reply.text());
	const columns = /** @type {Result["columns"]} */ (meta);
	const cells = (/** @type {Record<string, Value>} */ row) => columns.map(c => row[c.name]);
	return { columns, rows: data.map(cells), totals: totals && cells(totals), read: profile.rows };
}

/** @param {Request} request @returns {Promise<{passes: string, sql: string}>} */
export const explainQuery = request => call("POST", "query", { ...request, output: "explain" });

/** @param {Request} request */
export const exportQuery = async request =>
	(await send("POST", "query", { ...request, output: "csv" })).blob();
