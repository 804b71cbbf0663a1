// A study is one run of Explore: a table, a range of time, and the conditions of all its queries.

import { dateTime, unixTime } from "./format.js";
import { call, runQuery } from "./server.js";
import * as snql from "./snql.js";

/** @import { Range, Request, Table } from "./server.js" */
/** @import { State } from "./state.js" */

const END_OF_TIME = "2100-01-01";
const MAX_REQUIRED_VALUES = 1000;

/** The options of snuba-query that stand for a required column. */
const OPTIONS = new Map(/** @type {[string, "projects" | "orgs"][]} */ ([
	["project_id", "projects"], ["org_id", "orgs"], ["organization_id", "orgs"],
]));

export const COMPARISONS = [
	["", "Nothing"], ["previous", "The period before"], ["3600", "An hour earlier"],
	["86400", "A day earlier"], ["604800", "A week earlier"], ["2419200", "Four weeks earlier"],
];

/** @param {State} state @param {AbortSignal} signal @returns {Promise<Range>} */
export const resolveRange = (state, signal) =>
	call("POST", "range", { since: state.since, until: state.until || "now" }, signal);

export class Study {
	/** @type {Range | null} */
	range = null;
	/** How many seconds earlier the period to compare with is, or 0. */
	shift = 0;
	/** How many rows ClickHouse has read. */
	read = 0;
	/** @type {Pick<Request, "projects" | "orgs">} */
	ids = {};
	/** @type {string[]} */
	conditions = [];

	/** @param {State} state @param {Table} table @param {AbortSignal} signal */
	constructor(state, table, signal) {
		this.state = state;
		this.table = table;
		this.signal = signal;
		this.groups = [...new Set(state.groups)];
		const chosen = state.aggregates.length ? state.aggregates : [{ name: "count", column: "" }];
		this.aggregates = [...new Map(chosen.map(a => [snql.measure(table, a), a])).values()];
	}

	/** Settle the range and the conditions.  False if no row can meet them. */
	async prepare() {
		const { state, table } = this;
		if (table.time) {
			this.range = await resolveRange(state, this.signal);
			// A range that ends now takes in the current second too.
			const length = this.range.until - this.range.since - (state.until ? 0 : 1);
			this.shift = state.compare === "previous" ? length : Number(state.compare) || 0;
		}
		const lists = await Promise.all(table.required.map(column => this.valuesOf(column)));
		if (lists.some(values => !values.length))
			return false;
		table.required.forEach((column, i) => this.require(column, lists[i]));
		this.conditions.push(...state.filters.map(filter => snql.condition(table, filter)));
		return true;
	}

	/** @param {string} column @param {string[]} values */
	require(column, values) {
		const literals = values.map(value => snql.literal(this.table, column, value));
		const option = OPTIONS.get(column);
		if (option)
			this.ids[option] = literals;
		else
			this.conditions.push(`${snql.name(column)} IN tuple(${literals.join(", ")})`);
	}

	/**
	 * The values that were typed for a required column, or else all that occur in the two periods.
	 * A storage, unlike its entity, can be asked for them.
	 * @param {string} column
	 */
	async valuesOf(column) {
		const typed = snql.splitList(this.state.required[column] ?? "");
		if (typed.length)
			return typed;
		const periods = this.shift ? [this.period(), this.period(true)] : [this.period()];
		const results = await Promise.all(this.table.storages.flatMap(storage => {
			const query = `MATCH STORAGE(${storage.name}) SELECT count() BY ${snql.name(column)}`;
			return (storage.time ? periods : [{}]).map(period =>
				this.run({ query, ...period }, MAX_REQUIRED_VALUES + 1));
		}));
		const values = new Set(results.flatMap(result => result.rows.map(row => String(row[0]))));
		if (values.size > MAX_REQUIRED_VALUES)
			throw new Error(`“${column}” has over ${MAX_REQUIRED_VALUES} values; list some`);
		return [...values].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
	}

	/** The range that holds every row which passes the filters, or null if none does. */
	async extent() {
		const state = { ...this.state, since: "@0", until: END_OF_TIME, compare: "" };
		const all = new Study(state, this.table, this.signal);
		if (!await all.prepare())
			return null;
		const time = snql.expression(this.table, this.table.time ?? "");
		const select = ["count()", `min(${time})`, `max(${time})`];
		const [[count, first, last]] = (await all.run(all.request({ select }))).rows;
		return count ? { since: dateTime(unixTime(first)), until: dateTime(unixTime(last) + 1) }
			: null;
	}

	period(earlier = false) {
		const shift = earlier ? this.shift : 0;
		return this.range ? { since: Math.max(this.range.since - shift, 0),
			until: Math.max(this.range.until - shift, 0) } : {};
	}

	/** How many groups or samples to show. @param {number} usual @param {number} most */
	limit(usual, most) {
		return Math.min(Math.max(Math.floor(Number(this.state.limit)) || usual, 1), most);
	}

	/**
	 * @param {snql.Clauses} clauses
	 * @returns {Request}
	 */
	request(clauses, earlier = false) {
		const where = [...this.conditions, ...clauses.where ?? []];
		const query = snql.query(`(${snql.name(this.state.table)})`, { ...clauses, where });
		return { query, ...this.period(earlier), ...this.ids };
	}

	/** @param {Request} request @param {number} [limit] */
	async run(request, limit) {
		const result = await runQuery(request, this.signal, limit);
		this.read += result.read;
		return result;
	}

	/**
	 * The rows of the period to compare with, or null if there is none.
	 * @param {snql.Clauses} clauses
	 */
	async earlierRows(clauses) {
		return this.shift ? (await this.run(this.request(clauses, true))).rows : null;
	}
}
