// The Query page: SnQL, SQL or MQL, typed directly.

import { COLORS, legend, timeChart } from "./charts.js";
import { choice, intervalField, rangeFields, textInput } from "./controls.js";
import { card, empty, field, h, table } from "./dom.js";
import { amount, counted, isNumeric, isTime, unixTime } from "./format.js";
import { cell, cellText, exportButton, Output, provenance, queryFailure, summary }
	from "./results.js";
import { runQuery } from "./server.js";
import { splitList } from "./snql.js";
import { linkTo, readState, remember } from "./state.js";
import { resolveRange } from "./study.js";

/** @import { Request, Result } from "./server.js" */
/** @import { State } from "./state.js" */

const MAX_ROWS = 2000;

const EXAMPLES = [
	"MATCH (querylog) SELECT count() AS queries BY time, status ORDER BY time",
	"SELECT storage, error, count(*) FROM quarantine GROUP BY storage, error",
	"SHOW TABLES",
];

/**
 * A chart, if the result is one: a time, any text that names a line, and last a number.
 * @param {Result} result
 */
function chartOf({ columns, rows }) {
	const time = columns.findIndex(column => isTime(column.type));
	const numbers = [...columns.keys()].filter(i => isNumeric(columns[i].type));
	if (time < 0 || numbers.length !== 1 || rows.some(row => row[time] === null))
		return null;
	/** @type {Map<string, Map<number, number>>} */
	const points = new Map();
	for (const row of rows) {
		const label = row.flatMap((value, i) => i === time || i === numbers[0] ? []
			: [cellText(value, columns[i].type)]).join(", ") || columns[numbers[0]].name;
		const line = points.get(label) ?? new Map();
		if (line.has(unixTime(row[time])))
			return null;
		points.set(label, line.set(unixTime(row[time]), row[numbers[0]]));
	}
	const times = [...new Set(rows.map(row => unixTime(row[time])))].sort((a, b) => a - b);
	if (points.size > COLORS || times.length < 2)
		return null;
	const lines = [...points].map(([label, line], color) => ({ label, color,
		values: times.map(t => (line.get(t) ?? null) === null ? null : Number(line.get(t))) }));
	const title = columns[numbers[0]].name;
	return card(title, timeChart(title, times, lines), legend(lines));
}

/** @param {Result} result */
function rowsOf({ columns, rows, totals }) {
	const note = rows.length <= MAX_ROWS ? `${counted(rows.length, "row")}.`
		: `These are the first ${amount(MAX_ROWS)} rows. “Export CSV” gives them all.`;
	const shown = [...rows.slice(0, MAX_ROWS), ...totals ? [totals] : []];
	return card("",
		table(columns.map(({ name, type }) => ({ name, numeric: isNumeric(type) })),
			shown.map(row => row.map((value, i) => cell(value, columns[i].type)))),
		h("p", { class: "note" }, note, totals && " The totals follow them."));
}

/** @param {State} state @param {AbortSignal} signal */
async function answer(state, signal) {
	if (!state.text.trim())
		return [card("Examples", h("ul", { class: "examples" }, EXAMPLES.map(text =>
			h("li", {}, h("a", { href: linkTo("query", { text, since: "24h" }) }, text)))))];
	if (state.language === "mql" && !(state.since && state.project && state.org))
		throw new Error("MQL needs a start, projects and organizations");
	const started = performance.now();
	/** @type {Request} */
	const request = {
		query: state.text.replace(/;\s*$/, ""),
		mql: state.language === "mql",
		interval: Number(state.interval),
		projects: splitList(state.project),
		orgs: splitList(state.org),
		...(state.since || state.until) && await resolveRange(state, signal),
	};
	const result = await runQuery(request, signal, MAX_ROWS + 1), count = result.rows.length;
	return [
		summary(request, result.read, started, count > 0 && exportButton(request, "query")),
		count <= MAX_ROWS && chartOf(result),
		count ? rowsOf(result) : empty("No rows", "The query ran, and nothing matched it."),
		provenance(request, state),
	];
}

/** @param {AbortSignal} leaving */
export async function queryPage(leaving) {
	const state = readState(), output = new Output(leaving);
	const run = (asked = { ...state }) =>
		output.load(signal => answer(asked, signal), queryFailure);
	const editor = h("textarea", {
		name: "text", rows: "6", spellcheck: "false", autocapitalize: "off", "aria-label": "Query",
		placeholder: "MATCH (events) SELECT count() BY platform",
		input: () => { state.text = editor.value; },
	}, state.text);
	const submit = (/** @type {Event} */ event) => {
		event.preventDefault();
		remember("query", state);
		run();
	};
	const options = h("div", { class: "options" },
		field("Language", choice(state, "language", [["", "SnQL or SQL"], ["mql", "MQL"]])),
		rangeFields(state, "any time"),
		field("Projects", textInput(state, "project", { placeholder: "1, 2" })),
		field("Organizations", textInput(state, "org")),
		intervalField(state, "default"),
		h("button", { class: "primary", title: "Ctrl+Enter" }, "Run"));
	run();
	return [h("div", { class: "page" },
		h("form", { class: "card", name: "query", submit }, editor, options), output.element)];
}
